python: council.solvers.engines.mujoco
options: {integrator: Euler, cone: elliptic}
order: 1
scheme: semi-implicit
lineage: [mujoco]
features: [springs, force, gravity, pins, links, plane]
waive: [no coefficient of restitution]
