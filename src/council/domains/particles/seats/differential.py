"""Seat 7: the solver and a foreign engine must converge to the same motion.

Raw runs of two correct schemes differ by their truncation errors, so only limits are compared.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check, decisive
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.scene import Scene, Springs
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Channels, Effort, Run, Seat, Trial
from council.contract.transforms import rescaled, with_drag
from council.seats.shared.bodies import crowd, describe, lively, pressed
from council.seats.shared.refinement import Ladder, Refined, extrapolate, floors
from council.seats.shared.stage import SMOOTH, Stage, power_of_two

ENGINES = {"scipy": "SciPy's DOP853", "mujoco-rk4": "MuJoCo"}
_NATIVE: frozenset[Feature] = frozenset(
    {"springs", "tethers", "force"}
)  # what MuJoCo models itself
_CROWD = {"short": 35, "standard": 70, "thorough": 300}  # nodes
_REFERENCE_ROUNDING = 2.0**-52 * 2**12  # relative: a double's quantum, over a reference run's steps


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    stage = Stage(card, effort)
    ladder = Ladder.of(stage)

    def body(nodes: int, terms: frozenset[Feature]) -> Scene:
        return lively(stage, 70, nodes, terms, ladder.duration)

    if stage.features & _NATIVE:
        yield _compare("mujoco", "mujoco-rk4", ladder, body(4, _NATIVE))
    else:
        yield Trial.not_applicable("mujoco", "MuJoCo has none of the declared terms.")
    for nodes in (3, 6) if stage.full else (6,):
        yield _compare("scipy", "scipy", ladder, body(nodes, SMOOTH))
    yield _compare("scipy", "scipy", Ladder.of(stage, rows=4), _awkward(body(6, SMOOTH)))
    brief, nodes = Ladder.of(stage, rows=2, finest=0.01), _CROWD[effort]
    yield _compare("scipy", "scipy", brief, crowd(stage, 71, nodes, SMOOTH, ladder.duration))
    if "springs" in stage.features:
        yield _compare("scipy", "scipy", brief, _with_hub(body(14, SMOOTH)))
    if "contact" not in stage.features:
        yield Trial.not_applicable("scipy-contact", "The card does not declare contact.")
        return
    yield _compare("scipy-contact", "scipy", ladder, pressed(body(3, stage.features - SMOOTH)))
    touching = body(4, stage.features)
    yield _compare("scipy-contact", "scipy", ladder, touching, smooth=False)
    if stage.full:
        many = crowd(stage, 71, nodes, stage.features, ladder.duration)
        yield _compare("scipy-contact", "scipy", brief, many, smooth=False)


def _awkward(scene: Scene) -> Scene:
    """The cases that shortcuts get wrong: zeros among the constants, and a spring listed twice."""
    t, s, heavy = scene.tethers, scene.springs, np.array([1, 1, 1, 16, 1, 1])
    tethers = replace(
        t, stiffness=t.stiffness * [0, 0, 1, 1, 1, 1], damping=t.damping * [0, 1, 0, 1, 1, 1]
    )
    if len(s.pairs):
        rows = [*range(len(s.pairs) - 4), 0]
        k, c, rest, cubic = (a[rows] for a in (s.stiffness, s.damping, s.rest_length, s.cubic))
        k[2] = c[3] = cubic[2] = cubic[4] = rest[4] = 0
        k[4] /= 8
        s = Springs(s.pairs[rows], k, c, rest, cubic)
    return replace(scene, mass=scene.mass * heavy, tethers=tethers, springs=s)


def _with_hub(scene: Scene) -> Scene:
    """A soft spoke from one node to each of the others: more neighbours than any mesh has."""
    s, rim = scene.springs, np.arange(1, len(scene.mass))
    lengths = np.linalg.norm(scene.position[rim] - scene.position[0], axis=1)
    springs = Springs(
        np.vstack([s.pairs, np.column_stack([0 * rim, rim])]),
        np.append(s.stiffness, s.stiffness[rim] / 8),
        np.append(s.damping, s.damping[rim] / 8),
        np.append(s.rest_length, lengths),
        np.append(s.cubic, 0 * lengths),
    )
    return replace(scene, springs=springs)


def _compare(id: str, engine: str, ladder: Ladder, scene: Scene, smooth: bool = True) -> Trial:
    card, own = ladder.stage.card, ladder.runs(scene)
    # An engine has absolute thresholds of its own, so it gets the scene in units near one.
    stage = ladder.stage
    length, mass = power_of_two(stage.length), power_of_two(card.operating_point.mass)
    time = power_of_two(16 / stage.frequency)
    model = rescaled(with_drag(scene, card.drag), 1 / length, 1 / mass, 1 / time)
    interval, units = ladder.interval / time, (length, length / time)
    # The engine is refined too: MuJoCo's RK4 for its limit, DOP853 for a measure of its own error.
    strides = (2, 4) if engine == "scipy" else (8, 16, 32, 64)
    foreign = [Run(model, interval / n, ladder.rows * n, n, engine=engine) for n in strides]

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        theirs, ours = trajectories[: len(foreign)], trajectories[len(foreign) :]
        bounds, checks = floors(card, own, ours), []
        for part, (name, unit) in enumerate((("positions", "m"), ("velocities", "m/s"))):
            runs = units[part] * np.array([t[part] for t in theirs])
            reference = extrapolate(runs, np.zeros(len(runs)), 4)
            allowance = reference.uncertainty + _REFERENCE_ROUNDING * np.abs(runs).max()
            errors = np.array([t[part] for t in ours]) - reference.value
            motion = float(np.ptp(reference.value, axis=0).max())
            study = Refined(ladder, errors, bounds[part], unit, motion, smooth)
            check = study.limit_is_zero(f"{name} differ from {ENGINES[engine]} by {{}}", allowance)
            if check.outcome == "fail":
                check = check.showing(study.figure(f"difference in {name}"))
            checks.append(check)
        # Velocities that are measured, but too coarse to tell, leave it to the positions.
        coarse = checks[1].outcome == "inconclusive" and checks[1].measured is not None
        return checks[0] if coarse else decisive(checks)

    cause = "a force term that differs from the model's, or one that is not declared"
    return Trial(id, describe(scene), [*foreign, *own], judge, cause)


SEAT = Seat(
    name="differential",
    question="Does it converge to the same motion as foreign engines?",
    blind_spot="A mistake that both engines share.",
    plan=plan,
    families=("parameter", "drag", "axis-bias", "wrong-frame"),
    channels=Channels(
        lineage=("scipy", "mujoco", "numpy-model"),
        tuning=("public fault reports", "textbook schemes", "tissue mutants"),
        substrate=("float64",),
        author=("council (model-written)",),
        fixtures=("crooked loops",),
    ),
)
