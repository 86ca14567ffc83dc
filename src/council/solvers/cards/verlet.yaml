python: council.solvers.schemes
options: {scheme: verlet}
order: 2
scheme: verlet
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
