python: council.solvers.engines.pybullet
options: {drag: false}
order: 1
scheme: semi-implicit
lineage: [bullet, numpy-model]
features: [springs, cubic, tethers, force]
envelope: {speed: 100}  # where Bullet clamps each component of a velocity
