"""A scene gives the same answer when it is run again, and when it is run in a batch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from council.contract.check import Check, decisive
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.compare import Relation
from council.seats.shared.bodies import describe, in_pieces, lively
from council.seats.shared.scales import SMOOTH, SceneScales

BATCH_STEPS = 4


def repeat(scales: SceneScales, base: Run) -> Iterator[Trial]:
    """The same call gives the same answer, with another run between, and a batch agrees with it."""
    once = replace(base, alone=True)
    again = replace(base, alone=True)
    other = Run(lively(scales, 25, 3, scales.features, 0), scales.dt, 7, alone=True)
    same = Relation("repeat", "Run a second time", once, again)
    batched = Relation("batch", "Run alone and among others", base, once)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        first, _, second, among = trajectories
        repeated = same.judge(scales.card, first, second)
        in_a_batch = batched.judge(scales.card, among, first)
        if in_a_batch.outcome == "pass":
            return repeated
        return decisive([repeated, in_a_batch])

    cause = "state that leaks between runs, uninitialised memory, or unseeded randomness"
    yield Trial("repeat", describe(base.scene), [once, other, again, base], judge, cause)


def unlike_batch(scales: SceneScales) -> Iterator[Trial]:
    """Each scene of a batch follows its own inputs, whose pieces differ in number and length."""
    if not scales.features & {"force", "tethers"}:
        return
    duration = BATCH_STEPS * scales.dt
    body = lively(scales, 29, 2, SMOOTH, 8 * duration)
    other = replace(body, force=body.force.slowed(0.6), velocity=-body.velocity)
    scenes = in_pieces(scales, body, duration / 2), other, in_pieces(scales, other, 2 * duration)
    how = "Run alone and among scenes with other inputs"
    yield from _alone_and_among(scales, scenes, how, "scenes of a batch that share an input")


def plain_batch(scales: SceneScales) -> Iterator[Trial]:
    """A batch with linear springs and nothing else may take a shortcut that richer ones miss."""
    if "springs" not in scales.features:
        return
    body = lively(scales, 31, 6, {"springs"}, 0)
    scenes = body, replace(body, mass=body.mass[::-1], velocity=-body.velocity)
    how = "Run alone and beside a scene with other masses"
    yield from _alone_and_among(scales, scenes, how, "a shortcut that only a batch takes")


def _alone_and_among(
    scales: SceneScales, scenes: Sequence[Scene], how: str, cause: str
) -> Iterator[Trial]:
    among = [Run(scene, scales.dt, BATCH_STEPS) for scene in scenes]
    for run in among:
        relation = Relation("batch", how, run, replace(run, alone=True), dispensable=True)
        trial = relation.trial(scales.card, describe(run.scene), cause)

        def judge(found: Sequence[Trajectory], trial: Trial = trial) -> Check | Trial:
            return trial.judge(found[len(among) :])

        yield replace(trial, id="repeat", runs=[*among, *trial.runs], judge=judge)
