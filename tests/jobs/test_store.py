"""One job at a time, outside Snakemake: what is stored, what is refused, and what is pruned."""

import fcntl
import json
import os
import pickle
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from projects import QUICK, edit, execute, planned, project, run, write

from council.jobs import compiled
from council.jobs.compiled import discard_damaged
from council.jobs.files import COMPILED, HOME, PACKAGE
from council.jobs.handover import SERVER
from council.jobs.inputs.digests import Digests
from council.jobs.store import KEPT, Job, Store


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_source_that_changes_after_keying_gives_no_result():
    project(".")
    job = planned()
    edit("mine.py", "0.0", "0.1")
    assert "mine.py changed during the run" in execute(job).stderr
    assert not job.result.exists()


def changed_meanwhile(head, change):
    """Run the self-test, and make the change while the adapter's import waits for it."""
    wait = "import sys, time\nprint('waiting', file=sys.stderr)\ntime.sleep(1)\n"
    project(".", **{"mine.py": head + wait + QUICK, "law.py": "K = 1", "gain": "1"})
    job = planned()
    job.stage()
    command = [sys.executable, HOME / "scripts/run_job.py", job.result]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert "waiting" in process.stderr.readline()
        change()
        return job, process.stderr.read()


def test_nor_does_one_that_is_edited_and_put_back_during_the_job():
    job, said = changed_meanwhile("import law\n", lambda: write(".", {"law.py": "K = 1"}))
    assert "law.py changed during the run" in said
    assert not job.result.exists()


@pytest.mark.parametrize("change", [lambda: edit("gain", "1", "2"), lambda: os.remove("gain")])  # noqa: PTH107
def test_data_that_changes_once_it_was_read_gives_a_result_that_is_not_reused(change):
    job, _ = changed_meanwhile("open('gain').read()\n", change)
    assert job.result.exists()
    assert not planned().result.exists()


def test_an_edit_that_keeps_size_and_date_does_not_run_old_bytecode(tmp_path):
    shutil.copytree(PACKAGE, "src/council", ignore=shutil.ignore_patterns("__pycache__"))
    adapter = write("src/council/solvers", {"quick.py": "print('one')\n" + QUICK}) / "quick.py"
    project(".", "{python: council.solvers.quick, order: 1, features: [tethers]}")
    job = (
        "from council.jobs import config, runner, workflow\n"
        "jobs = workflow.Workflow(config.read_project()).jobs.values()\n"
        "(job,) = (job for job in jobs if job.step == 'self-test')\n"
        "job.stage()\nrunner.main(job.result)"
    )
    options = {"program": [sys.executable], "env": {"PYTHONPATH": str(tmp_path / "src")}}
    run(".", "-c", "import council.solvers.quick", **options)
    dated = adapter.stat()
    edit(adapter, "one", "two")
    os.utime(adapter, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    assert "two" in run(".", "-c", job, **options).stderr


def test_a_write_that_fails_leaves_no_result_and_the_next_attempt_succeeds():
    project(".")
    job = planned()
    full = execute(job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700)))
    assert "free some space" in full.stderr
    assert not [*job.folder.glob("result.json"), *job.folder.glob(".*.partial")]
    assert not execute(job).returncode
    assert json.loads(job.result.read_bytes())


def test_a_result_that_a_kill_spoilt_is_shown_but_not_reused():
    killed = "import os\ndef simulate(*_):\n    os.kill(os.getpid(), 9)"
    project(".", **{"mine.py": killed})
    job = planned("differential")
    assert not execute(job).returncode
    assert json.loads(job.result.read_bytes())["checks"][0]["outcome"] == "inconclusive"
    assert not planned("differential").result.exists()


def test_pruning_keeps_the_results_last_used_and_failures_push_none_out():
    store = Store()
    jobs = [Job(store, "mine", "seat", "f", {"version": n}, {}) for n in range(3 * KEPT)]
    finished, failed = jobs[: 2 * KEPT], jobs[2 * KEPT :]
    write(".", {"results/store/mine/seat/notes/keep.txt": ""})
    for when, job in enumerate([*finished, *failed]):
        job.stage()
        job.prune()
        os.utime(job.folder / "job.json", (when, when))
        if job in finished:
            job.result.write_text("null")
    assert [job for job in jobs if job.result.exists()] == finished[-KEPT:]
    assert Path("results/store/mine/seat/notes/keep.txt").exists()


def test_a_remembered_digest_does_not_outlive_an_edit_that_keeps_size_and_date(monkeypatch):
    monkeypatch.setattr("council.jobs.inputs.digests._SETTLED", 0)
    path = write(".", {"gain": "1"}) / "gain"
    digests, dated = Digests(), path.stat()
    before = digests.raw(path)
    digests.save(only_used=True)
    time.sleep(0.02)
    path.write_text("2")
    os.utime(path, ns=(dated.st_atime_ns, dated.st_mtime_ns))
    assert Digests().raw(path) != before


def test_compiled_code_that_is_cut_short_anywhere_is_discarded():
    whole = pickle.dumps("0.68") + pickle.dumps({"a.b": [1.5, b"..."]})
    COMPILED.mkdir(parents=True)
    for length in range(len(whole) + 1):
        (COMPILED / f"{length}.nbi").write_bytes(whole[:length])
    discard_damaged(Digests())
    assert [path.read_bytes() for path in COMPILED.iterdir()] == [whole]


def test_only_the_twins_compiled_code_passes_from_one_project_to_another(tmp_path, monkeypatch):
    (tmp_path / "installation").mkdir()
    monkeypatch.setattr(compiled, "INSTALLATION_CACHE", tmp_path / "installation")
    for name in ("twins-done", "twins-busy", "a-solver"):
        write(COMPILED / name, {"lock": "", "0/code.nbc": name})
    with (COMPILED / "twins-busy/lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        compiled.keep_twins()
    shutil.rmtree(COMPILED)
    compiled.borrow_twins()
    assert [path.read_text() for path in COMPILED.glob("*/0/*")] == ["twins-done"]


def test_a_job_whose_warm_process_has_gone_runs_by_itself(tmp_path, monkeypatch):
    project(".")
    monkeypatch.setenv(SERVER, str(tmp_path))
    job = planned()
    assert not execute(job).returncode
    assert planned().result.exists()
