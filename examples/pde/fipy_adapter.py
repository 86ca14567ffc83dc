"""The heat equation with FiPy: finite volumes and backward Euler."""

import fipy


def solve(problem, cells, dt, steps):
    D, (low, high) = problem.parameters["D"], problem.box["x"]
    origin = [[low]]
    mesh = fipy.Grid1D(nx=cells[0], dx=(high - low) / cells[0]) + origin
    x = mesh.cellCenters.value[0]
    u, source = fipy.CellVariable(mesh, value=problem.initial["u"](x)), fipy.CellVariable(mesh)
    data = {"x-": fipy.Variable(0.0), "x+": fipy.Variable(0.0)}
    rate = fipy.DiffusionTerm(D) + source
    for side, faces in (("x-", mesh.facesLeft), ("x+", mesh.facesRight)):
        if problem.boundary[side].kind == "dirichlet":
            u.constrain(data[side], faces)
        else:  # A Neumann wall enters as the flux through it.
            rate += (faces * D * data[side] * mesh.faceNormals).divergence
    equation = fipy.TransientTerm() == rate
    for step in range(1, steps + 1):
        source.value = problem.source["u"](x, step * dt)
        for side, position in (("x-", low), ("x+", high)):
            data[side].value = problem.boundary[side].value["u"](position, step * dt)
        # At its default tolerance, FiPy may skip a step that changes little.
        equation.solve(u, dt=dt, solver=fipy.LinearLUSolver(tolerance=1e-14))
    return {"u": ((x,), u.value)}
