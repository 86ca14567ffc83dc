"""Faults that can be planted in any solver by wrapping it, and the referee's decoys.

A fault takes the card and a size. Sizes are relative: to a parameter, to the operating point's
frequency, or to a node's typical swing and speed. A clamp's size is the share of the envelope that
it cuts off.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import count
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import FROZEN, Decoy, Fault
from council.contract.particles.card import Family, ParticleCard
from council.contract.particles.quantities import CONSTANTS, DAMPERS, SIGNALS, changed
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.transforms import rescaled, with_drag
from council.contract.wrapper import Wrapper
from council.domains.particles.rigging_faults import rigging_faults
from council.domains.particles.threshold_faults import threshold_faults
from council.domains.particles.wrappers import MotionArrays, turn, with_velocities, wrapper

CUTS = (0.99, 0.9, 0.75, 0.5, 0.25)
_OBLIQUE = np.array([0.6, -0.8, 0])  # a unit vector along no axis, which a planar solver has too


def faults(card: ParticleCard) -> list[Fault]:
    found = []
    for fault in (*_every(axes(card)), *rigging_faults(), *threshold_faults()):
        is_moot = fault.name in DAMPERS and not card.has_dampers
        if fault.feature in (None, *card.features) and not is_moot:
            found.append(replace(fault, make=partial(_at_the_resolved_point, fault.make)))
    return found


def _at_the_resolved_point(
    make: Callable[[ParticleCard, float], Wrapper], card: ParticleCard, size: float
) -> Wrapper:
    return make(card.resolved, size)


def _every(dimensions: int) -> Iterator[Fault]:
    def fault(family: Family, name: str, text: str, make: Any, *given: Any, **more: Any) -> Fault:
        return Fault(family, name, text, partial(make, *given), **more)

    for path, feature in CONSTANTS.items():
        yield fault("parameter", path, f"{path} too large by {{}}", _biased, path, feature=feature)
    yield fault("parameter", "force", "force too large by {}", _stronger, None, feature="force")
    yield fault("parameter", "dt", "each step too long by {}", _hasty)
    yield fault("drag", "world", "a drag of {} ω against the world", _drag)
    yield fault("drag", "fading", "velocities fade at {} ω", _fading)
    for path, feature in SIGNALS.items():
        yield fault("late-input", path, f"{path} read {{}}/ω late", _late, path, feature=feature)
    for name, make in (("speed", _speed_limit), ("velocity", _axis_limit), ("position", _walls)):
        yield fault("clamp", name, f"{name} held {{}} short of the envelope", make, sizes=CUTS)
    for part, name in enumerate(("positions", "velocities")):
        for rounding in (np.rint, np.floor):
            how = f"{name}-{rounding.__name__}"
            text = f"{name} rounded ({rounding.__name__}) to {{}} of their size"
            yield fault("coarse-numbers", how, text, _coarse, part, rounding)
    yield fault("coarse-numbers", "start", "the start rounded to {} of a swing", _coarse_start)
    yield fault("dead-zone", "sleep", "a node sleeps below {} of its usual speed", _sleep)
    yield fault("dead-zone", "creep", "velocities below {} of the usual are lost", _stiction)
    yield fault("leaked-state", "velocity", "{} of the last run's final velocity stays", _leak)
    yield fault("leaked-state", "calls", "a start off by up to {}, by the count of calls", _aging)
    for axis, name in enumerate("xyz"[:dimensions]):
        yield fault("axis-bias", f"pull-{name}", f"a stray pull of {{}} along {name}", _pull, axis)
        text = f"force along {name} too large by {{}}"
        yield fault("axis-bias", f"force-{name}", text, _stronger, axis, feature="force")
    turning_axes = (0, 2) if dimensions == 3 else (2,)
    for axis in turning_axes:
        name = "xyz"[axis]
        text = f"turned {{}} rad about {name}"
        yield fault("wrong-frame", f"motion-{name}", f"the motion {text}", _veering, axis)
        for path, feature in SIGNALS.items():
            label = f"{path}-{name}"
            yield fault("wrong-frame", label, f"{path} {text}", _askew, path, axis, feature=feature)


def _changing(path: str, change: Callable[[Any], Any]) -> Wrapper:
    return wrapper(lambda scene: changed(scene, path, change))


def _reading(change: Callable[[float, Array, Array], MotionArrays]) -> Wrapper:
    return wrapper(motion=change)


def _times(dt: float, x: Array) -> Array:
    return dt * np.arange(len(x), dtype=float)[:, None, None]


def _biased(path: str, card: ParticleCard, size: float) -> Wrapper:
    return _changing(path, lambda value: value * (1 + size))


def _stronger(axis: int | None, card: ParticleCard, size: float) -> Wrapper:
    gain = 1 + size * (np.ones(3) if axis is None else np.eye(3)[axis])
    return _changing("force", lambda force: force.mapped(lambda terms: terms * gain))


def _hasty(card: ParticleCard, size: float) -> Wrapper:
    # A longer step might leave the envelope, so the scene's own clock runs faster.
    def before(scene: Scene) -> Scene:
        return rescaled(scene, time=1 / (1 + size))

    return wrapper(before, lambda dt, x, v: (x, v / (1 + size)))


def _drag(card: ParticleCard, size: float) -> Wrapper:
    def before(scene: Scene) -> Scene:
        dragged = with_drag(scene, size * card.operating_point.frequency)
        # Without a force to take the anchor's share back out, the drag acts against the anchor.
        return dragged if "force" in card.features else replace(dragged, force=scene.force)

    if "tethers" in card.features and card.has_dampers:
        return wrapper(before)
    return _fading(card, size / 2)


def _fading(card: ParticleCard, size: float) -> Wrapper:
    rate = size * card.operating_point.frequency
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v * np.exp(-rate * _times(dt, x))))


def _late(path: str, card: ParticleCard, size: float) -> Wrapper:
    return _changing(path, lambda signal: signal.delayed(size / card.operating_point.frequency))


def _speed_limit(card: ParticleCard, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.speed

    def change(dt: float, x: Array, v: Array) -> MotionArrays:
        speeds = np.linalg.norm(v, axis=-1, keepdims=True)
        return with_velocities(dt, x, v, v * (limit / np.maximum(speeds, limit)))

    return _reading(change)


def _axis_limit(card: ParticleCard, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.speed
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v.clip(-limit, limit)))


def _walls(card: ParticleCard, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.position
    return _reading(lambda dt, x, v: (np.concatenate([x[:1], x[1:].clip(-limit, limit)]), v))


def walls_and_speed_limit(card: ParticleCard, share: float) -> tuple[Wrapper, Wrapper]:
    """Clamps at that share of the envelope."""
    return _walls(card, 1 - share), _speed_limit(card, 1 - share)


def _coarse(
    part: int, rounding: Callable[[Array], Array], card: ParticleCard, size: float
) -> Wrapper:
    quantum = size * (swing(card), speed(card))[part]

    def change(dt: float, x: Array, v: Array) -> MotionArrays:
        parts = [x, v]
        parts[part] = rounding(parts[part] / quantum) * quantum
        return parts[0], parts[1]

    return _reading(change)


def _coarse_start(card: ParticleCard, size: float) -> Wrapper:
    quantum = size * swing(card)
    # To the middle of its cell, so that a start at the origin moves too.
    middle = 0.5 * (np.arange(3) < axes(card))
    return _changing("position", lambda x: (np.floor(x / quantum) + middle) * quantum)


def _sleep(card: ParticleCard, size: float) -> Wrapper:
    slow = size * speed(card)

    def change(dt: float, x: Array, v: Array) -> MotionArrays:
        kick = np.abs(np.diff(v, axis=0, prepend=np.inf)).max(axis=-1, keepdims=True)
        calm = kick < slow * card.operating_point.frequency * dt
        asleep = calm & (np.abs(v).max(axis=-1, keepdims=True) < slow)
        last_awake = np.maximum.accumulate(np.where(asleep, 0, _times(1, x).astype(int)), axis=0)
        return np.take_along_axis(x, last_awake, axis=0), np.where(asleep, 0, v)

    return _reading(change)


def _stiction(card: ParticleCard, size: float) -> Wrapper:
    slow = size * speed(card)
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, np.where(abs(v) < slow, 0, v)))


def _leak(card: ParticleCard, size: float) -> Wrapper:
    last, most = np.zeros(3), speed(card)

    def after(dt: float, x: Array, v: Array) -> MotionArrays:
        last[:] = np.nan_to_num(v[-1, 0]).clip(-most, most)
        return x, v

    return wrapper(lambda scene: replace(scene, velocity=scene.velocity + size * last), after)


def _aging(card: ParticleCard, size: float) -> Wrapper:
    calls = count(1)

    def change(velocity: Array) -> Array:
        share = next(calls) * 0.618 % 1  # the golden ratio spreads successive calls evenly
        return velocity + size * share * speed(card) * _OBLIQUE

    return _changing("velocity", change)


def _pull(axis: int, card: ParticleCard, size: float) -> Wrapper:
    pull = size * speed(card) * card.operating_point.frequency * np.eye(3)[axis]
    if "force" not in card.features:
        return _reading(lambda dt, x, v: with_velocities(dt, x, v, v + pull * _times(dt, x)))

    def before(scene: Scene) -> Scene:
        return replace(scene, force=scene.force + Signal.polynomial(scene.mass[:, None] * pull))

    return wrapper(before)


def _veering(axis: int, card: ParticleCard, size: float) -> Wrapper:
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v @ turn(size, axis).T))


def _askew(path: str, axis: int, card: ParticleCard, size: float) -> Wrapper:
    return _changing(path, lambda signal: signal.mapped(lambda terms: terms @ turn(size, axis).T))


def decoys(card: ParticleCard) -> dict[str, Decoy]:
    """A symmetry holds as well where the force is ignored, so not every seat need see each."""
    card = card.resolved

    def deaf(scene: Scene) -> Scene:
        for path in ("tethers.anchor", "contact.indenter"):
            scene = changed(scene, path, lambda signal: signal(0.0))
        return changed(scene, "force", lambda force: 0 * force(0.0))

    def frozen(dt: float, x: Array, v: Array) -> MotionArrays:
        return x[:1].repeat(len(x), axis=0), v[:1].repeat(len(v), axis=0)

    def saturated(dt: float, x: Array, v: Array) -> MotionArrays:
        reach, most = swing(card) / 16, speed(card) / 16
        return x.clip(x[0] - reach, x[0] + reach), v.clip(v[0] - most, v[0] + most)

    fixed = 0.7 * card.operating_point.dt
    return {
        "ignores-input": Decoy(
            "ignores the force and the motion of anchors", wrapper(deaf), "late-input"
        ),
        "ignores-dt": Decoy(
            "takes the same step whatever dt is", wrapper(step=fixed), "parameter", "dt"
        ),
        FROZEN: Decoy("never leaves the start", _reading(frozen)),
        "saturated": Decoy(
            "stops a sixteenth of a swing from the start", _reading(saturated), "clamp"
        ),
    }
