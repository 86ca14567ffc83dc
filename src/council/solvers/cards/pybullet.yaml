# PyBullet as it comes. The card claims no drag and no speed limit, and the council refutes both.
python: council.solvers.engines.pybullet
options: {drag: true}
order: 1
scheme: semi-implicit
lineage: [bullet, numpy-model]
features: [springs, cubic, tethers, force]
envelope: {speed: 500}
