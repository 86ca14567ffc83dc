python: council.solvers.tissue.bits_32
order: 1
scheme: semi-implicit
lineage: [tissue]
numbers:
  position: 1.1920928955078125e-07 # 2^-23 m: the last bit of a spring's length, at a metre
  velocity: 9.5367431640625e-07 # 2^-20 m/s: a step's rounded impulses, on the lightest node
features: [springs, cubic, tethers, force, area, contact]
envelope: {position: 12, speed: 12, mass_range: 1024, nodes: 70000}
exact:
  - translation
  - index-permutation
  - reflection
  - time-translation
  - impulse-reflection
  - repeat
  - restart
  - linear-momentum
feature_files:
  springs: [springs.py]
  cubic: [cubic.py]
  tethers: [tethers.py, clamp.py, rest.py]
  force: [force.py]
  area: [area.py]
  contact: [contact.py, neighbours.py]
