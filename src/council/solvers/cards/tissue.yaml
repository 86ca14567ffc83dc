python: council.solvers.tissue
order: 1
scheme: semi-implicit
lineage: [tissue]
numbers:
  position: 2.2737367544323206e-13 # 2^-42 m
  velocity: 1.4551915228366852e-11 # 2^-36 m/s: a step's rounded impulses, on the lightest node
features: [springs, cubic, tethers, force, area, contact]
envelope: {position: 100, speed: 100, mass_range: 1024, nodes: 70000}
exact:
  - translation
  - axis-permutation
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
