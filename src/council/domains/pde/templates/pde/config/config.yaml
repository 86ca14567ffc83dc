# `council check mine` gives a verdict; `council run` adds planted faults, grades and the audit.
solvers:
  mine:
    domain: pde
    python: solver.py
    equations: {u: "dt(u) + a*dx(u) - D*laplacian(u)"}  # each equals its source
    box: {x: [0, 1]}
    parameters: {a: [-1, 1], D: [0.05, 0.5]}
    boundaries: [dirichlet, neumann, periodic]  # or robin
    order: {space: 2, time: 2}
    max_dt: "0.4*h**2/D"  # the longest stable step; leave it out for an implicit method
    exact: [conservation]  # what holds to round-off
    # ranges: {u: [0.5, 1.5]}  # of each field; by default [-1, 1]
    # tolerance: 1e-8  # of an iterative solve

# accepted: config/accepted.yaml  # findings that you have decided to live with
