domain: ode
python: council.domains.ode.solvers.scipy_ivp
options: {method: BDF}
adaptive: true
hidden_state: true
stability: stiff
backward: true
scheme: bdf
lineage: [scipy]
