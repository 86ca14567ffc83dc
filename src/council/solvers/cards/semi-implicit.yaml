python: council.solvers.schemes
options: {scheme: semi-implicit}
order: 1
scheme: semi-implicit
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
