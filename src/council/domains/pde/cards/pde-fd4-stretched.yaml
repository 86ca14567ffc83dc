# It solves whatever equation its problem holds. The one here only completes the card.
domain: pde
python: council.domains.pde.solvers.collocation
options: {space: 4, time: 2, stretch: -0.2}
equations: {u: dt(u) - laplacian(u)}
box: {x: [0, 1]}
boundaries: [dirichlet, neumann, robin, periodic]
order: {space: 4, time: 2}
scheme: differences of order 4
lineage: [council collocation]
