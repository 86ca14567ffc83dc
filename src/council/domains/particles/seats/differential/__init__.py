"""Seat 7: the solver and a foreign engine must converge to the same motion.

Raw runs of two correct schemes differ by their truncation errors, so only limits are compared.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from council.contract.check import Check, decisive
from council.contract.particles.card import Feature, ParticleCard
from council.contract.particles.scene import Scene, Springs
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Channels, Effort, Run, Seat, Trial
from council.contract.transforms import rescaled, with_drag
from council.domains.particles.seats.differential.plane import on_the_plane
from council.seats.shared.bodies import crowd, describe, lively, pressed
from council.seats.shared.floor import Floor
from council.seats.shared.interpolant import with_fitting_causes
from council.seats.shared.refinement import Ladder, Refined, rounding_bounds
from council.seats.shared.richardson import extrapolate
from council.seats.shared.rigs import rigged, rigs
from council.seats.shared.scales import SMOOTH, SceneScales, power_of_two


class ForeignEngine(NamedTuple):
    """A foreign engine. It is refined too, for its limit and for a measure of its own error."""

    name: str  # of its bundled card
    title: str
    strides: tuple[int, ...]  # steps in a recorded interval, at each level


SCIPY = ForeignEngine("scipy", "SciPy's DOP853", (2, 4))
MUJOCO = ForeignEngine("mujoco-rk4", "MuJoCo", (8, 16, 32, 64))
_ENGINE_ORDER = 4  # that of RK4, and no more than that of DOP853
# What MuJoCo models itself.
_NATIVE: frozenset[Feature] = frozenset({"springs", "tethers", "force"})
_NATIVE_RIGGING: frozenset[Feature] = frozenset({"gravity", "pins"})
_CROWD = {"short": 35, "standard": 70, "thorough": 300}  # nodes
_REFERENCE_ROUNDING = 2.0**-52 * 2**12  # relative: a double's quantum, over a reference run's steps


def plan(card: ParticleCard, effort: Effort) -> Iterator[Trial]:
    scales = SceneScales(card.resolved, effort)
    return with_fitting_causes(scales, _all_trials(card, scales))


def _all_trials(card: ParticleCard, scales: SceneScales) -> Iterator[Trial]:
    ladder = Ladder.of(scales)
    halved = ladder.halved_if_short()

    def body(nodes: int, terms: frozenset[Feature]) -> Scene:
        return lively(scales, 70, nodes, terms, ladder.duration)

    if scales.features & _NATIVE:
        yield _compare("mujoco", MUJOCO, halved, body(4, _NATIVE))
    else:
        yield Trial.not_applicable("mujoco", "MuJoCo has none of the declared terms.")
    for nodes in (3, 6) if scales.full else (6,):
        yield _compare("scipy", SCIPY, halved, body(nodes, SMOOTH))
    trial = _compare("scipy", SCIPY, Ladder.of(scales, rows=4), _awkward(body(6, SMOOTH)))
    yield replace(trial, scene=f"{trial.scene}: zero constants, a doubled spring, a heavy node")
    brief = Ladder.of(scales, rows=2, finest=0.01)
    nodes = _CROWD[scales.effort]
    yield _compare("scipy", SCIPY, brief, crowd(scales, 71, nodes, SMOOTH, ladder.duration))
    if "springs" in scales.features:
        yield _compare("scipy", SCIPY, brief, _with_hub(body(14, SMOOTH)))
    if "springs" in scales.features and card.has_dampers:
        trial = _compare(
            "scipy", SCIPY, Ladder.of(scales, rows=2), _with_a_damper_alone(body(3, SMOOTH))
        )
        cause = "a spring that is dropped, damper and all, where its stiffness is zero"
        yield replace(trial, scene="a spring of zero stiffness: a damper alone", cause=cause)
    if scales.features & _NATIVE_RIGGING:
        held = rigged(scales, 70, _NATIVE | _NATIVE_RIGGING, ladder.duration)
        yield _compare("mujoco", MUJOCO, ladder, held)
    for scene in rigs(scales, 74, ladder.duration):
        id = "scipy-links" if "links" in scene.features else "scipy"
        yield _compare(id, SCIPY, replace(ladder, scales=scales.for_scene(scene)), scene)
    if "plane" in scales.features:
        yield from on_the_plane(Floor(card, scales.effort))
    if "contact" not in scales.features:
        yield Trial.not_applicable("scipy-contact", "The card does not declare contact.")
        return
    yield _compare("scipy-contact", SCIPY, ladder, pressed(body(3, scales.features - SMOOTH)))
    touching = body(4, scales.features)
    yield _compare("scipy-contact", SCIPY, ladder, touching, smooth=False)
    if scales.full:
        many = crowd(scales, 71, nodes, scales.features, ladder.duration)
        yield _compare("scipy-contact", SCIPY, brief, many, smooth=False)


def _awkward(scene: Scene) -> Scene:
    """The cases that shortcuts get wrong: zeros among the constants, and a spring listed twice."""
    tethers, springs = scene.tethers, scene.springs
    tethers = replace(
        tethers,
        stiffness=tethers.stiffness * [0, 0, 1, 1, 1, 1],
        damping=tethers.damping * [0, 1, 0, 1, 1, 1],
    )
    if len(springs.pairs):
        rows = [*range(len(springs.pairs) - 4), 0]
        stiffness = springs.stiffness[rows]
        damping = springs.damping[rows]
        rest, cubic = springs.rest_length[rows], springs.cubic[rows]
        damping[3] = 0  # a spring alone
        rest[4] = cubic[4] = 0  # a soft spring of no length
        stiffness[4] /= 8
        springs = Springs(springs.pairs[rows], stiffness, damping, rest, cubic)
    one_heavy = scene.mass * [1, 1, 1, 16, 1, 1]
    return replace(scene, mass=one_heavy, tethers=tethers, springs=springs)


def _with_a_damper_alone(scene: Scene) -> Scene:
    """Many engines cannot express it, so it has a scene of its own, which a card can waive."""
    springs = scene.springs
    kept = np.arange(len(springs.pairs)) != 1
    damping = np.where(kept, 1, 4) * springs.damping  # so strong that singles show its absence
    alone = replace(
        springs, stiffness=springs.stiffness * kept, damping=damping, cubic=springs.cubic * kept
    )
    return replace(scene, springs=alone)


def _with_hub(scene: Scene) -> Scene:
    """A soft spoke from one node to each of the others: more neighbours than any mesh has."""
    springs = scene.springs
    rim = np.arange(1, len(scene.mass))
    lengths = np.linalg.norm(scene.position[rim] - scene.position[0], axis=1)
    springs = Springs(
        np.vstack([springs.pairs, np.column_stack([0 * rim, rim])]),
        np.append(springs.stiffness, springs.stiffness[rim] / 8),
        np.append(springs.damping, springs.damping[rim] / 8),
        np.append(springs.rest_length, lengths),
        np.append(springs.cubic, 0 * lengths),
    )
    return replace(scene, springs=springs)


def _compare(
    id: str, engine: ForeignEngine, ladder: Ladder, scene: Scene, smooth: bool = True
) -> Trial:
    scales = ladder.scales
    card = scales.card
    own = ladder.runs(scene)
    # An engine has absolute thresholds of its own, so it gets the scene in units near one.
    length = power_of_two(scales.length)
    mass = power_of_two(card.operating_point.mass)
    time = power_of_two(16 / scales.frequency)
    model = rescaled(with_drag(scene, card.drag), 1 / length, 1 / mass, 1 / time)
    interval = ladder.interval / time
    units = (length, length / time)
    foreign = [
        Run(model, interval / stride, ladder.rows * stride, stride, engine=engine.name)
        for stride in engine.strides
    ]

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        theirs = trajectories[: len(foreign)]
        ours = trajectories[len(foreign) :]
        bounds = rounding_bounds(card, own, ours)
        checks = []
        for part, (name, unit) in enumerate((("positions", "m"), ("velocities", "m/s"))):
            runs = units[part] * np.array([trajectory[part] for trajectory in theirs])
            reference = extrapolate(runs, np.zeros(len(runs)), _ENGINE_ORDER)
            allowance = reference.uncertainty + _REFERENCE_ROUNDING * np.abs(runs).max()
            errors = np.array([trajectory[part] for trajectory in ours]) - reference.value
            motion = float(np.ptp(reference.value, axis=0).max())
            study = Refined(ladder, errors, bounds[part], unit, motion, smooth)
            check = study.limit_is_zero(f"{name} differ from {engine.title} by {{}}", allowance)
            if check.outcome == "fail":
                check = check.showing(study.figure(f"difference in {name}"))
            checks.append(check)
        # Velocities that are measured, but too coarse to tell, leave it to the positions.
        of_positions, of_velocities = checks
        if of_velocities.outcome == "inconclusive" and of_velocities.measured is not None:
            return of_positions
        return decisive(checks)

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
