# Faults as text edits: `old` occurs once in the solver's file, and `names` is what a good
# diagnosis points to.

- name: wrong-stage-time
  solver: central_heun
  old: "k1, t + dt)"
  new: "k1, t)"
  names: "the time step; the time at which the source and walls are read"

- name: neumann-sign
  solver: central_heun
  old: "u[0] + dx * left"
  new: "u[0] - dx * left"
  names: "the Neumann wall x-"

- name: wall-half-a-cell-off
  solver: central_heun
  old: "2 * right.value[\"u\"](hi, t) - u[-1]"
  new: "right.value[\"u\"](hi, t)"
  names: "the Dirichlet wall x+"

- name: diffusion-3-percent-high
  solver: central_heun
  old: "D * uxx"
  new: "1.03 * D * uxx"
  names: "the diffusion term, D"

- name: wall-data-late
  solver: crank_nicolson
  old: "(x[i], new)"
  new: "(x[i], old)"
  names: "the time of the Dirichlet data"

- name: robin-factor-of-two
  solver: crank_nicolson
  old: "2 * c * h * wall.alpha"
  new: "c * h * wall.alpha"
  names: "the Robin walls, alpha"

- name: off-centre-theta
  solver: crank_nicolson
  old: "THETA = 0.5"
  new: "THETA = 0.55"
  names: "the time step, first order"

- name: stale-stage
  solver: fourth_order_rk4
  old: "dt / 2 * k2"
  new: "dt / 2 * k1"
  names: "the time step, below fourth order"

- name: conductivity-off-the-faces
  solver: variable_conductivity
  old: "conductivity(faces)"
  new: "conductivity(faces - dx / 2)"
  names: "the conduction term, first order in space"

- name: lie-splitting
  solver: fisher_strang
  old: "react(diffuse(react(u, k, dt / 2), D * dt / dx**2, supply), k, dt / 2)"
  new: "react(diffuse(u, D * dt / dx**2, supply), k, dt)"
  names: "the time step, first order"

- name: non-conservative-flux
  solver: burgers_muscl
  old: "F - np.roll(F, 1)"
  new: "u * np.where(u > 0, uL - np.roll(uL, 1), uR - np.roll(uR, 1))"
  names: "conservation of u"

- name: central-flux
  solver: burgers_godunov
  old: "np.maximum(np.maximum(left, 0) ** 2, np.minimum(right, 0) ** 2) / 2"
  new: "(left**2 + right**2) / 4"
  names: "the bounds on u"

- name: swapped-ideal-weights
  solver: weno5
  old: "(0.1, 0.6, 0.3)"
  new: "(0.3, 0.6, 0.1)"
  names: "the advection term, third order in space"

- name: last-stage-at-the-end
  solver: weno5
  old: "L(u2, t + dt / 2)"
  new: "L(u2, t + dt)"
  names: "the time step; the time at which the source is read"

- name: source-sampled
  solver: finite_volume4
  old: "average(problem.source[\"u\"], t)"
  new: "problem.source[\"u\"](x, t)"
  names: "the source, second order in space"

- name: initial-values-sampled
  solver: finite_volume4
  old: "average(problem.initial[\"u\"])"
  new: "problem.initial[\"u\"](x)"
  names: "the initial values, second order in space"

- name: depth-not-on-the-faces
  solver: shallow_water
  old: "u * (H + np.roll(H, 1)) / 2"
  new: "u * H"
  names: "the flux dx(H*u), first order in space"

- name: source-not-staggered-in-time
  solver: wave_leapfrog
  old: "(xp, t + dt / 2)"
  new: "(xp, t)"
  names: "the time of the source of p"

- name: missing-one-over-r
  solver: cylinder_radial
  old: "1 / (2 * dr * r[1:])"
  new: "np.ones(cells[0]) / (2 * dr)"
  names: "the radial term dr(u)/r"

- name: flat-rings
  solver: cylinder_rz
  old: "line(rf, rf, r * np.diff(rf),"
  new: "line(rf, np.ones(nr + 1), np.diff(rf),"
  names: "the radial term dr(u)/r"

- name: corner-cell
  solver: poisson_sparse
  old: "    Nx, Ny = "
  new: "    b[0, 0] = problem.source[\"u\"](X[0, 0], Y[0, 0]) / problem.parameters[\"k\"]\n    Nx, Ny = "
  names: "the corner of x- and y-"

- name: iteration-cap
  solver: poisson_cg
  old: "range(10 * u.size)"
  new: "range(100)"
  names: "the finest grids, where the error rises"

- name: loose-tolerance
  solver: poisson_cg
  old: "RTOL = 1e-12"
  new: "RTOL = 1e-3"
  names: "the finest grids, where the error stops falling"

- name: swapped-spacings
  solver: explicit_2d
  old: "/ dx**2 + (N - 2 * u + S) / dy**2"
  new: "/ dy**2 + (N - 2 * u + S) / dx**2"
  names: "the diffusion term; the spacings of x and y"

- name: wrong-spacing-at-one-wall
  solver: explicit_2d
  old: "dy, x, y1, t"
  new: "dx, x, y1, t"
  names: "the Neumann wall y+"

- name: advection-3-percent-low
  solver: explicit_2d
  old: "b * (N - S)"
  new: "0.97 * b * (N - S)"
  names: "the advection along y, b"

- name: intermediate-wall-at-the-end
  solver: adi
  old: "(explicit(u[0], my) + explicit(west, -my)) / 2"
  new: "west[1:-1]"
  names: "the time of the data on the wall x-"

- name: flux-without-diffusivity
  solver: linear_elements
  old: "dt * D * wall"
  new: "dt * wall"
  names: "the Neumann and Robin walls"

- name: default-tolerances
  solver: method_of_lines
  old: "rtol=1e-10, atol=1e-10, "
  new: ""
  names: "the finest grids, where the error stops falling"

- name: wrong-wind
  solver: upwind
  old: " if a > 0 else np.append(u, east)"
  new: ""
  names: "the advection term, where a is negative"

- name: periodic-seam
  solver: burgers_godunov
  old: "mode=\"wrap\""
  new: "mode=\"edge\""
  names: "the periodic walls; conservation of u"

- name: diffusivity-repeated
  solver: heat_3d
  old: "(\"A\", \"B\", \"C\")"
  new: "(\"A\", \"B\", \"B\")"
  names: "the diffusion along z, C"

- name: single-precision
  solver: fourth_order_rk4
  old: "u = rk4(f, n * dt, u, dt)"
  new: "u = rk4(f, n * dt, u, dt).astype(np.float32)"
  names: "round-off: the finest grids, and conservation"
