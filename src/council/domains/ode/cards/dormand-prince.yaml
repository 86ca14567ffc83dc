domain: ode
python: council.domains.ode.solvers.dormand_prince
order: 5
adaptive: true
backward: true
scheme: dopri5
