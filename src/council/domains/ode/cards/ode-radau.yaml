domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: Radau}
order: 5
adaptive: true
dense_order: 3
estimate_order: 3
stability: stiff
backward: true
scheme: radau5
lineage: [scipy]
