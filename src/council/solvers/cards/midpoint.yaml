python: council.solvers.schemes
options: {scheme: midpoint}
order: 2
scheme: midpoint
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
