"""Linear scenes under the faintest and the most violent drives that the card allows.

A lone tethered node is linear, and so is a pair that swings along its own spring, whatever that
spring's length. So each answer must be a scaled copy of the answer to an ordinary drive.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.rounding import resolution
from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.compare import Relation
from council.seats.shared.bodies import describe
from council.seats.shared.scales import SceneScales, power_of_two

# Conventions for how far the drives go.
NEAR_THE_EDGE = 0.9  # of the envelope's speed or displacement
LONGEST_SPRING = 1.45  # of the envelope's position: each end swings a quarter beyond half of this
MOST_SWINGS = 1000  # in a spring's length, where a float's quantum out there could swamp the motion
FAINT_QUANTA = 1000  # a step, in the faintest swing
_ENDS = np.array([[-1.0, 0, 0], [1.0, 0, 0]])
CAUSE = "a hidden clamp on a force, a strain or a speed; a dead zone; or an overflow"


def linear_to_the_edges(scales: SceneScales) -> Iterator[Trial]:
    for relation in _drives(scales):
        yield relation.trial(scales.card, describe(relation.base.scene), CAUSE)


def squeezed(scales: SceneScales, left: float) -> Relation:
    """A spring released from the share `left` of its length."""
    pair = _pair(scales, scales.length)
    how = f"Released from {1 - left:.0%} compression"
    return _scaled(scales, how, pair, pair, shift=(left - 1) * scales.length / 2)


def swinging_pair(scales: SceneScales) -> Run:
    pair = replace(_pair(scales, scales.length), velocity=scales.speed / 2 * _ENDS)
    return Run(pair, scales.dt, scales.steps_for(1))


def _drives(scales: SceneScales) -> Iterator[Relation]:
    envelope, point = scales.card.envelope, scales.card.operating_point
    # Over one radian a kicked node travels less than its speed over ω.
    widest = min(NEAR_THE_EDGE * envelope.speed / scales.frequency, envelope.position / 4)
    if "tethers" in scales.features:
        lone = Scene(point.mass, 0 * _ENDS, tethers=Tethers(point.stiffness, scales.damping))
        swing = min(widest, NEAR_THE_EDGE * (envelope.displacement or np.inf))
        yield _scaled(
            scales, f"Kicked at {swing * scales.frequency:.3g} m/s", lone, lone, kick=swing
        )
    if "springs" not in scales.features:
        return
    pair = _pair(scales, scales.length)
    span = LONGEST_SPRING * envelope.position
    if scales.card.has_few_digits:
        span = min(span, MOST_SWINGS * widest)
    parting = 2 * widest * scales.frequency
    how = f"With the ends of a {span:.3g} m spring parting at {parting:.3g} m/s"
    yield _scaled(scales, how, pair, _pair(scales, span), kick=widest)
    yield squeezed(scales, 0.1)
    quantum = resolution(scales.card, scales.dt, scales.length, scales.speed)
    blur = quantum.position + quantum.velocity / scales.frequency
    faint = FAINT_QUANTA * scales.steps_for(1) * blur
    if faint < scales.swing / 4:
        yield _scaled(scales, f"With a swing of {faint:.3g} m", pair, pair, kick=faint)


def _pair(scales: SceneScales, length: float) -> Scene:
    point = scales.card.operating_point
    x = scales.on_position_grid(_ENDS * length / 2)
    springs = Springs([[0, 1]], point.stiffness / 2, scales.damping / 4, x[1, 0] - x[0, 0])
    return Scene(point.mass, x, springs=springs)


def _scaled(
    scales: SceneScales,
    how: str,
    ordinary: Scene,
    extreme: Scene,
    kick: float = 0,
    shift: float = 0,
) -> Relation:
    """Both scenes are at rest. `kick` is a swing, and `shift` a displacement, outward in metres."""
    gain = power_of_two(scales.swing / 2 / max(abs(kick), abs(shift)))

    # An error in a spring's direction grows as its length shrinks, and so does its effect.
    magnified = gain / (1 + 2 * shift / scales.length) ** 2

    def run(scene: Scene, scale: float) -> Run:
        x = scene.position + scale * shift * _ENDS
        v = scale * kick * scales.frequency * _ENDS
        return Run(replace(scene, position=x, velocity=v), scales.dt, scales.steps_for(1))

    return Relation(
        "amplitude-monotonicity",
        f"{how}, and scaled back to an ordinary drive",
        run(ordinary, gain),
        run(extreme, 1),
        lambda motion: (
            ordinary.position + (motion.positions - extreme.position) * gain,
            motion.velocities * gain,
        ),
        gain=(magnified, magnified),
    )
