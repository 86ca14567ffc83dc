"""How often `council check` names the faulty line, on the slips in `slips`.

Usage: python scripts/benchmarks/suspects.py [FOLDER]. The projects are kept in FOLDER, if given.
"""

import json
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

SLIPS = Path(__file__).with_name("slips")
CHECK = [sys.executable, "-Pc", "from council.cli import main; main()", "check", "mine"]


def plant(path: Path, old: str, new: str) -> range:
    """The true lines."""
    text = path.read_text("utf-8")
    assert text.count(old) == 1, old
    path.write_text(text.replace(old, new), "utf-8")
    first = text[: text.index(old)].count("\n") + 1
    if not new:
        return range(first - 1, first + 1)
    return range(first, first + new.count("\n") + 1)


def checked(project: Path, card: dict) -> dict:
    """The verdict, or nothing where the adapter is too broken for one."""
    (project / "config").mkdir()
    config = {"solvers": {"mine": {"python": "solver.py"} | card}}
    (project / "config/config.yaml").write_text(json.dumps(config))
    done = subprocess.run([*CHECK, "--cores", "1"], cwd=project, capture_output=True, text=True)
    (project / "printed.txt").write_text(done.stdout + done.stderr, "utf-8")
    verdict = project / "results/mine/verdict.json"
    return json.loads(verdict.read_bytes()) if verdict.exists() else {}


def seconds() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def main(folder: Path) -> None:
    totals = dict.fromkeys(["slips", "found", "first", "within three", "with an edit"], 0)
    for solver, entry in yaml.safe_load((SLIPS / "slips.yaml").read_text("utf-8")).items():
        for name, file, old, new in entry["slips"]:
            project = shutil.copytree(SLIPS / solver, folder / f"{solver}-{name}")
            lines, before = plant(project / file, old, new), seconds()
            verdict = checked(project, entry["card"])
            suspects = verdict.get("suspects", [])
            true = [each["file"] == file and each["line"] in lines for each in suspects]
            totals["slips"] += 1
            totals["found"] += verdict.get("outcome") == "fail"
            totals["first"] += any(true[:1])
            totals["within three"] += any(true[:3])
            totals["with an edit"] += any(each["edit"] for each in suspects)
            outcome = verdict.get("outcome", "broken")
            print(f"{project.name}: {outcome}, {true}, {seconds() - before:.0f} s", flush=True)
    print(totals)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
