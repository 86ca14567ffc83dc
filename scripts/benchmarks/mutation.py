"""Mutants of `tissue` judged a processor second, beside cosmic-ray on the same files and checks.

Both start with nothing compiled, and both run the four seats' short plans. The council judges its
whole default roster; cosmic-ray, which pays for each mutant afresh, a seeded sample of its own.
Run: python scripts/benchmarks/mutation.py [cosmic-ray's sample size]. Needs the extra `peers`.
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from council.contract.examine import examine
from council.transports.load import bundled_card, open_solver, reference

SEATS = ("manufactured", "metamorphic", "conservation", "differential")
CARD = bundled_card("tissue")
CONFIG = """
[cosmic-ray]
module-path = {files}
test-command = "{python} {script} checks"
timeout = 600
[cosmic-ray.distributor]
name = "local"
"""


def processor_time() -> float:
    return sum(os.times()[:4])


def seats() -> list:
    return [import_module(f"council.domains.particles.seats.{name}").SEAT for name in SEATS]


def checks() -> None:
    """cosmic-ray's test command. A mutant that loops is stopped at about three honest runs."""
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
    solver = open_solver(CARD)
    plans = (seat.plan(CARD, "short") for seat in seats())
    found = [check for plan in plans for check in examine(plan, solver, reference, replays=False)]
    sys.exit(any(check.outcome == "fail" for check in found))


def council(folder: Path) -> tuple[int, int, float]:
    """The mutants labelled, those of them that every seat voted on, and the time."""
    from council.mutation.labeller import label
    from council.mutation.shards import SOURCE
    from council.mutation.voting import vote

    start = processor_time()
    labels = label(CARD, SOURCE, folder / "compiled")
    votes = [vote(CARD, seat, SOURCE, [labels], folder / "compiled") for seat in seats()]
    if not labels.switched_off or any(set(own.parent) != {"P"} for own in votes):
        raise SystemExit("tissue does not pass the checks with its mutants switched off")
    return len(labels.labels), len(votes[0].rows), processor_time() - start


def cosmic_ray(folder: Path, sample: int) -> float:
    """The time for a sample, in a copy of the package. Listing the mutants is not charged."""
    from cosmic_ray.work_db import use_db
    from cosmic_ray.work_item import WorkerOutcome, WorkResult

    from council.mutation.sources import Sources

    package = Path(import_module("council").__path__[0])
    shutil.copytree(package, folder / "council", ignore=shutil.ignore_patterns("__pycache__"))
    files = [f"council/solvers/{name}" for name in Sources(CARD).files]
    config = CONFIG.format(files=files, python=sys.executable, script=Path(__file__).resolve())
    (folder / "config.toml").write_text(config)

    def run(*words: str) -> None:
        environment = os.environ | {"PYTHONPATH": str(folder)}
        subprocess.run([sys.executable, *words], cwd=folder, env=environment, check=True)

    run(str(Path(__file__).resolve()), "checks")  # the parent passes, and bytecode is in place
    run("-m", "cosmic_ray.cli", "init", "config.toml", "session.sqlite")
    with use_db(folder / "session.sqlite") as session:
        pending = sorted(session.pending_work_items, key=lambda item: repr(item.mutations))
        skipped = random.Random(0).sample(pending, len(pending) - sample)
        outcome = WorkResult(worker_outcome=WorkerOutcome.SKIPPED)
        session.set_multiple_results([item.job_id for item in skipped], outcome)
    start = processor_time()
    run("-m", "cosmic_ray.cli", "exec", "config.toml", "session.sqlite")
    return processor_time() - start


def main(sample: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        labelled, voted, ours = council(Path(folder))
        theirs = cosmic_ray(Path(folder), sample)
    print(f"{'':28}{'mutants':>8}{'CPU s':>8}{'a second':>10}{'ratio':>7}")
    for name, count, seconds in (
        ("cosmic-ray", sample, theirs),
        ("council, all", labelled, ours),
        ("council, faulty or grey only", voted, ours),
    ):
        ratio = count / seconds * theirs / sample
        print(f"{name:28}{count:8}{seconds:8.0f}{count / seconds:10.2f}{ratio:7.0f}")


if __name__ == "__main__":
    if sys.argv[1:] == ["checks"]:
        checks()
    main(int(sys.argv[1]) if sys.argv[1:] else 12)
