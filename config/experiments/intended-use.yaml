context: >-
  Real-time motion of soft tissue for animation, at strains up to 20%. No clinical or design
  decision rests on it.
risk: low

# The ranks are this project's own judgement.
phenomena:
  elastic vibration: {importance: high, knowledge: high}
  viscous damping: {importance: high, knowledge: low}
  sag under load: {importance: medium, knowledge: high}
  small-strain compression: {importance: high, knowledge: high}
  strain stiffening: {importance: medium, knowledge: medium}
  bulging under contact: {importance: high, knowledge: low}
  following a moving anchor: {importance: high, knowledge: medium}
  vibration of living tissue: {importance: high, knowledge: low}
  creep: {importance: low, knowledge: medium}
