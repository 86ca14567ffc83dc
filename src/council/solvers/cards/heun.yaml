python: council.solvers.schemes
options: {scheme: heun}
order: 2
scheme: heun
lineage: [numpy-model]
features: [springs, cubic, tethers, force, area, contact]
