# It solves whatever equation its problem holds. The one here only completes the card.
domain: pde
python: council.domains.pde.solvers.collocation
options: {time: 4}
equations: {u: dt(u) - laplacian(u)}
box: {x: [0, 1]}
boundaries: [dirichlet, neumann, robin, periodic]
order: {space: 8, time: 4}
scheme: spectral
lineage: [council collocation]
