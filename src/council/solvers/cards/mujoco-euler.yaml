python: council.solvers.engines.mujoco
options: {integrator: Euler}
order: 1
scheme: semi-implicit
lineage: [mujoco]
features: [springs, cubic, tethers, force, gravity, pins]
