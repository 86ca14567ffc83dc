"""With gravity, pins and links: pins stay, links keep their length, and neither does any work."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import QUANTA_A_STEP, resolution
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.rigid import Study, invariant_ladder
from council.seats.shared.bodies import describe, undamped
from council.seats.shared.refinement import ASYMPTOTIC, Ladder, Refined, rounding_bounds
from council.seats.shared.rigs import link_lengths, rigged, rigs
from council.seats.shared.scales import SceneScales

FEWEST_LEVELS = 3  # that a limit and its uncertainty need
PIN_PHASE = 6  # convention: radians for which the pins are watched


def constraints(scales: SceneScales) -> Iterator[Trial]:
    for scene in rigs(scales, 67, 0):
        study = Study(_ladder(scales, scene), undamped(scene))
        yield study.energy()
        if "links" in scene.features:
            yield _lengths_kept(study)
        if "pins" in scene.features:
            yield pins_hold(scales.card, Run(scene, scales.dt, scales.steps_for(PIN_PHASE)))
    if "links" in scales.features:
        free = undamped(rigged(scales, 68, {"springs", "links"}, 0))
        yield from Study(_ladder(scales, free), free).momenta()


def _ladder(scales: SceneScales, scene: Scene) -> Ladder:
    """What links lose can cancel what a scheme gains, and two coarse levels then agree by luck."""
    ladder = invariant_ladder(scales.for_scene(scene))
    fine = tuple(dt for dt in ladder.dts if scales.frequency * dt <= ASYMPTOTIC)
    if "links" in scene.features and len(fine) >= FEWEST_LEVELS:
        return replace(ladder, dts=fine)
    return ladder


def pins_hold(card: ParticleCard, run: Run) -> Trial:
    """Nothing is added to a pinned node, so it is held to the rounding of its start."""
    scene = run.scene

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        x, v = motion
        quantum = resolution(card, run.dt, *motion.extent)
        moved = float(np.abs(x - scene.position)[:, scene.pinned].max())
        limit = QUANTA_A_STEP * quantum.position
        others = float(np.abs(x - x[0]).max())
        stays = Check.against(
            moved, limit, "m", "derived", "A pinned node moves by {}", signal=others
        )
        speed = float(np.abs(v[:, scene.pinned]).max())
        limit = QUANTA_A_STEP * quantum.velocity + limit / run.dt
        what = "A pinned node reports a speed of {}"
        rests = Check.against(speed, limit, "m/s", "derived", what, signal=np.inf)
        return decisive([stays, rests]) if rests.outcome == "fail" else stays

    cause = "gravity, a force or a correction that is applied to a pinned node too"
    return Trial("pins-hold", describe(scene), [run], judge, cause)


def _lengths_kept(study: Study) -> Trial:
    scene, ladder = study.scene, study.ladder

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x = np.array([motion.positions for motion in trajectories])
        stretch = link_lengths(scene, x) - scene.links.length
        rounding = 2 * rounding_bounds(ladder.scales.card, study.runs, trajectories)[0]  # two ends
        travel = float(np.ptp(x[-1], axis=0).max())
        return Refined(ladder, stretch, rounding, "m", travel).vanishes(
            "a link's length is off by {}"
        )

    cause = "a link that is soft, skipped, or held at another length"
    return Trial("link-lengths", describe(scene), study.runs, judge, cause)
