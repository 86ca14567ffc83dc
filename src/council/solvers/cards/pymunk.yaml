python: council.solvers.engines.pymunk
order: 1
planar: true
scheme: semi-implicit
lineage: [chipmunk]
features: [springs, tethers, force, gravity, pins]
