"""What code was seen to probe joins its keys, though no text names it."""

import sys

from projects import QUICK, changed, keys, project, run, write

from council.jobs.config import read_project
from council.jobs.files import HOME, RESULTS
from council.jobs.inputs import ledger
from council.jobs.workflow import Workflow

PROBING = """
import os
from pathlib import Path

HERE = Path(__file__).resolve()
SETTINGS = {name.lower(): value for name, value in os.environ.items()}
HERE.with_suffix(".ini").exists(), (Path.home() / ".mine" / "gain").exists()
list((HERE.parents[1] / "shared").glob("*.cal")), list(HERE.parent.rglob("*.cal"))
"""


def test_what_was_tested_for_or_listed_reruns_the_solver_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(project(tmp_path / "project", **{"mine.py": PROBING + QUICK}))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("TOKEN", "a-secret-value")
    before, workflow = keys(), Workflow(read_project())
    workflow.stage()
    job = next(job for job in workflow.jobs.values() if job.step.replace("-", "") == "selftest")
    done = run(".", HOME / "scripts/run_job.py", job.result, program=[sys.executable])
    assert not done.returncode, done.stderr
    assert not any(b"a-secret" in path.read_bytes() for path in RESULTS.rglob("*.json"))

    write(".", {"results/new.cal": "", "__pycache__/a.pyc": "", ".snakemake/log": ""})
    monkeypatch.setenv("SHLVL", "9")
    assert keys() == before
    with monkeypatch.context() as shell:
        shell.setenv("SIM_GAIN", "2")
        assert "mine/manufactured" in changed(before, keys())
    for name in ("project/mine.ini", ".mine/gain", "shared/new.cal"):
        before = keys()
        write(tmp_path, {name: "2"})
        assert "mine/manufactured" in changed(before, keys()), name


def test_a_probe_that_finds_other_than_the_key_assumed_is_told(tmp_path):
    assert ledger.enter_probes(tmp_path, {"exists a": "missing"}, {})
    assert not ledger.enter_probes(tmp_path, {"exists a": "file"}, {})
    assert ledger.enter_probes(tmp_path, {"exists a": "file"}, {"exists a": "file"})
    assert not ledger.enter_probes(tmp_path, {"exists a": "missing"}, {"exists a": "file"})
