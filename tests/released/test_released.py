"""What users stored with version 0.1.0, and wrote from its manual. `files` holds its own copies."""

import json
import lzma
import shutil
from pathlib import Path
from pkgutil import resolve_name

import pytest
from adapters import findings, needs_cc

from council import load_solver
from council.contract.examine import examine
from council.jobs.config import read_project
from council.jobs.files import HOME
from council.jobs.seat_file import load_seat
from council.report.changes import changes
from council.report.publish import publish
from council.report.verdict import Verdict

FILES = Path(__file__).parent / "files"
# Each name that the manual of 0.1.0 shows.
NAMES = {
    "council": "Scene Signal Springs Tethers Trajectory Unsupported SNAKEFILE load_solver",
    "council.contract.check": "Check decisive",
    "council.contract.rounding": "rounding_bound",
    "council.contract.seat": "Channels Run Seat Trial",
    "council.contract.transforms": "turned carried relabelled rescaled resumed",
    "council.errors": "InputError",
    "council.jobs.grading": "grade_files",
    "council.report.verdict": "Verdict",
    "council.seats.shared.refinement": "Ladder Refined",
    "council.stats.ballots": "Ballots",
    "council.stats.bland_altman": "bland_altman",
    "council.stats.convergence": "convergence",
    "council.stats.panel": "panel",
    "council.tables": "read_table",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("module", NAMES)
def test_each_name_still_lives_in_its_module(module):
    for name in NAMES[module].split():
        found = resolve_name(f"{module}:{name}")
        assert module in ("council", "council.tables") or found.__module__ == module


def holds(new, old):
    """Whether all of `old` stands in `new`."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", ["tissue", "dead-zone"])
def test_a_verdict_opens_whole_and_can_be_shown_and_compared(name, tmp_path):
    stored = lzma.decompress((FILES / f"{name}.verdict.json.xz").read_bytes())
    Path("old.json").write_bytes(stored)
    verdict = Verdict.read(Path("old.json"))
    assert holds(verdict.model_dump(mode="json"), json.loads(stored))
    assert verdict.card.domain == "particles" and not changes(verdict, verdict)
    publish(verdict, tmp_path, brief=True)
    assert verdict.claim in Path("report.html").read_text("utf-8")


def test_the_configs_and_the_accepted_findings_open():
    shutil.copytree(FILES / "config", "config")
    shutil.copytree(HOME / "config" / "experiments", "config/experiments")
    subjects = read_project().subjects
    assert list(subjects) == ["tissue", "dead-zone"] and len(subjects["tissue"].experiments) == 3
    assert "pybullet" in read_project([Path("config/engines.yaml")]).subjects


@pytest.mark.parametrize("template", ["python", pytest.param("c", marks=needs_cc), "command"])
def test_a_project_and_a_seat_still_pass(template):
    shutil.copytree(FILES / template, ".", dirs_exist_ok=True)
    solver = load_solver("mine")
    assert not findings(solver)
    (check,) = examine(load_seat(FILES / "coast.py").plan(solver.card, "short"), solver)
    assert check.outcome == "pass"
