"""Small projects on disk, and the commands that a user would run in them."""

import os
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import patch

import psutil

from council.jobs.config import read_project
from council.jobs.files import HOME, SNAKEFILE
from council.jobs.store import Store
from council.jobs.workflow import Workflow

SEATS = {"manufactured", "metamorphic", "conservation", "differential"}
PAGES = {"mine/report", "_all/index"}
CARD = "{python: mine.py, order: 1, features: [tethers]}"
COUNCIL = [sys.executable, "-Pc", "from council.cli import main; main()"]
SNAKEMAKE = [sys.executable, "-Pm", "snakemake", "--snakefile", str(SNAKEFILE)]

# Cheaper by far than the zoo's solver, for tests of the workflow rather than of the seats.
QUICK = """\
import numpy as np

DRAG = 0.0


def simulate(scene, dt, steps):
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    times, tethers = dt * np.arange(steps), scene.tethers
    k, c = (dt * (gain / scene.mass)[:, None] for gain in (tethers.stiffness, tethers.damping))
    for n, (a, rate) in enumerate(zip(tethers.anchor(times), tethers.anchor.rate(times))):
        v[n + 1] = v[n] * (1 - DRAG * dt) + k * (a - x[n]) + c * (rate - v[n])
        x[n + 1] = x[n] + dt * v[n + 1]
    return x, v
"""


def write(folder, files):
    for name, text in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_text(text, encoding="utf-8")
    return Path(folder)


def project(folder, card=CARD, more="", **files):
    config = f"solvers:\n  mine: {card}\n{more}"
    return write(folder, {"config/config.yaml": config, "mine.py": QUICK} | files)


def edit(path, old, new):
    """The file is left with an older date than it had."""
    text, dated = Path(path).read_text(encoding="utf-8"), Path(path).stat().st_mtime
    assert old in text
    Path(path).write_text(text.replace(old, new, 1), encoding="utf-8")
    os.utime(path, (dated - 1000, dated - 1000))


def keys():
    """The key of each step of a full run in the working directory, as if all were stored."""
    with patch.object(Store, "folder", lambda _, step, key: step / key):
        jobs = Workflow(read_project()).jobs.values()
    return {f"{job.owner}/{job.step}": job.key for job in jobs}


def planned(step="self-test", owner="mine"):
    """That job, as a new run in the working directory would find it."""
    jobs = Workflow(read_project()).jobs.values()
    (job,) = (job for job in jobs if (job.owner, job.step) == (owner, step))
    return job


def execute(job, **options):
    """Run one job outside Snakemake, after its build."""
    if job.launch and job.launch.build and not job.launch.build.result.exists():
        built = execute(job.launch.build, **options)
        assert not built.returncode, built.stderr
    job.stage()
    return run(".", HOME / "scripts/run_job.py", job.result, program=[sys.executable], **options)


def files_in(folder, but=("results", ".snakemake")):
    """The content and permissions of all below a folder."""
    paths = (path for path in Path(folder).rglob("*") if path.is_file())
    return {
        str(path.relative_to(folder)): (path.read_bytes(), path.stat().st_mode)
        for path in paths
        if not set(but) & set(path.relative_to(folder).parts)
    }


def changed(before, after):
    return {step for step in after if before.get(step) != after[step]}


def run(folder, *words, program=COUNCIL, **options):
    return subprocess.run(
        [*program, *words], cwd=folder, capture_output=True, text=True, timeout=900, **options
    )


def stored(folder):
    """When each stored result was written."""
    results = Path(folder).glob("results/store/*/*/*/result.json")
    return {path.relative_to(folder): path.stat().st_ctime_ns for path in results}


def rerun(before, folder):
    """The steps that have run since `before`."""
    return {path.parts[-3] for path, when in stored(folder).items() if before.get(path) != when}


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
