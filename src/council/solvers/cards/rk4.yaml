python: council.solvers.schemes
options: {scheme: rk4}
order: 4
scheme: rk4
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
