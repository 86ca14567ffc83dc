"""Reaction and diffusion with py-pde's Laplacian and its Runge–Kutta stepper."""

import pde

CONDITIONS = {"dirichlet": "value", "neumann": "derivative"}


class Fisher(pde.PDEBase):
    def __init__(self, problem):
        super().__init__()
        self.problem = problem

    def evolution_rate(self, u, t=0):
        problem, p = self.problem, self.problem.parameters
        bc = {
            side: {CONDITIONS[problem.boundary[side].kind]: problem.boundary[side].value["u"](x, t)}
            for side, x in zip(("x-", "x+"), problem.box["x"], strict=True)
        }
        source = problem.source["u"](*u.grid.axes_coords, t)
        # SciPy's operators need no compiling, which would take longer than these small runs.
        return p["D"] * u.laplace(bc, backend="scipy") + p["k"] * u * (1 - u) + source


def solve(problem, cells, dt, steps):
    grid = pde.CartesianGrid([problem.box["x"]], cells)
    u = pde.ScalarField(grid, problem.initial["u"](*grid.axes_coords))
    if steps:
        options = {"solver": "runge-kutta", "adaptive": False, "backend": "numpy", "tracker": None}
        u = Fisher(problem).solve(u, t_range=steps * dt, dt=dt, **options)
    return {"u": (grid.axes_coords, u.data)}
