# The card of each correct solver in this directory, without `domain` and `python`.

central_heun:
  equations: {u: "dt(u) + a*dx(u) - D*laplacian(u)"}
  box: {x: [0, 1]}
  parameters: {a: [-1, 1], D: [0.05, 0.5]}
  boundaries: [dirichlet, neumann, periodic]
  order: {space: 2, time: 2}
  max_dt: "min(0.4*h**2/D, 0.5*h)"
  exact: [conservation, linearity, translation]

upwind:
  equations: {u: "dt(u) + a*dx(u)"}
  box: {x: [0, 1]}
  parameters: {a: [-1, 1]}
  boundaries: [dirichlet, periodic]
  order: {space: 1, time: 1}
  max_dt: "0.8*h"
  bounded: true
  exact: [conservation, linearity, translation]

crank_nicolson:
  equations: {u: "dt(u) - D*laplacian(u)"}
  box: {x: [-0.5, 1]}
  parameters: {D: [0.05, 1]}
  boundaries: [dirichlet, neumann, robin]
  order: {space: 2, time: 2}
  exact: [linearity, reflection]

fourth_order_rk4:
  equations: {u: "dt(u) + a*dx(u) - D*laplacian(u)"}
  box: {x: [0, 2]}
  parameters: {a: [-1, 1], D: [0.01, 0.1]}
  boundaries: [periodic]
  order: {space: 4, time: 4}
  max_dt: "min(0.3*h**2/D, 0.8*h)"
  exact: [conservation, linearity, translation]

variable_conductivity:
  equations: {T: "dt(T) - dx(k*(1 + b*sin(3*x))*dx(T))"}
  box: {x: [0, 1]}
  parameters: {k: [0.1, 1], b: [0.2, 0.7]}
  boundaries: [dirichlet, neumann]
  order: {space: 2, time: 1}
  exact: [conservation, linearity]

fisher_strang:
  equations: {u: "dt(u) - D*laplacian(u) - k*u*(1 - u)"}
  box: {x: [0, 1]}
  parameters: {D: [0.01, 0.2], k: [0.5, 3]}
  ranges: {u: [0.1, 0.9]}
  boundaries: [periodic]
  order: {space: 2, time: 2}
  exact: [reflection, translation]

burgers_muscl:
  equations: {u: "dt(u) + dx(u**2/2)"}
  box: {x: [0, 1]}
  boundaries: [periodic]
  order: {space: 2, time: 2}
  max_dt: "0.4*h"
  exact: [conservation]

burgers_godunov:
  equations: {u: "dt(u) + dx(u**2/2)"}
  box: {x: [0, 1]}
  boundaries: [periodic]
  order: {space: 1, time: 1}
  max_dt: "0.8*h"
  bounded: true
  exact: [conservation, translation]

weno5:
  equations: {u: "dt(u) + a*dx(u)"}
  box: {x: [-1, 1]}
  parameters: {a: [-1, 1]}
  boundaries: [periodic]
  order: {space: 5, time: 3}
  max_dt: "0.5*h"
  exact: [conservation, translation]

finite_volume4:
  equations: {u: "dt(u) + a*dx(u) - D*laplacian(u)"}
  box: {x: [0, 1]}
  parameters: {a: [-1, 1], D: [0.005, 0.05]}
  boundaries: [periodic]
  order: {space: 4, time: 4}
  max_dt: "min(0.3*h**2/D, 0.8*h)"
  values: averages
  exact: [conservation, linearity, translation]

shallow_water:
  equations:
    H: "dt(H) + dx(H*u)"
    u: "dt(u) + u*dx(u) + g*dx(H)"
  box: {x: [0, 2]}
  parameters: {g: [1, 2]}
  ranges: {H: [0.8, 1.2], u: [-0.3, 0.3]}
  boundaries: [periodic]
  order: {space: 2, time: 3}
  max_dt: "0.3*h"
  exact: [conservation, translation]

wave_leapfrog:
  equations:
    p: "dt(p) + K*dx(v)"
    v: "dt(v) + dx(p)/rho"
  box: {x: [0, 1]}
  parameters: {K: [0.5, 2], rho: [0.5, 2]}
  boundaries: [dirichlet, periodic]
  order: {space: 2, time: 2}
  max_dt: "0.8*h*sqrt(rho/K)"
  exact: [linearity, translation]

cylinder_radial:
  equations: {u: "dt(u) - D*dr(r*dr(u))/r"}
  box: {r: [0, 1]}
  parameters: {D: [0.05, 1]}
  boundaries: [dirichlet, neumann]
  order: {space: 2, time: 2}
  exact: [linearity]

cylinder_rz:
  equations: {u: "dt(u) - D*(dr(r*dr(u))/r + dz(dz(u)))"}
  box: {r: [0, 1], z: [0, 1.5]}
  parameters: {D: [0.05, 0.5]}
  boundaries: [dirichlet, neumann]
  order: {space: 2, time: 2}
  exact: [conservation, linearity]

poisson_sparse:
  equations: {u: "-k*laplacian(u)"}
  box: {x: [0, 1], y: [0, 1]}
  parameters: {k: [0.1, 10]}
  boundaries: [dirichlet, neumann, robin]
  order: {space: 2}
  exact: [linearity, reflection]

poisson_cg:
  equations: {u: "c*u - laplacian(u)"}
  box: {x: [0, 1], y: [0, 1]}
  parameters: {c: [0.1, 5]}
  boundaries: [dirichlet]
  order: {space: 2}
  tolerance: 1.0e-9

explicit_2d:
  equations: {u: "dt(u) + a*dx(u) + b*dy(u) - D*laplacian(u)"}
  box: {x: [0, 1], y: [0, 1]}
  parameters: {a: [-0.5, 0.5], b: [-0.5, 0.5], D: [0.05, 0.2]}
  boundaries: [dirichlet, neumann, periodic]
  order: {space: 2, time: 1}
  max_dt: "min(0.2*h**2/D, 2*D)"
  exact: [conservation, linearity, translation]

adi:
  equations: {u: "dt(u) - D*laplacian(u)"}
  box: {x: [0, 1], y: [0, 1]}
  parameters: {D: [0.05, 0.5]}
  boundaries: [dirichlet]
  order: {space: 2, time: 2}
  exact: [linearity, reflection]

linear_elements:
  equations: {u: "dt(u) - D*laplacian(u) + c*u"}
  box: {x: [1, 2]}
  parameters: {D: [0.05, 1], c: [0.2, 2]}
  boundaries: [dirichlet, neumann, robin]
  order: {space: 2, time: 2}
  exact: [linearity]

method_of_lines:
  equations: {u: "dt(u) - D*laplacian(u) - k*(u - u**3)"}
  box: {x: [0, 1]}
  parameters: {D: [0.05, 0.5], k: [0.5, 2]}
  boundaries: [dirichlet, neumann]
  order: {space: 2}
  tolerance: 1.0e-8

heat_3d:
  equations: {u: "dt(u) - A*dx(dx(u)) - B*dy(dy(u)) - C*dz(dz(u))"}
  box: {x: [0, 1], y: [0, 1], z: [0, 0.8]}
  parameters: {A: [0.02, 0.2], B: [0.02, 0.2], C: [0.02, 0.2]}
  boundaries: [dirichlet, neumann, periodic]
  order: {space: 2, time: 2}
  max_dt: "0.4*h**2/(A + B + C)"
  exact: [conservation, linearity, reflection, translation]
