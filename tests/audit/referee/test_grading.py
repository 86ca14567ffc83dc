"""Seat files, graded through the real roster, votes and fresh draw on a small fast solver."""

import json
import re
from pathlib import Path

import pytest

from council.domains.particles import twins
from council.jobs import grading

DOCS = Path(__file__).parents[3] / "docs"
DOCUMENTED = re.findall(r"```python\n(.*?)```", (DOCS / "seats.md").read_text("utf-8"), re.S)[0]
CONFIG = """\
solvers:
  small: {python: council.shams.parent, order: 1, features: [tethers, force]}
mutation: {steps: 200000}
"""
SEATS = {
    "coast": DOCUMENTED,
    "anonymous": DOCUMENTED.replace('author=("A. Name",)', ""),
    "greedy": DOCUMENTED.replace('("drag",)', '("drag", "coarse-numbers", "dead-zone")'),
}


@pytest.fixture
def project(tmp_path, monkeypatch, compiled):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(grading, "COMPILED", compiled)
    monkeypatch.setattr(twins, "MEMBERS", 2)  # one twin of each order and format
    Path("config").mkdir()
    Path("config/config.yaml").write_text(CONFIG)
    for name, text in SEATS.items():
        Path(f"{name}.py").write_text(text)


def test_the_documented_seat_is_calibrated_and_claims_too_wide_are_not(project, capsys):
    assert grading.grade_command([Path(f"{name}.py") for name in SEATS], None, True) == 1
    coast, anonymous, greedy = json.loads(capsys.readouterr().out)
    assert [(seat["outcome"], seat["grade"]) for seat in (coast, anonymous, greedy)] == [
        ("pass", "CALIBRATED"),
        ("pass", "UNMEASURED"),
        ("pass", "DETECTOR_INADEQUATE"),
    ]
    coast, greedy = coast["ruling"], greedy["ruling"]
    assert (coast["scope"]["floors"], coast["scope"]["misses"]) == ({"drag": 1e-8}, [])
    assert "caught 6 of 6" in coast["scope"]["sentence"], "the sample's one ladder is added to"
    assert greedy["scope"]["floors"]["dead-zone"] is None
    assert any("sleeps" in miss for miss in greedy["scope"]["misses"])
    assert [claim["outcome"] for claim in greedy["claims"]][::2] == ["distinguishes", "shared"]
    same = [key for key, value in coast["provenance"].items() if greedy["provenance"][key] == value]
    assert same == ["limits", "card", "roster", "author", "tuning"]


def test_side_by_side_the_hollow_pass_is_unproven(project, capsys):
    assert grading.grade_command([], None, False) == 0
    printed = " ".join(capsys.readouterr().out.split())
    assert "power pass fail" in printed
    assert "rest: pass (CALIBRATED)" in printed
    assert "decay-ratio: unproven pass (DETECTOR_INADEQUATE)" in printed
