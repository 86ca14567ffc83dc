import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from adapters import card, findings

from council.contract.card import Card, Envelope, FixedPoint, Limits, OperatingPoint
from council.contract.solver import Solver
from council.transports.command import read_reply, trajectory

PAGE = (Path(__file__).parents[2] / "docs/solvers.md").read_text(encoding="utf-8")
PARTS = {
    "numbers": FixedPoint,
    "envelope": Envelope,
    "operating_point": OperatingPoint,
    "limits": Limits,
}


@pytest.mark.parametrize("field", Card.model_fields)
def test_the_page_lists_every_field_of_the_card(field):
    keys = [f"{field}.{key}" for key in PARTS[field].model_fields] if field in PARTS else [field]
    listed = "".join(re.findall(r"^\|[^|]*\|", PAGE, re.MULTILINE))
    assert [key for key in keys if f"`{key}`" not in listed] == []


def test_the_pages_adapter_passes():
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], namespace)
    mine = card(python="mine.py", features=["force"])
    assert not findings(Solver(SimpleNamespace(**namespace), mine))


def test_the_pages_answer_is_understood():
    line = re.search(r'^\{"positions".*', PAGE, re.MULTILINE)[0]
    assert trajectory(read_reply(line.encode()), nodes=1).positions[1].tolist() == [[0.5, 0, 0]]
