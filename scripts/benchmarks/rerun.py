"""Time the bundled run cold, with nothing to do, and after edits, in a copy of the checkout."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from council.jobs.files import HOME

COPIED = ("src", "config", "envs", "profiles", "scripts", "workflow")
SNAKEMAKE = ("-m", "snakemake", "--cores", "8")
COUNCIL = ("-c", "from council.cli import main; main()")


def timed(label: str, copy: Path, *words: str, cold: float | None = None) -> float:
    places = {"PYTHONPATH": str(copy / "src")}
    done = set(copy.glob("results/store/*/*/*/result.json"))
    used, start = sum(os.times()[2:4]), time.perf_counter()
    ran = subprocess.run(
        [sys.executable, *words], cwd=copy, env=os.environ | places, capture_output=True, text=True
    )
    wall, cpu = time.perf_counter() - start, sum(os.times()[2:4]) - used
    if ran.returncode:
        sys.exit(f"{label} ended with status {ran.returncode}:\n{ran.stdout}{ran.stderr[-3000:]}")
    jobs = len(set(copy.glob("results/store/*/*/*/result.json")) - done)
    gain = f"{cold / wall:6.1f} times as fast as cold" if cold else ""
    print(f"{label:38}{jobs:4} jobs{wall:8.1f} s{cpu:8.1f} CPU s  {gain}", flush=True)
    return wall


def append(path: Path, line: str) -> None:
    path.write_text(f"{path.read_text(encoding='utf-8')}\n{line}\n", encoding="utf-8")


with tempfile.TemporaryDirectory() as scratch:
    copy = Path(scratch)
    for folder in COPIED:
        shutil.copytree(HOME / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(HOME / "Snakefile", copy)
    tissue = copy / "src/council/solvers/tissue"
    cold = timed("cold, compiling included", copy, *SNAKEMAKE)
    timed("nothing to do", copy, *SNAKEMAKE, cold=cold)
    append(tissue / "contact.py", "# a comment")
    timed("after a comment in contact.py", copy, *SNAKEMAKE, cold=cold)
    append(tissue / "contact.py", "EDITED = True")
    timed("after an edit of contact.py", copy, *SNAKEMAKE, cold=cold)
    append(tissue / "springs.py", "EDITED = True")
    timed("council check tissue, springs.py edited", copy, *COUNCIL, "check", "tissue")
    timed("council --help", copy, *COUNCIL, "--help")
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"The largest process took {peak:.0f} MB.")
