domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: RK23}
order: 3
adaptive: true
dense_order: 3
backward: true
scheme: bogacki-shampine
lineage: [scipy]
