domain: ode
python: council.domains.ode.solvers.textbook
options: {method: adams5}
order: 5
hidden_state: true
backward: true
scheme: adams-bashforth
