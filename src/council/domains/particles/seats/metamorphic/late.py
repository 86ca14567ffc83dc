"""Late in a long run, a body goes on as it would from a fresh start in the same state.

Only the last steps are compared, so neither chaos nor the rounding of the whole run has a part.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.contract.transforms import rescaled, resumed
from council.domains.particles.seats.metamorphic.compare import Relation
from council.domains.particles.seats.metamorphic.timing import clock_slip
from council.seats.shared.bodies import describe, lively
from council.seats.shared.scales import SceneScales

# Every number here is a convention.
STEPS = {"short": 2**10, "standard": 2**13, "thorough": 2**17}  # that the compared steps straddle
STEPS_WITHOUT_INPUTS = 2**16  # such a solver is spared the long wait of `time_translation`
COMPARED, STRIDE = 128, 8  # steps
NODES = 3
# A run of n steps takes ω·dt = this / √n. Then no first-order scheme damps the body away, or
# blows it up.
PACE = 0.4
FREE_PHASE = 3.0  # radians, for which a body that nothing holds stays near its start
DAMPED_PHASE = 4.0  # radians: the dampers take from the whole run what they usually do from these
HIDDEN_STATE_SLACK = 4  # times ω·dt of the motion: a first-order error, which a restart may leave
CAUSE = "a dependence on the count of steps or on the clock, which sets in late"


def restarted_late(scales: SceneScales) -> Trial:
    card, dt = scales.card, scales.dt
    steps = STEPS[scales.effort]
    if scales.full and not scales.features & {"force", "tethers"}:
        steps = max(steps, STEPS_WITHOUT_INPUTS)
    wait = steps - 4 * STRIDE
    phase = PACE * math.sqrt(steps) if scales.features & {"springs", "tethers"} else FREE_PHASE
    phase = min(phase, scales.frequency * dt * steps)
    slower = scales.frequency * dt * steps / phase
    size = 1 / 2
    if card.envelope.displacement:  # a driven body swings the wider, the less it is damped
        size *= min(DAMPED_PHASE / phase, 1)
    scene = rescaled(_lasting(scales, phase), length=size, time=slower)
    whole = Run(scene, dt, wait + COMPARED, STRIDE)

    slip = clock_slip(scales, wait) / slower
    if card.hidden_state:
        slip += HIDDEN_STATE_SLACK * phase / steps * scales.swing

    def go_on(trajectories: Sequence[Trajectory]) -> Trial:
        x, v = trajectories[0]
        row = wait // STRIDE
        fresh = Run(resumed(scene, wait * dt, x[row], v[row]), dt, COMPARED, STRIDE)
        relation = Relation(
            "late-restart",
            f"Restarted after {wait:,} steps",
            fresh,
            whole,
            lambda motion: (motion.positions[row:], motion.velocities[row:]),
            slack=(slip, slip * scales.frequency / slower),
            origin="convention" if card.hidden_state else "derived",
            padded=True,
            idle=wait,
            dispensable=True,
        )
        return relation.trial(card, name, CAUSE)

    name = f"{describe(scene)}, for {whole.steps:,} steps"
    return Trial("restart", name, [whole], go_on, CAUSE)


def _lasting(scales: SceneScales, phase: float) -> Scene:
    """A body that keeps moving for `phase` radians, and does not go far."""
    body = lively(scales, 43, NODES, scales.features, phase / scales.frequency)
    lighter = min(DAMPED_PHASE / phase, 1)
    weaker = 1 if "tethers" in scales.features else min(FREE_PHASE / phase, 1) ** 2
    weight = scales.vectors(np.random.default_rng(43), 1, scales.speed * scales.frequency / 4)[0]
    return replace(
        body,
        velocity=body.velocity - body.mass @ body.velocity / body.mass.sum(),
        springs=replace(body.springs, damping=lighter * body.springs.damping),
        tethers=replace(body.tethers, damping=lighter * body.tethers.damping),
        force=body.force.mapped(lambda terms: weaker * terms),
        gravity=weaker * weight * ("gravity" in scales.features),
    )
