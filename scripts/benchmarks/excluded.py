"""Audit the labeller: do the mutants that it leaves out of the catch rate prove faulty elsewhere?

It labels `tissue`'s source mutants, draws 300 of those that it does not call faulty, and runs them
on the scenes of `audit_scenes.py`.
Run: python scripts/benchmarks/excluded.py [seed].
"""

import sys
import tempfile
from collections import Counter
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from audit_scenes import DT, Random, Runs, scenes

from council import Scene, Tethers, Unsupported
from council.contract.controls import Comparison, solve_together
from council.contract.solver import Solver
from council.domains.particles.comparison import comparison
from council.errors import InputError, SolverError
from council.mutation.isolation import Lost
from council.mutation.labeller import label
from council.mutation.parent import baseline, in_session
from council.mutation.records import Label
from council.mutation.roster import mutants
from council.mutation.runner import MutantRequest, MutantRunner
from council.mutation.shards import SOURCE
from council.transports.load import bundled_card, open_solver

CARD = bundled_card("tissue")
DRAWN = 300
# The others are faulty already, or were never compiled.
AUDITED = ("identical", "unreached", "grey", "crashed")


def error_if_faulty(runs: Runs, compare: Comparison, solver: Solver) -> float:
    """By the labeller's own rule: ten times what rounding explains. A breakdown is no answer."""
    with np.errstate(all="ignore"):
        try:
            answers = solve_together(solver, runs)
        except (Unsupported, SolverError):
            return 0
        if not all(answer.finite for answer in answers):
            return 0
        difference = compare(answers)
    return difference.error if difference.faulty else 0


def tasks_from(rng: Random) -> list[partial]:
    every = list(scenes(rng))
    answers = in_session(lambda: [solve_together(open_solver(CARD), runs) for runs in every])
    tasks = []
    for runs, parents in zip(every, answers, strict=True):
        for run, parent in zip(runs, parents, strict=True):
            if run.excess(CARD, parent):
                raise SystemExit(f"a scene leaves the envelope: {run.excess(CARD, parent)}")
        tasks.append(partial(error_if_faulty, runs, comparison(CARD, runs, False, parents)))
    return tasks


def errors_of(drawn: list[Label], tasks: list[partial], cache: Path) -> list[float]:
    """Scene by scene, so that a crash in one hides nothing in another."""
    runner = MutantRunner(CARD, SOURCE, tasks, cache)
    if any(base.result != 0 for base in runner.baselines):
        raise SystemExit("tissue does not repeat itself with its mutants switched off")
    by_id = {mutant.id: mutant for mutant in mutants(runner.sources)}
    errors = np.zeros(len(drawn))
    for number in range(len(tasks)):
        requests = [MutantRequest(by_id[each.item.id], [number]) for each in drawn]
        answers = runner.run(requests, compiles=0)
        found = [0 if isinstance(each, Lost) else each.get(number, 0) for each in answers]
        errors = np.maximum(errors, found)
    return errors.tolist()


def sites_set_aside(cache: Path) -> dict[str, set[str]]:
    """The places that run when an input is refused, and those that run when an option is set."""

    def simulate(scene: Scene, options: dict[str, object], solver: Solver) -> None:
        with suppress(Unsupported, InputError):
            import_module(str(CARD.python)).simulate(scene, DT, 30, **options)

    origin = np.zeros((1, 3))
    held = Scene(1, origin, [[1, 0, 0]], tethers=Tethers(100, 1))
    calls: dict[str, list[tuple[Scene, dict[str, object]]]] = {
        "options": [(held, {"clamp": 0.01}), (held, {"damping": "world"})],
        "refusals": [
            (Scene(1, origin + 1e3), {}),  # starts out of range
            (Scene(1, origin + 125, origin + 90), {}),  # flies out of it
            (Scene(1, origin, tethers=Tethers(1e9, 0)), {}),  # unstable
            (held, {"clamp": -1}),
            (held, {"damping": "none"}),
        ],
    }
    runner = MutantRunner(CARD, SOURCE, [], cache)
    places: dict[str, set[str]] = {}
    for reason, own in calls.items():
        places[reason] = set()
        for scene, options in own:
            ran = baseline(partial(simulate, scene, options), runner.parent).ran
            places[reason].update(runner.sources.sites[number].place for number in ran)
    return places


def count_unreached(labels: list[Label], cache: Path) -> None:
    """A mutant that is set aside leaves the count and its total alike."""
    left = [each.item for each in labels if each.truth == "unreached"]
    total = len(labels)
    print(f"unreached: {len(left)} of {total:,}, or {len(left) / total:.1%}")
    for reason, places in in_session(partial(sites_set_aside, cache)).items():
        aside = [item for item in left if item.site in places]
        left = [item for item in left if item.site not in places]
        total -= len(aside)
        print(f"  {len(aside)} of them run only for {reason}")
    print(f"unreached apart from those: {len(left)} of {total:,}, or {len(left) / total:.1%}")
    print(f"  {dict(Counter(item.site.rpartition(':')[0] for item in left).most_common())}")


def main(seed: int, cache: Path) -> None:
    rng = np.random.default_rng(seed)
    tasks = tasks_from(rng)
    labels = label(CARD, SOURCE, cache).labels
    print(f"{len(labels):,} mutants: {dict(Counter(each.truth for each in labels))}")
    count_unreached(labels, cache)

    pool = [each for each in labels if each.truth in AUDITED]
    drawn = [pool[number] for number in rng.choice(len(pool), DRAWN, replace=False)]
    print(f"{DRAWN} drawn from {len(pool):,}: {dict(Counter(each.truth for each in drawn))}")
    errors = in_session(partial(errors_of, drawn, tasks, cache))
    print(f"{np.count_nonzero(errors)} prove faulty")
    for each, error in zip(drawn, errors, strict=True):
        if error:
            print(f"  {each.truth}, off by {error:.2g}: {each.item.file}: {each.item.text}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 1, Path(folder))
