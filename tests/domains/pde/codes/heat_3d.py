"""Heat flow in an orthotropic block: cell centres and the explicit midpoint rule."""

import numpy as np

AXES = "xyz"


def solve(problem, cells, dt, steps):
    edges = [np.linspace(*problem.box[a], n + 1) for a, n in zip(AXES, cells, strict=True)]
    spacing = [e[1] - e[0] for e in edges]
    points = np.meshgrid(*[(e[1:] + e[:-1]) / 2 for e in edges], indexing="ij", sparse=True)
    diffusivity = [problem.parameters[name] for name in ("A", "B", "C")]

    def ghost(u, axis, end, t):
        wall = problem.boundary[AXES[axis] + "-+"[end]]
        if wall.kind == "periodic":
            return u.take([-1 - end], axis)
        where = list(points)
        where[axis] = edges[axis][end]
        g, inside = wall.value["u"](*where, t), u.take([end], axis)
        return 2 * g - inside if wall.kind == "dirichlet" else inside + spacing[axis] * g

    def rate(u, t):
        total = problem.source["u"](*points, t)
        for axis in range(3):
            padded = np.concatenate([ghost(u, axis, 0, t), u, ghost(u, axis, -1, t)], axis)
            total += diffusivity[axis] * np.diff(padded, 2, axis) / spacing[axis] ** 2
        return total

    u = problem.initial["u"](*points)
    for n in range(steps):
        u = u + dt * rate(u + dt / 2 * rate(u, n * dt), (n + 0.5) * dt)
    return {"u": (tuple(points), u)}
