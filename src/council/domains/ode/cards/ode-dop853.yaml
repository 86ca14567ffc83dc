domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: DOP853}
order: 8
adaptive: true
dense_order: 7
backward: true
scheme: dop853
lineage: [scipy]
