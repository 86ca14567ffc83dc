domain: pde
python: council.domains.pde.solvers.fin
equations: {T: m*T - dx(k*(1 - x/2)*dx(T))}
box: {x: [0, 1]}
parameters: {k: [0.2, 2], m: [1, 10]}
boundaries: [dirichlet, neumann, robin]
order: {space: 2}
exact: [linearity]
scheme: finite volumes
