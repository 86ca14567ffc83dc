python: council.solvers.engines.pymunk
order: 1
planar: true
scheme: semi-implicit
lineage: [chipmunk]
features: [springs, force, gravity, pins, links, plane]
