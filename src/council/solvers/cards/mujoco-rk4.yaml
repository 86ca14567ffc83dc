python: council.solvers.engines.mujoco
options: {integrator: RK4}
order: 4
scheme: rk4
lineage: [mujoco]
features: [springs, cubic, tethers, force, gravity, pins]
