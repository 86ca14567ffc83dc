domain: ode
python: council.domains.ode.solvers.textbook
options: {method: gauss4}
order: 4
stability: A
symplectic: true
backward: true
scheme: gauss
