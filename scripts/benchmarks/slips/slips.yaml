# Correct solvers, each in a folder of its name, and slips as edits of their text. A model wrote
# them. The search has been mended on its first misses here, so a fair figure needs new slips.
# A slip is [name, file, old, new]. Its true lines are those of `new`, or those beside a deletion.

midpoint:
  card: {order: 2, features: [springs, cubic, tethers, force]}
  slips:
    - [cubic-squared, solver.py, "stretch**3", "stretch**2"]
    - [damper-against-the-world, solver.py, "slip = v - tethers.anchor.rate(time)", "slip = v"]
    - [stale-midpoint, solver.py, "half, x_mid, v_mid)", "half, self.x, v_mid)"]
cloth:
  card: {order: 4, features: [springs, force]}
  slips:
    - [frozen-clock, stepping.py, "derivative(t + node * dt,", "derivative(t,"]
    - [damper-in-all-directions, forces.py, "(relative * normal).sum(axis=1, keepdims=True) * normal", "relative"]
    - [one-end-undamped, forces.py, "second, elastic + viscous)", "second, elastic)"]
loops:
  card: {order: 1, features: [springs, force]}
  slips:
    - [first-mass, solver.py, "/ mass[node]", "/ mass[0]"]
    - [rate-not-normalised, solver.py, "damping[s] * rate / length", "damping[s] * rate"]
engine:
  card: {order: 1, features: [tethers, force]}
  slips:
    - [rows-alias, solver.py, "xs.append(body.position.copy())", "xs.append(body.position)"]
    - [missing-dt, body.py, "dt * dt * self.k", "dt * self.k"]

sdirk:
  card: {domain: ode, order: 2, stability: L}
  slips:
    - [first-stage-time, solver.py, "t + GAMMA * h, y", "t + h, y"]
    - [newton-sign, newton.py, "identity - weight", "identity + weight"]
    - [other-gamma, solver.py, "np.sqrt(2) / 2", "np.sqrt(3) / 2"]
adams:
  card: {domain: ode, order: 3, hidden_state: true}
  slips:
    - [history-order, solver.py, "        oldest = older\n        older = newest", "        older = newest\n        oldest = older"]
    - [late-slope, solver.py, "problem.f(times[n], y[n])", "problem.f(times[n + 1], y[n])"]
bogacki:
  card: {domain: ode, order: 3, adaptive: true, dense_order: 3}
  slips:
    - [slope-of-a-rejected-step, solver.py, "            slope = slope_new", "        slope = slope_new"]
    - [interpolant-without-h, pair.py, "s * h * f1", "s * f1"]
    - [estimate-sign, pair.py, "+ 8 * k3", "- 8 * k3"]
rosenbrock:
  card: {domain: ode, order: 2, stability: L}
  slips:
    - [drift-twice, solver.py, "2 * k1 - drift", "2 * k1 + drift"]
    - [transposed, solver.py, "problem.jacobian(t, y)", "problem.jacobian(t, y).T"]

heat:
  card:
    domain: pde
    equations: {u: "dt(u) - kappa*laplacian(u) + decay*u"}
    box: {x: [0, 2]}
    parameters: {kappa: [0.1, 1], decay: [0.2, 2]}
    boundaries: [dirichlet, neumann]
    order: {space: 2, time: 1}
  slips:
    - [centres-on-the-faces, solver.py, "(np.arange(n) + 0.5)", "(np.arange(n) + 1)"]
    - [flux-without-width, walls.py, "width * value", "value"]
    - [decay-per-step, solver.py, "dt * decay", "decay"]
channel:
  card:
    domain: pde
    equations: {u: "dt(u) + u*dx(u) - nu*laplacian(u)"}
    box: {x: [0, 1]}
    parameters: {nu: [0.05, 0.3]}
    boundaries: [periodic]
    order: {space: 2, time: 3}
    max_dt: "min(0.4*h**2/nu, 0.5*h)"
  slips:
    - [repeated-end, solver.py, "endpoint=False", "endpoint=True"]
    - [flux-doubled, solver.py, "0.25 * (u**2", "0.5 * (u**2"]
plate:
  card:
    domain: pde
    equations: {u: "c*u - laplacian(u)"}
    box: {x: [0, 1], y: [0, 1.5]}
    parameters: {c: [0.5, 3]}
    boundaries: [dirichlet]
    order: {space: 2}
  slips:
    - [copied-spacing, solver.py, "ny - 1, hy)", "ny - 1, hx)"]
    - [copied-wall, solver.py, 'walls["y+"]', 'walls["y-"]']
    - [spacing-not-squared, stencil.py, "spacing**2", "spacing"]
species:
  card:
    domain: pde
    equations: {a: "dt(a) - Da*laplacian(a) + k*a*b", b: "dt(b) - Db*laplacian(b) - k*a*b"}
    box: {x: [0, 1]}
    parameters: {Da: [0.05, 0.2], Db: [0.02, 0.1], k: [0.5, 2]}
    boundaries: [periodic]
    order: {space: 2, time: 2}
    max_dt: "2*h**2"
  slips:
    - [copied-diffusivity, solver.py, 'p["Db"]', 'p["Da"]']
    - [clock-never-moves, solver.py, "        t += dt\n", ""]

verlet:
  card: {order: 2, features: [springs, force]}
  slips:
    - [fancy-add, physics.py, "np.add.at(total, b, -size[:, None] * unit)", "total[b] -= size[:, None] * unit"]
    - [early-force, solver.py, "now + 0.5 * dt, middle", "now, middle"]
    - [no-root, physics.py, "np.sqrt((delta**2).sum(axis=1))", "(delta**2).sum(axis=1)"]
jelly:
  card: {order: 1, features: [tethers, force]}
  slips:
    - [anchor-still, solver.py, " + c * carried", ""]
    - [no-start, solver.py, "    vel[0] = scene.velocity\n", ""]
    - [mass-left-out, solver.py, "(mass + dt * c)", "(mass + dt * c * mass)"]
net:
  card: {order: 1, features: [springs, gravity, pins]}
  slips:
    - [weight-without-mass, world.py, "self.mass[:, None] * self.gravity", "np.ones_like(self.x) * self.gravity"]
    - [pins-move, world.py, "self.v[self.free] += kick[self.free]", "self.v += kick"]
    - [same-end, world.py, "np.subtract.at(force, second", "np.subtract.at(force, first"]
bashforth:
  card: {domain: ode, order: 3, hidden_state: true}
  slips:
    - [wrong-weight, solver.py, "16 * rates", "15 * rates"]
    - [swapped-history, solver.py, "16 * rates[-2] + 5 * rates[-3]", "16 * rates[-3] + 5 * rates[-2]"]
    - [first-rate, solver.py, "problem.f(t, ys[-1]))", "problem.f(t, ys[0]))"]
cashkarp:
  card: {domain: ode, order: 5, adaptive: true}
  slips:
    - [typo, tableau.py, "575 / 13824", "575 / 13842"]
    - [no-abs, solver.py, "np.abs(error) / scale", "error / scale"]
    - [clock-overshoots, solver.py, "else t + step", "else t + h * 0.9"]
trapezoid:
  card: {domain: ode, order: 2, stability: A}
  slips:
    - [old-time, solver.py, "problem.f(after, new)", "problem.f(before, new)"]
    - [newton-sign, solver.py, "identity - 0.5", "identity + 0.5"]
    - [signed-stop, solver.py, "np.max(np.abs(change))", "np.max(change)"]
transport:
  card: {domain: pde, equations: {u: "dt(u) + a*dx(u) + k*u"}, box: {x: [0, 2]}, parameters: {a: [-1, 1], k: [0.2, 1]}, boundaries: [periodic], order: {space: 1, time: 1}, max_dt: "0.5*h"}
  slips:
    - [unit-box, solver.py, "h = (hi - lo) / cells[0]", "h = 1 / cells[0]"]
    - [no-abs, solver.py, "abs(speed)", "speed"]
    - [growth, solver.py, "- decay * u", "+ decay * u"]
rod:
  card: {domain: pde, equations: {u: "dt(u) - D*laplacian(u)"}, box: {x: [0, 1]}, parameters: {D: [0.1, 1]}, boundaries: [dirichlet], order: {space: 2, time: 2}}
  slips:
    - [late-wall, solver.py, "(x[-1], (n + 1) * dt)", "(x[-1], n * dt)"]
    - [miscount, mesh.py, "(len(x) - 1)", "len(x)"]
    - [wrong-wall, solver.py, 'boundary["x+"]', 'boundary["x-"]']
membrane:
  card: {domain: pde, equations: {u: "dt(u) - D*laplacian(u)"}, box: {x: [0, 1], y: [0, 2]}, parameters: {D: [0.05, 0.2]}, boundaries: [periodic], order: {space: 2, time: 1}, max_dt: "0.2*h**2/D"}
  slips:
    - [same-spacing, stencil.py, "dy**2", "dx**2"]
    - [frozen-clock, solver.py, "        t += dt\n", ""]
    - [same-axis, stencil.py, "np.roll(u, -1, axis=1)", "np.roll(u, -1, axis=0)"]
