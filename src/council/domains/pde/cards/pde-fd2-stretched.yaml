# It solves whatever equation its problem holds. The one here only completes the card.
domain: pde
python: council.domains.pde.solvers.collocation
options: {space: 2, time: 1, stretch: 0.25}
equations: {u: dt(u) - laplacian(u)}
box: {x: [0, 1]}
boundaries: [dirichlet, neumann, robin, periodic]
order: {space: 2, time: 1}
scheme: differences of order 2
lineage: [council collocation]
