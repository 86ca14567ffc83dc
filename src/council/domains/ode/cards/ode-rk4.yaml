domain: ode
python: council.domains.ode.solvers.textbook
options: {method: rk4}
order: 4
backward: true
scheme: rk4
