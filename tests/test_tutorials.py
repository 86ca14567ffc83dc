"""Each tutorial's slip leads to the line that it says."""

import re
from pathlib import Path

import pytest
from projects import edit, run

from council.jobs.files import HOME
from council.report.verdict import Verdict

SECTIONS = (HOME / "docs/tutorial.md").read_text("utf-8").split("\n## ")[1:4]


@pytest.mark.parametrize("section", SECTIONS, ids=["particles", "ode", "pde"])
def test_a_tutorial(section, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    options = re.search(r"council init \w+(.*)", section)[1].split()
    assert not run(".", "init", ".", *options).returncode
    edit("solver.py", *re.search(r"```diff\n- (.*)\n\+ (.*)\n", section).groups())
    assert run(".", "check", "mine").returncode == 1
    first = Verdict.read(Path("results/mine/verdict.json")).suspects[0]
    assert f"names `{first.file}:{first.line}`" in " ".join(section.split())
    assert first.edit
