"""Audit the labeller: do the mutants that it leaves out of the catch rate prove faulty elsewhere?

It labels `tissue`'s source mutants, draws 300 of those that it does not call faulty, and runs them
on scenes that share no code with its probes or with the seats. These scenes were written after the
probes. If a probe is ever fitted to them, they audit nothing: write new ones.
Run: python scripts/benchmarks/excluded.py [seed].
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
from scipy.spatial import ConvexHull

from council import Contact, Rings, Scene, Signal, Springs, Tethers, Unsupported
from council.contract.controls import Comparison, solve_together
from council.contract.seat import Run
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
DT = 1 / 300
Random = np.random.Generator
Runs = tuple[Run, ...]


def springs_on(rng: Random, x: np.ndarray, pairs: np.ndarray, stiffness: float) -> Springs:
    lengths = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1)
    k = stiffness * rng.uniform(0.3, 1.7, len(pairs))
    return Springs(pairs, k, 0.02 * k, lengths * rng.uniform(0.95, 1.02, len(pairs)), 5 * k)


def shell(rng: Random, nodes: int) -> Runs:
    """A sphere of triangles that keep their areas, which spins and is towed by a few nodes."""
    x = rng.normal(size=(nodes, 3))
    x *= 0.15 * nodes**0.5 / np.linalg.norm(x, axis=1, keepdims=True)
    faces = ConvexHull(x).simplices
    pairs = np.unique(np.sort(np.concatenate([faces[:, :2], faces[:, 1:], faces[:, ::2]])), axis=0)
    kept = faces[:: 1 + nodes // 50]
    sides = x[kept[:, 1:]] - x[kept[:, :1]]
    areas = np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2
    towed = rng.random(nodes) < 0.1
    scene = Scene(
        rng.uniform(0.4, 4, nodes),
        x,
        np.cross([0.1, 0.3, -0.2], x),
        springs_on(rng, x, pairs, 60),
        Tethers(150.0 * towed, 2.0 * towed, Signal.polynomial(x, [[0.5, 0, 0]], [[0, 2, 0]])),
        rings=Rings(kept, 40, 1.1 * areas),
    )
    return (Run(scene, DT, 49, 7),)


def rope(rng: Random, nodes: int) -> Runs:
    """A coil of like beads, 8 mm apart and at rest, which two paddles sweep through."""
    turn = np.arange(nodes) * 0.2
    x = np.column_stack([0.04 * np.cos(turn), 0.04 * np.sin(turn), 0.0015 * turn])
    pairs = np.concatenate([np.arange(nodes - n)[:, None] + [0, n] for n in (1, 2, 3)])
    lengths = np.linalg.norm(x[pairs[:, 0]] - x[pairs[:, 1]], axis=1).round(9)
    start = np.array([[0.07, 0, 0.01], [0, -0.08, 0.02]]) + rng.normal(0, 0.002, (2, 3))
    paddles = Signal.polynomial(start, [[-0.2, 0, 0], [0, 0.25, 0]])
    scene = Scene(
        0.02,
        x,
        springs=Springs(pairs, 30, 0.03, lengths),
        tethers=Tethers(2, 0.05, x),
        contact=Contact(25, 0.0038, [0.015, 0.02], paddles),
    )
    return (Run(scene, DT, 75, 25),)


def hail(rng: Random, nodes: int) -> Runs:
    """Small spheres fall on a bed of large tethered ones, far from the origin."""
    side = round((nodes / 2) ** 0.5)
    bed = 1.1 * np.column_stack([*np.divmod(np.arange(side**2), side), np.zeros(side**2)])
    falling = rng.uniform([0, 0, 1], [1.1 * side, 1.1 * side, 4], (nodes - side**2, 3))
    x = np.vstack([bed, falling]) + np.array([-70, 30, -55])
    is_bed = np.arange(nodes) < side**2
    mass = np.where(is_bed, 6, rng.uniform(0.5, 2, nodes))
    scene = Scene(
        mass,
        x,
        np.outer(~is_bed, [1, -0.5, -7]),
        tethers=Tethers(300.0 * is_bed, 10.0 * is_bed, x),
        force=np.outer(mass * ~is_bed, [0, 0, -9.81]),
        contact=Contact(200, np.where(is_bed, 0.52, rng.uniform(0.05, 0.3, nodes))),
    )
    return (Run(scene, DT, 100, 20),)


def swaying(rng: Random, ratio: float) -> Runs:
    """A tethered tetrahedron that is pushed for a second, and then left for 24,000 steps."""
    x = 0.5 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
    pairs = np.column_stack(np.triu_indices(4, 1))
    push = np.zeros((2, 1, 4, 3))
    push[0] = rng.normal(0, 0.1, (4, 3))
    scene = Scene(
        rng.uniform(0.5, 2, 4),
        x,
        springs=Springs(pairs, 45, 5 * ratio, 2**0.5),
        tethers=Tethers(rng.uniform(40, 160, 4), 20 * ratio, x),
        force=Signal([0, 1], push),
    )
    return (Run(scene, DT, 24_000, 250),)


def wheels(rng: Random, count: int) -> Runs:
    """A batch of wheels of every size, on hubs that follow paths with unlike pieces."""
    rim = np.arange(1, 10)
    spokes = np.column_stack([0 * rim, rim])
    pairs = np.vstack([spokes, np.column_stack([rim, np.roll(rim, 1)])])
    angles = 2 * np.pi * rim / len(rim)
    wheel = np.vstack([[0, 0, 0], np.column_stack([np.cos(angles), 0 * rim, np.sin(angles)])])
    runs = []
    for size in np.geomspace(0.02, 5, count):
        x = size * (wheel + rng.normal(0, 0.02, wheel.shape))

        def path(t: np.ndarray, x: np.ndarray = x) -> np.ndarray:
            return x * (1 + 0.1 * np.sin(7 * t))[:, None, None]

        anchor = Signal.fit(path, 0.3, rng.integers(1, 7), degree=rng.integers(1, 5))
        scene = Scene(
            np.append(30, rng.uniform(0.2, 1, len(rim))),
            x,
            size * rng.normal(0, 0.4, x.shape),
            springs_on(rng, x, pairs, 70),
            Tethers(np.append(900, rng.choice([0, 20], len(rim))), 1, anchor),
            rings=Rings([rim], 5 / size**2, 3 * size**2),
            contact=Contact(rng.choice([0, 80]), 0.36 * size),
        )
        runs.append(Run(scene, DT, 66, 11))
    return tuple(runs)


def scenes(rng: Random) -> Iterator[Runs]:
    yield wheels(rng, 29)
    yield from (shell(rng, nodes) for nodes in (130, 4_000))
    yield from (rope(rng, nodes) for nodes in (90, 2_000))
    yield from (hail(rng, nodes) for nodes in (110, 450, 1_600))
    yield from (swaying(rng, ratio) for ratio in (0, 0.002, 0.02))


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
