domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: LSODA}
adaptive: true
hidden_state: true
stability: stiff
backward: true
scheme: adams and bdf
lineage: [odepack]
