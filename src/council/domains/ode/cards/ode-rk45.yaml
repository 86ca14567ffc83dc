domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: RK45}
order: 5
adaptive: true
dense_order: 4
backward: true
scheme: dopri5
lineage: [scipy]
