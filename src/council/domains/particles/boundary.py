"""Faults that can be planted in any solver by wrapping it, and the referee's decoys.

A fault takes the card and a size. Sizes are relative: to a parameter, to the operating point's
frequency, or to a node's typical swing and speed. A clamp's size is the share of the envelope that
it cuts off.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from council.contract.card import Card, Feature
from council.contract.particles.quantities import CONSTANTS, SIGNALS, changed
from council.contract.particles.scales import axes, speed, swing
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Array, Signal
from council.contract.seat import Family
from council.contract.transforms import rescaled, with_drag
from council.mutation.scales import LADDER, turn
from council.mutation.wrapper import Wrapper, with_velocities

CUTS = (0.99, 0.9, 0.75, 0.5, 0.25)
Motion = tuple[Array, Array]


@dataclass(frozen=True)
class Fault:
    family: Family
    name: str
    text: str  # with {} for the size
    make: Callable[[Card, float], Wrapper]
    sizes: tuple[float, ...] = LADDER
    feature: Feature | None = None  # that it needs


def faults(card: Card) -> list[Fault]:
    return [fault for fault in _every(axes(card)) if fault.feature in (None, *card.features)]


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
    for axis in (0, 2) if dimensions == 3 else (2,):
        name, text = "xyz"[axis], f"turned {{}} rad about {'xyz'[axis]}"
        yield fault("wrong-frame", f"motion-{name}", f"the motion {text}", _veering, axis)
        for path, feature in SIGNALS.items():
            label = f"{path}-{name}"
            yield fault("wrong-frame", label, f"{path} {text}", _askew, path, axis, feature=feature)


def _changing(path: str, change: Callable[[Any], Any]) -> Wrapper:
    return Wrapper(lambda scene, dt: changed(scene, path, change))


def _reading(change: Callable[[float, Array, Array], Motion]) -> Wrapper:
    return Wrapper(after=lambda scene, dt, x, v: change(dt, x, v))


def _times(dt: float, x: Array) -> Array:
    return dt * np.arange(len(x), dtype=float)[:, None, None]


def _biased(path: str, card: Card, size: float) -> Wrapper:
    return _changing(path, lambda value: value * (1 + size))


def _stronger(axis: int | None, card: Card, size: float) -> Wrapper:
    gain = 1 + size * (np.ones(3) if axis is None else np.eye(3)[axis])
    return _changing("force", lambda force: force.mapped(lambda terms: terms * gain))


def _hasty(card: Card, size: float) -> Wrapper:
    # A longer step might leave the envelope, so the scene's own clock runs faster.
    def before(scene: Scene, dt: float) -> Scene:
        return rescaled(scene, time=1 / (1 + size))

    return Wrapper(before, lambda scene, dt, x, v: (x, v / (1 + size)))


def _drag(card: Card, size: float) -> Wrapper:
    def before(scene: Scene, dt: float) -> Scene:
        dragged = with_drag(scene, size * card.operating_point.frequency)
        # Without a force to take the anchor's share back out, the drag acts against the anchor.
        return dragged if "force" in card.features else replace(dragged, force=scene.force)

    return Wrapper(before) if "tethers" in card.features else _fading(card, size / 2)


def _fading(card: Card, size: float) -> Wrapper:
    rate = size * card.operating_point.frequency
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v * np.exp(-rate * _times(dt, x))))


def _late(path: str, card: Card, size: float) -> Wrapper:
    return _changing(path, lambda signal: signal.delayed(size / card.operating_point.frequency))


def _speed_limit(card: Card, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.speed

    def change(dt: float, x: Array, v: Array) -> Motion:
        speeds = np.linalg.norm(v, axis=-1, keepdims=True)
        return with_velocities(dt, x, v, v * (limit / np.maximum(speeds, limit)))

    return _reading(change)


def _axis_limit(card: Card, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.speed
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v.clip(-limit, limit)))


def _walls(card: Card, size: float) -> Wrapper:
    limit = (1 - size) * card.envelope.position
    return _reading(lambda dt, x, v: (np.concatenate([x[:1], x[1:].clip(-limit, limit)]), v))


def walls_and_speed_limit(card: Card, share: float) -> tuple[Wrapper, Wrapper]:
    """Clamps at that share of the envelope."""
    return _walls(card, 1 - share), _speed_limit(card, 1 - share)


def _coarse(part: int, rounding: Callable[[Array], Array], card: Card, size: float) -> Wrapper:
    quantum = size * (swing(card), speed(card))[part]

    def change(dt: float, x: Array, v: Array) -> Motion:
        rounded = rounding((x, v)[part] / quantum) * quantum
        return (x, rounded) if part else (rounded, v)

    return _reading(change)


def _coarse_start(card: Card, size: float) -> Wrapper:
    quantum = size * swing(card)
    return _changing("position", lambda x: np.trunc(x / quantum) * quantum)


def _sleep(card: Card, size: float) -> Wrapper:
    slow = size * speed(card)

    def change(dt: float, x: Array, v: Array) -> Motion:
        kick = np.abs(np.diff(v, axis=0, prepend=np.inf)).max(axis=-1, keepdims=True)
        calm = kick < slow * card.operating_point.frequency * dt
        asleep = calm & (np.abs(v).max(axis=-1, keepdims=True) < slow)
        last_awake = np.maximum.accumulate(np.where(asleep, 0, _times(1, x).astype(int)), axis=0)
        return np.take_along_axis(x, last_awake, axis=0), np.where(asleep, 0, v)

    return _reading(change)


def _stiction(card: Card, size: float) -> Wrapper:
    slow = size * speed(card)
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, np.where(abs(v) < slow, 0, v)))


def _leak(card: Card, size: float) -> Wrapper:
    last, most = np.zeros(3), speed(card)

    def after(scene: Scene, dt: float, x: Array, v: Array) -> Motion:
        last[:] = np.nan_to_num(v[-1, 0]).clip(-most, most)
        return x, v

    return Wrapper(lambda scene, dt: replace(scene, velocity=scene.velocity + size * last), after)


def _aging(card: Card, size: float) -> Wrapper:
    calls = np.zeros(())

    def change(velocity: Array) -> Array:
        calls[...] += 1
        return velocity * (1 - size * (calls * 0.618 % 1))

    return _changing("velocity", change)


def _pull(axis: int, card: Card, size: float) -> Wrapper:
    pull = size * speed(card) * card.operating_point.frequency * np.eye(3)[axis]
    if "force" not in card.features:
        return _reading(lambda dt, x, v: with_velocities(dt, x, v, v + pull * _times(dt, x)))

    def before(scene: Scene, dt: float) -> Scene:
        return replace(scene, force=scene.force + Signal.polynomial(scene.mass[:, None] * pull))

    return Wrapper(before)


def _veering(axis: int, card: Card, size: float) -> Wrapper:
    return _reading(lambda dt, x, v: with_velocities(dt, x, v, v @ turn(size, axis).T))


def _askew(path: str, axis: int, card: Card, size: float) -> Wrapper:
    return _changing(path, lambda signal: signal.mapped(lambda terms: terms @ turn(size, axis).T))


def decoys(card: Card) -> dict[str, tuple[str, Wrapper]]:
    """Handles of the right shape with the content taken out."""

    def deaf(scene: Scene, dt: float) -> Scene:
        for path in SIGNALS:
            scene = changed(scene, path, lambda signal: signal(0.0) * (path != "force"))  # noqa: B023
        return scene

    def frozen(dt: float, x: Array, v: Array) -> Motion:
        return x[:1].repeat(len(x), axis=0), v[:1].repeat(len(v), axis=0)

    def saturated(dt: float, x: Array, v: Array) -> Motion:
        reach, most = swing(card) / 16, speed(card) / 16
        return x.clip(x[0] - reach, x[0] + reach), v.clip(v[0] - most, v[0] + most)

    fixed = 0.7 * card.operating_point.dt
    return {
        "ignores-input": ("ignores the force and the motion of anchors", Wrapper(deaf)),
        "ignores-dt": ("takes the same step whatever dt is", Wrapper(step=lambda dt: fixed)),
        "frozen": ("never leaves the start", _reading(frozen)),
        "saturated": ("stops a sixteenth of a swing from the start", _reading(saturated)),
    }
