"""Have sympy derive the manufactured seat's forces from their energies, and write them out.

Importing sympy in each job would take longer than the seat's own runs.
"""

import subprocess
import sys

import sympy
from sympy.printing.numpy import NumPyPrinter

from council.modules import PACKAGE

TARGET = PACKAGE / "domains/particles/seats/manufactured/force_laws.py"
HEADER = '''"""Written by scripts/write_force_laws.py, with sympy. Do not edit."""

from numpy import sqrt

from council.contract.arrays import Array
'''


def vectors(names: str) -> list[sympy.Matrix]:
    return [sympy.Matrix(sympy.symbols(f"{name}:3")) for name in names]


def spring_law() -> tuple[list[sympy.Symbol], list[sympy.Expr]]:
    """The force on a spring's first node, from its energy and its dissipation function."""
    d, w = vectors("dw")
    k, c, rest, cubic = sympy.symbols("k c rest cubic")
    length = sympy.sqrt(d.dot(d))
    energy = k * (length - rest) ** 2 / 2 + cubic * (length - rest) ** 4 / 4
    dissipation = c * (d.dot(w) / length) ** 2 / 2
    force = [energy.diff(d[axis]) + dissipation.diff(w[axis]) for axis in range(3)]
    return [*d, *w, k, c, rest, cubic], force


def edge_law() -> tuple[list[sympy.Symbol], list[sympy.Expr]]:
    """The gradient of `u · (a × b) / 2` in a and b: one edge's share of the gradient of |A|."""
    a, b, u = vectors("abu")
    share = u.dot(a.cross(b)) / 2
    return [*a, *b, *u], [share.diff(q) for q in [*a, *b]]


def written(law) -> str:
    symbols, results = law()
    steps, results = sympy.cse(results)
    code = NumPyPrinter({"fully_qualified_modules": False}).doprint
    parameters = ", ".join(f"{symbol}: Array" for symbol in symbols)
    lines = [f"def {law.__name__}({parameters}) -> list[Array]:", f'"""{law.__doc__}"""']
    lines += [f"{name} = {code(value)}" for name, value in steps]
    lines.append(f"return [{', '.join(map(code, results))}]")
    return "\n    ".join(lines)


if __name__ == "__main__":
    TARGET.write_text("\n\n".join([HEADER, written(spring_law), written(edge_law)]), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", TARGET], check=True)
