# It solves whatever equation its problem holds. The one here only completes the card.
domain: pde
python: council.domains.pde.solvers.collocation
options: {space: 6, time: 4}
equations: {u: dt(u) - laplacian(u)}
box: {x: [0, 1]}
boundaries: [dirichlet, neumann, robin, periodic]
order: {space: 6, time: 4}
scheme: differences of order 6
lineage: [council collocation]
