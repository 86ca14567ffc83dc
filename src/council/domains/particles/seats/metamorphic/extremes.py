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
from council.seats.shared.stage import Stage, power_of_two

_ENDS = np.array([[-1.0, 0, 0], [1.0, 0, 0]])
CAUSE = "a hidden clamp on a force, a strain or a speed; a dead zone; or an overflow"


def linear_to_the_edges(stage: Stage) -> Iterator[Trial]:
    for relation in _drives(stage):
        yield relation.trial(stage.card, describe(relation.base.scene), CAUSE)


def squeezed(stage: Stage, left: float) -> Relation:
    """A spring released from the share `left` of its length."""
    pair, how = _pair(stage, stage.length), f"Released from {1 - left:.0%} compression"
    return _scaled(stage, how, pair, pair, shift=(left - 1) * stage.length / 2)


def _drives(stage: Stage) -> Iterator[Relation]:
    envelope, point = stage.card.envelope, stage.card.operating_point
    # Over one radian a kicked node travels less than its speed over ω.
    widest = min(0.9 * envelope.speed / stage.frequency, envelope.position / 4)
    if "tethers" in stage.features:
        lone = Scene(point.mass, 0 * _ENDS, tethers=Tethers(point.stiffness, stage.damping))
        swing = min(widest, 0.9 * (envelope.displacement or np.inf))
        yield _scaled(stage, f"Kicked at {swing * stage.frequency:.3g} m/s", lone, lone, kick=swing)
    if "springs" not in stage.features:
        return
    pair = _pair(stage, stage.length)
    # Not so long that a float's quantum out there swamps the motion.
    span = min(
        1.45 * envelope.position, 1000 * widest if stage.card.numbers == "float32" else np.inf
    )
    how = (
        f"With the ends of a {span:.3g} m spring parting at {2 * widest * stage.frequency:.3g} m/s"
    )
    yield _scaled(stage, how, pair, _pair(stage, span), kick=widest)
    yield squeezed(stage, 0.1)
    quantum = resolution(stage.card, stage.dt, stage.length, stage.speed)
    faint = 1000 * stage.steps_for(1) * (quantum.position + quantum.velocity / stage.frequency)
    if faint < stage.swing / 4:
        yield _scaled(stage, f"With a swing of {faint:.3g} m", pair, pair, kick=faint)


def _pair(stage: Stage, length: float) -> Scene:
    point, x = stage.card.operating_point, stage.on_position_grid(_ENDS * length / 2)
    springs = Springs([[0, 1]], point.stiffness / 2, stage.damping / 4, x[1, 0] - x[0, 0])
    return Scene(point.mass, x, springs=springs)


def _scaled(
    stage: Stage, how: str, ordinary: Scene, extreme: Scene, kick: float = 0, shift: float = 0
) -> Relation:
    """Both scenes are at rest. `kick` is a swing, and `shift` a displacement, outward in metres."""
    gain = power_of_two(stage.swing / 2 / max(abs(kick), abs(shift)))

    # An error in a spring's direction grows as its length shrinks, and so does its effect.
    magnified = gain / (1 + 2 * shift / stage.length) ** 2

    def run(scene: Scene, scale: float) -> Run:
        x, v = scene.position + scale * shift * _ENDS, scale * kick * stage.frequency * _ENDS
        return Run(replace(scene, position=x, velocity=v), stage.dt, stage.steps_for(1))

    return Relation(
        "amplitude-monotonicity",
        f"{how}, and scaled back to an ordinary drive",
        run(ordinary, gain),
        run(extreme, 1),
        lambda t: (
            ordinary.position + (t.positions - extreme.position) * gain,
            t.velocities * gain,
        ),
        gain=(magnified, magnified),
    )
