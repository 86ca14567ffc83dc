"""Poisson's equation with scikit-fem, on linear triangles."""

import numpy as np
import skfem
from skfem.models.poisson import laplace

SIDES = {"x-": "left", "x+": "right", "y-": "bottom", "y+": "top"}


def load(f, basis):
    return skfem.LinearForm(lambda v, w: f(*w.x) * v).assemble(basis)


def solve(problem, cells, dt, steps):
    axes = [np.linspace(*problem.box[axis], n + 1) for axis, n in zip("xy", cells, strict=True)]
    basis = skfem.Basis(skfem.MeshTri.init_tensor(*axes).with_defaults(), skfem.ElementTriP1())
    k = problem.parameters["k"]
    b, u, fixed = load(problem.source["u"], basis), basis.zeros(), []
    for side, name in SIDES.items():
        wall = problem.boundary[side]
        if wall.kind == "dirichlet":
            dofs = basis.get_dofs(name).all()
            u[dofs] = wall.value["u"](*basis.doflocs[:, dofs])
            fixed.extend(dofs)
        else:
            b += k * load(wall.value["u"], basis.boundary(name))
    u = skfem.solve(*skfem.condense(k * laplace.assemble(basis), b, x=u, D=np.unique(fixed)))
    return {"u": (tuple(basis.doflocs), u)}
