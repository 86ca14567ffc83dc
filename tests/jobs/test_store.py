"""One job at a time, outside Snakemake: what is stored, what is refused, and what is pruned."""

import json
import os
import resource
import shutil
import sys
from pathlib import Path

import pytest
from projects import CARD, PAGES, QUICK, changed, edit, keys, project, run, write

from council.jobs.compiled import ensure_built
from council.jobs.config import read_project
from council.jobs.files import HOME, PACKAGE
from council.jobs.publication import publish, withdraw_stale
from council.jobs.store import KEPT, Job
from council.jobs.workflow import Workflow

BUILD = "build: cp a l.so; echo >> built, sources: [a]"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def staged(step="self-test"):
    (job,) = (job for job in Workflow(read_project()).jobs.values() if job.step == step)
    job.stage()
    return job


def execute(job, **options):
    return run(".", HOME / "scripts/run_job.py", job.result, program=[sys.executable], **options)


def test_a_source_that_changes_after_keying_gives_no_result():
    project(".")
    job = staged()
    edit("mine.py", "0.0", "0.1")
    assert "mine.py changed during the run" in execute(job).stderr
    assert not job.result.exists()


def test_nor_does_one_that_is_edited_and_put_back_during_the_job(tmp_path):
    rewrite = "from pathlib import Path\nlaw = Path({!r})\nlaw.write_text(law.read_text())\n"
    adapter = "import law\n" + rewrite.format(str(tmp_path / "law.py")) + QUICK
    project(".", **{"mine.py": adapter, "law.py": "K = 1"})
    job = staged()
    assert "law.py changed during the run" in execute(job).stderr
    assert not job.result.exists()


def test_files_that_only_running_reveals_join_the_keys(tmp_path, monkeypatch):
    hidden = (
        "import os, sys, importlib\nsys.path.insert(0, 'lib')\nimportlib.import_module('law')\n"
        "open('gain' + '.txt').read()\nopen('li' + 'nk').read()\n"
        "try:\n    open('optional' + '.txt')\nexcept OSError:\n    pass\n"
    )
    files = {"mine.py": hidden + QUICK, "lib/law.py": "K = 1", "gain.txt": "1"}
    monkeypatch.chdir(project(tmp_path / "first", **files))
    write(".", {"one": "1", "two": "2"})
    Path("link").symlink_to("one")
    before = keys()
    assert not execute(staged()).returncode
    monkeypatch.chdir(shutil.copytree(tmp_path / "first", tmp_path / "moved", symlinks=True))
    assert keys() == before
    for name in ("lib/law.py", "gain.txt"):
        edit(name, "1", "2")
        assert "mine/metamorphic" in changed(before, keys())
        edit(name, "2", "1")
        assert keys() == before
    Path("link").unlink()
    Path("link").symlink_to("two")
    assert "mine/metamorphic" in changed(before, before := keys())
    write(".", {"optional.txt": ""})
    assert "mine/metamorphic" in changed(before, keys())


def test_variables_and_outside_data_that_only_running_reveals_join_the_keys(tmp_path, monkeypatch):
    data = [tmp_path / ".config/gain.txt", tmp_path / "project/results/fit.txt"]
    write(".", dict.fromkeys(data, "1"))
    hidden = "import os, subprocess\nos.getenv('drag'.upper())\n"
    hidden += "subprocess.run('true', env=os.environ)\n"
    hidden += "".join(f"open({str(path)!r}).read()\n" for path in data)
    monkeypatch.chdir(project(tmp_path / "project", **{"mine.py": hidden + QUICK}))
    monkeypatch.setenv("DRAG", "secret")
    monkeypatch.setenv("OTHER", "1")
    before, version = keys(), staged("report").arguments["evidence"]["version"]
    assert not execute(staged()).returncode
    monkeypatch.setenv("OTHER", "2")
    assert keys() == before
    assert "secret" not in Path("results/store/mine/variables.json").read_text()
    monkeypatch.delenv("DRAG")
    assert "mine/metamorphic" in changed(before, before := keys())
    for path in data:
        edit(path, "1", "2")
        assert "mine/metamorphic" in changed(before, before := keys())
    assert staged("report").arguments["evidence"]["version"] == version  # as in a new store


def test_a_clusters_node_finds_the_planned_jobs_whatever_its_own_variables(monkeypatch):
    project(".", **{"mine.py": "getenv('DEVICE')"})
    monkeypatch.setenv("DEVICE", "0")
    (planned := Workflow(read_project())).stage()
    monkeypatch.setenv("DEVICE", "1")
    assert Workflow(read_project(), follows=True).jobs.keys() == planned.jobs.keys()


def test_neither_bystanders_nor_products_join_the_keys():
    files = {"mine.py": "open('l.so').read()\n" + QUICK, "a": "1", "notes.txt": "1"}
    project(".", CARD.replace("mine.py", f"mine.py, {BUILD}"), **files)
    before = keys()
    assert not execute(staged()).returncode
    edit("notes.txt", "1", "2")
    edit("l.so", "1", "2")
    assert keys() == before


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
    job = staged()
    full = execute(job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700)))
    assert "free some space" in full.stderr
    assert not [*job.folder.glob("result.json"), *job.folder.glob(".*.partial")]
    assert not execute(job).returncode
    assert json.loads(job.result.read_bytes())


def test_a_result_that_a_kill_spoilt_is_shown_but_not_reused():
    killed = "import os\ndef simulate(*_):\n    os.kill(os.getpid(), 9)"
    project(".", **{"mine.py": killed})
    before, job = keys(), staged("differential")
    assert not execute(job).returncode
    assert json.loads(job.result.read_bytes())["checks"][0]["outcome"] == "inconclusive"
    assert changed(before, keys()) == {"mine/differential", "mine/report.plots", *PAGES}


@pytest.mark.parametrize("way", ["library: l.so", "python: mine.py"])
def test_a_build_follows_its_sources_and_its_product_whatever_the_dates(way, monkeypatch):
    project(".", CARD.replace("python: mine.py", f"{way}, {BUILD}"), a="1")
    card = read_project().subject("mine").card
    steps = [
        (lambda: None, "1", 1),
        (lambda: None, "1", 1),
        (lambda: edit("a", "1", "2"), "2", 2),
        (lambda: edit("l.so", "2", "3"), "2", 3),
        (lambda: Path("l.so").unlink(), "2", 4),
        (lambda: monkeypatch.setenv("CFLAGS", "-DDRAG=1"), "2", 5),
    ]
    for change, product, builds in steps:
        change()
        ensure_built(card)
        assert (Path("l.so").read_text(), len(Path("built").read_text())) == (product, builds)


def test_pruning_keeps_the_results_last_used_and_failures_push_none_out():
    jobs = [Job("mine", "seat", "f", {"version": n}, {}, {}) for n in range(3 * KEPT)]
    finished, failed = jobs[: 2 * KEPT], jobs[2 * KEPT :]
    for when, job in enumerate([*finished, *failed]):
        job.stage()
        os.utime(job.folder / "job.json", (when, when))
        if job in finished:
            job.result.write_text("null")
    assert [job for job in jobs if job.result.exists()] == finished[-KEPT:]


def test_only_current_copies_stay_published_and_only_our_files_go():
    for key in "ab":
        files = {"result.json": "", "files/verdict.json": key, "files/plots/p.png": "p"}
        write(f"results/store/{key}", files)
    write("results", {"mine/notes.txt": "", "theirs/verdict.json": "", "copied/verdict.json": ""})
    a, b = (Path("results/store", key, "result.json") for key in "ab")
    for name in ("mine", "same", "gone", "torn"):
        publish(a, Path("results", name))
    Path("results/torn/plots/p.png").unlink()
    current = {"mine": b, "same": a, "torn": a, "copied": a}
    withdraw_stale({Path("results", name): result for name, result in current.items()})
    left = {str(path) for path in Path("results").glob("*/[!.]*") if "store" not in path.parts}
    kept = ("mine/notes.txt", "theirs/verdict.json", "same/verdict.json", "same/plots")
    assert left == {f"results/{name}" for name in kept}
