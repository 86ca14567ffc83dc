"""The manual's examples run, and give what it says."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from council.cli import app

PAGE = (Path(__file__).parents[2] / "docs" / "tables.md").read_text(encoding="utf-8")
SESSIONS = re.findall(r"```console\n(.*?)```", PAGE, re.DOTALL)


def test_the_python_example_runs_and_its_own_assertions_hold():
    (example,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    assert "assert" in example
    exec(example, {})


def test_each_kind_has_an_example():
    kinds = set(re.findall(r"\$ council table (\w+)", "".join(SESSIONS)))
    assert kinds == {"agreement", "mandel", "youden", "panel", "convergence"}


@pytest.mark.parametrize("session", SESSIONS, ids=lambda session: session.split()[2])
def test_each_line_of_a_worked_example_is_printed(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for step in session.split("$ ")[1:]:
        command, shown = step.split("\n", 1)
        program, *arguments = shlex.split(command)
        if program == "cat":
            Path(arguments[0]).write_text(shown, encoding="utf-8")
            continue
        printed = " ".join(CliRunner().invoke(app, arguments).output.split())
        for line in shown.splitlines():
            assert " ".join(line.split()) in printed
