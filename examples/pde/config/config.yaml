# Three libraries, each behind a short adapter: pip install py-pde fipy scikit-fem

solvers:
  py-pde:
    domain: pde
    python: py_pde.py
    equations: {u: "dt(u) - D*laplacian(u) - k*u*(1 - u)"}
    box: {x: [0, 4]}
    parameters: {D: [0.02, 0.1], k: [0.5, 2]}
    ranges: {u: [0.1, 0.9]}
    boundaries: [dirichlet, neumann]
    order: {space: 2, time: 4}
    max_dt: "min(0.5*h**2/D, 0.2/k)"

  fipy:
    domain: pde
    python: fipy_adapter.py
    equations: {u: "dt(u) - D*laplacian(u)"}
    box: {x: [0, 1]}
    parameters: {D: [0.05, 1]}
    boundaries: [dirichlet, neumann]
    order: {space: 2, time: 1}
    exact: [conservation]

  scikit-fem:
    domain: pde
    python: scikit_fem.py
    equations: {u: "-k*laplacian(u)"}
    box: {x: [0, 1], y: [0, 1]}
    parameters: {k: [0.1, 10]}
    boundaries: [dirichlet, neumann]
    order: {space: 2}
