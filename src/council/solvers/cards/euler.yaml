python: council.solvers.schemes
options: {scheme: euler}
order: 1
scheme: euler
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
