python: council.solvers.scipy_engine
options: {method: RK45, rtol: 1.0e-9}
order: 5
adaptive: true
tolerance: 1.0e-9
scheme: rk45
lineage: [scipy, numpy-model]
features: [springs, cubic, tethers, force, area, contact]
