python: council.solvers.schemes
options: {scheme: rk3}
order: 3
scheme: rk3
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
