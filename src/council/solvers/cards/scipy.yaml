python: council.solvers.scipy_engine
options: {method: DOP853, rtol: 1.0e-13}
order: 8
adaptive: true
tolerance: 1.0e-12
scheme: dop853
lineage: [scipy, numpy-model]
features: [springs, cubic, tethers, force, area, contact, gravity, pins, links, plane]
waive: [links and the plane in one scene]
