"""The cure of each ordinary slip is among the edits that are listed."""

import ast

import numpy as np
import pytest

from council.diagnosis.ranks import REMOVED
from council.diagnosis.repairs import repairs
from council.diagnosis.trees import parsed, places, replaced
from council.diagnosis.values import Seen


def edited(body):
    """The last statement of `body`, with each of its commoner edits."""
    source = f"def step(x, a, cells):\n    {body}\n"
    names = {"np": np}
    exec(compile(source, "step.py", "exec"), names)
    seen = Seen()
    with seen.watching({"step.py": "step.py"}):
        names["step"](np.arange(4.0), -0.5, (4,))
    tree = ast.parse(source)
    own, found = places(tree), set()
    for repair in list(repairs("step.py", own, seen)):
        place = own[repair.node]
        with replaced(place, parsed(place, repair.text), repair.statements):
            if repair.rank <= REMOVED:
                found.add(ast.unparse(tree.body[0].body[-1]))
    return found


@pytest.mark.parametrize(
    ("slip", "cure"),
    [
        ("return a / len(x)", "return a / (len(x) - 1)"),
        ("return a / x.size", "return a / (x.size - 1)"),
        ("return a / x.shape[0]", "return a / (x.shape[0] - 1)"),
        ("return a / cells[0]", "return a / (cells[0] + 1)"),
        ("return 3 * x[-2] - 5 * x[-1]", "return 3 * x[-1] - 5 * x[-2]"),
        ("return 3 * x[-2] - 5 * x[-1]", "return 5 * x[-2] - 3 * x[-1]"),
        ("return np.max(x / 2)", "return np.max(abs(x / 2))"),
        ("return 0.5 * a * x", "return 0.5 * abs(a) * x"),
        ("rate = 2 * x; return x + 1", "return x + 1 + a * rate"),
        ("half = x[0] + a; return abs(x[0])", "return abs(half)"),
        ("return np.array([3 / 4, 0, 0])", "return np.array([0, 3 / 4, 0])"),
    ],
)
def test_the_cure_is_listed(slip, cure):
    assert cure in edited(slip)


def test_a_call_is_deleted_and_never_cut_down_to_an_idle_value():
    found = edited("np.add.at(x, 0, a)")
    assert {"pass", "np.subtract.at(x, 0, a)"} <= found
    assert not found & {"x", "a", "np.add"}
