"""What a user waits for, in processor time, beside the first release: waits.py [ROW ...].

The rows are `check`, `run` and `grade`; by default, all. Both versions get the release's own
example solver and seat, in a project with nothing stored. The release comes from git.

An installation's first command also fills its caches: bytecode and, for today's version, digests of
its own files and the compiled twins. Untimed commands do that beforehand.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from release import HOME, unpack_release

EXAMPLES = HOME / "tests/released/files"
COUNCIL = [sys.executable, "-Pc", "from council.cli import main; main()"]


class Row(NamedTuple):
    words: list[str]
    repeats: int  # of which the least counts
    target: float


ROWS = {
    "check": Row(["check", "mine"], repeats=2, target=1.5),
    "run": Row(["run"], repeats=1, target=2),
    "grade": Row(["grade", "coast.py", "--json"], repeats=2, target=4),
}


class Timing(NamedTuple):
    seconds: float
    finding: Any  # that both versions must come to
    faults: int  # that were judged


def compile_bytecode(home: Path) -> None:
    """As pip does when it installs."""
    subprocess.run([sys.executable, "-m", "compileall", "-q", home / "src"], check=True)


def timed(home: Path, name: str) -> Timing:
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(shutil.copytree(EXAMPLES / "python", Path(scratch, "project")))
        shutil.copy(EXAMPLES / "coast.py", project)
        environment = os.environ | {"PYTHONPATH": str(home / "src")}
        before = sum(os.times()[2:4])
        ran = subprocess.run(
            COUNCIL + ROWS[name].words, cwd=project, env=environment, capture_output=True, text=True
        )
        seconds = sum(os.times()[2:4]) - before
        if ran.returncode:
            sys.exit(f"{name} ended with status {ran.returncode}:\n{ran.stdout}{ran.stderr}")
        if name == "grade":
            (graded,) = json.loads(ran.stdout)
            return Timing(seconds, (graded["outcome"], graded["grade"]), faults=0)
        verdict = json.loads((project / "results/mine/verdict.json").read_bytes())
    faults = verdict["faults"]["faulty"] if name == "run" else 0
    return Timing(seconds, verdict["outcome"], faults)


def compare(name: str, release: Path) -> None:
    """The two versions take turns, so that a busy machine slows both."""
    row = ROWS[name]
    pairs = [(timed(release, name), timed(HOME, name)) for _ in range(row.repeats)]
    old, new = (min(timings) for timings in zip(*pairs, strict=True))
    if new.finding != old.finding:
        sys.exit(f"{name}: the release finds {old.finding}, and this version {new.finding}")
    if new.faults < old.faults:
        sys.exit(f"{name}: the release judges {old.faults} faults, and this version {new.faults}")
    line = f"{name:8}{old.seconds:9.1f}{new.seconds:9.1f}"
    line += f"{old.seconds / new.seconds:8.2f}{row.target:8g}"
    if new.faults:
        line += f"   {old.faults} and {new.faults} faults"
    print(line, flush=True)


def main(names: list[str]) -> None:
    for name in names:
        if name not in ROWS:
            sys.exit(f"there is no row {name!r}; choose from {', '.join(ROWS)}")
    with tempfile.TemporaryDirectory() as scratch:
        release = Path(scratch)
        unpack_release(release)
        compile_bytecode(release)
        compile_bytecode(HOME)
        for home, name in ((release, "check"), (HOME, "check"), (HOME, "grade")):
            timed(home, name)
        print(f"{'CPU s':8}{'release':>9}{'today':>9}{'ratio':>8}{'target':>8}")
        for name in names:
            compare(name, release)


if __name__ == "__main__":
    main(sys.argv[1:] or list(ROWS))
