import re
from pathlib import Path
from types import SimpleNamespace

import pytest
from adapters import card, findings

from council.contract.card import Limits
from council.contract.particles.card import (
    Envelope,
    FixedPoint,
    OperatingPoint,
    ParticleCard,
    StepLimits,
)
from council.domains.particles.command import Motion, trajectory
from council.domains.particles.solver import ParticleSolver
from council.transports.command import read_reply

PAGE = (Path(__file__).parents[2] / "docs/solvers.md").read_text(encoding="utf-8")
PARTS = {
    "numbers": FixedPoint,
    "envelope": Envelope,
    "operating_point": OperatingPoint,
    "limits": Limits,
    "step_limits": StepLimits,
}


@pytest.mark.parametrize("field", ParticleCard.model_fields)
def test_the_page_lists_every_field_of_the_card(field):
    keys = [f"{field}.{key}" for key in PARTS[field].model_fields] if field in PARTS else [field]
    listed = "".join(re.findall(r"^\|[^|]*\|", PAGE, re.MULTILINE))
    assert [key for key in keys if f"`{key}`" not in listed] == []


def test_the_pages_adapter_passes():
    namespace = {}
    exec(re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1], namespace)
    mine = card(python="mine.py", features=["force"])
    assert not findings(ParticleSolver(SimpleNamespace(**namespace), mine))


def test_the_pages_answer_is_understood():
    line = re.search(r'^\{"positions".*', PAGE, re.MULTILINE)[0]
    assert trajectory(read_reply(line.encode(), Motion), nodes=1).positions[1].tolist() == [
        [0.5, 0, 0]
    ]
