"""What the card's own step costs: in a swing's energy and period, in stiffness and in stability."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from council.contract.particles.scene import Links, Scene, Springs
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run
from council.seats.shared.own_step import ACROSS, ALONG, Mount, OwnStep

# Every number here is a convention.
MOST_STEPS = 2048  # of one run
CHAIN = 4  # springs: enough for an unfinished iteration to show
FEWEST_SAG_STEPS = 128
SAG_PERIODS = 4  # of one spring, which is about two of the chain
SAG_LOAD = 1 / 64  # a·dt², in lengths
TURN = 1 / 4  # the most radians a step at which a link spins
STABILITY_STEPS = 96
GROWTH = 1.5  # of the swing, from one half of such a run to the next, that counts as unstable
BLOWN_UP = 16  # times the swing at the start
SMALLEST_SHOWN = 1e-4  # a share under this is of no interest
_HUGE = 1e100  # keeps the products of a blown-up state finite

Kind = Literal["energy", "period", "stiffness"]  # as in the card's `step_limits`


class Cost(NamedTuple):
    kind: Kind
    share: float | None  # signed; None where the run cannot show it
    blur: float  # the share that rounding explains
    phrase: str


@dataclass(frozen=True)
class Gauge:
    """A run, and the costs that are read from its motion."""

    name: str
    kinds: tuple[Kind, ...]
    run: Run
    read: Callable[[Trajectory], list[Cost]]


def gauges(own: OwnStep) -> Iterator[Gauge]:
    for mount in own.mounts[:1]:
        yield _swing(own, mount)
        yield from _sag(own, mount)
    if "links" in own.card.features:
        yield _spin(own)


def _percent(share: float) -> str:
    size = 100 * abs(share)
    if size >= 1e4:
        return "over 10,000%"
    if 99 < size < 100:
        return "over 99%"
    return f"{float(f'{size:.2g}'):g}%"


def _cost(kind: Kind, share: float, blur: float, under: str, over: str, nil: str) -> Cost:
    """Each phrase has {} for the size: of a share under zero, over it, and too small to matter."""
    if abs(share) < SMALLEST_SHOWN:
        return Cost(kind, share, blur, nil.format(f"within {_percent(SMALLEST_SHOWN)}"))
    phrase = under if share < 0 else over
    if abs(share) < blur:
        phrase += " (rounding could do that)"
    return Cost(kind, share, blur, phrase.format(_percent(share)))


def _energy(subject: str, cycle: str, kept: float, blur: float) -> Cost:
    return _cost(
        "energy",
        kept - 1,
        blur,
        f"{subject} loses {{}} of its energy in {cycle}",
        f"{subject} gains {{}} of its energy in {cycle}",
        f"{subject} keeps its energy to {{}} in {cycle}",
    )


def _swing(own: OwnStep, mount: Mount) -> Gauge:
    """A displaced and a kicked oscillator give the two columns of the map that steps make.

    Its determinant is the share of the energy that is kept, and its angle the phase that is gained.
    The map is taken over the second quarter period, so that a scheme's start plays no part.
    """
    omega, dt, drag = own.point.frequency, own.dt, own.card.drag
    rate = min(omega, 1 / dt)
    size = own.stretch
    pair = own.oscillators(mount, [size, 0], [0, size * rate], 0.0)
    steps = min(max(1, round(math.pi / 2 / (omega * dt))), MOST_STEPS // 2)
    run = Run(pair.scene, dt, 2 * steps, steps)
    periods = omega * steps * dt / (2 * math.pi)
    due = math.sqrt(max(omega**2 - drag**2 / 4, 0)) * steps * dt  # radians

    def read(motion: Trajectory) -> list[Cost]:
        speeds = pair.relative(motion.velocities)[..., 0]
        stretch = pair.stretch(motion.positions)
        _, before, after = np.stack([stretch, speeds / rate], axis=1) / size
        before, after = np.clip([before, after], -_HUGE, _HUGE)
        step = after @ np.linalg.pinv(before)
        too_far = np.abs(stretch).max() > BLOWN_UP * size
        if too_far or _runs_away(step):
            energy = Cost("energy", math.inf, 0.0, "an undamped swing blows up")
            return [energy, Cost("period", None, 0.0, "it has no period")]
        determinant = max(float(np.linalg.det(step)), 0.0)
        blur = rounding_bound(own.card, run, motion).position / size / periods
        kept = float(np.power(determinant * np.exp(drag * steps * dt), 1 / periods))
        costs = [_energy("an undamped swing", "a period", kept, blur)]
        cosine = np.trace(step) / (2 * np.sqrt(determinant))
        if due >= math.pi:
            return [*costs, Cost("period", None, blur, "its period is under two steps")]
        if not abs(cosine) < 1:
            return [*costs, Cost("period", None, blur, "it does not swing")]
        period = _cost(
            "period",
            due / math.acos(cosine) - 1,
            blur,
            "its period is {} too short",
            "its period is {} too long",
            "its period is right to {}",
        )
        return [*costs, period]

    return Gauge("one undamped oscillator", ("energy", "period"), run, read)


def _runs_away(step: np.ndarray) -> bool:
    """Whether one motion grows without swinging. The determinant would not show it."""
    roots = np.linalg.eigvals(step)
    return bool(np.isreal(roots).all() and np.abs(roots).max() > GROWTH)


def _sag(own: OwnStep, mount: Mount) -> Iterator[Gauge]:
    """It starts at the static answer, so only the solver's own error can move it."""
    point, dt = own.point, own.dt
    pull = min(SAG_LOAD * own.length / dt**2, point.frequency**2 * own.stretch / CHAIN)
    load = point.mass * min(pull, own.speed / dt)
    if mount == "springs":
        name, scene = f"a loaded chain of {CHAIN} springs", _chain(own, load)
    else:
        lone = own.oscillators(mount, [load / point.stiffness], [0], point.damping)
        name, scene = "a loaded tether", own.loaded(lone, load)
    if scene is None:
        return
    steps = math.ceil(SAG_PERIODS * 2 * math.pi / (point.frequency * dt))
    run = Run(scene, dt, min(max(steps, FEWEST_SAG_STEPS), MOST_STEPS))

    def stretch(x: np.ndarray) -> np.ndarray:
        if mount == "tethers":
            return x[..., 0, 0]
        return x[..., -1, 0] - x[..., 0, 0] - CHAIN * own.length

    static = float(stretch(scene.position))

    def read(motion: Trajectory) -> list[Cost]:
        mean = float(stretch(motion.positions[run.steps // 2 :]).mean())
        # A spring forgets what rounding did within about a radian.
        memory = min(math.ceil(1 / (point.frequency * dt)), run.steps)
        blur = rounding_bound(own.card, replace(run, steps=memory), motion).position / static
        stiffness = _cost(
            "stiffness",
            mean / static - 1,
            blur,
            f"{name} stretches {{}} too little",
            f"{name} stretches {{}} too far",
            f"{name} stretches as it should, to {{}}",
        )
        return [stiffness]

    yield Gauge(name, ("stiffness",), run, read)


def _chain(own: OwnStep, load: float) -> Scene | None:
    """Along x: pulled at both ends, or else hanging from a pin by its own weight."""
    point, features = own.point, own.card.features
    nodes = np.arange(CHAIN + 1)
    if "force" in features:
        tensions = np.full(CHAIN, load)
    elif "gravity" in features and "pins" in features:
        tensions = load * nodes[:0:-1]
    else:
        return None
    along = np.append(0, np.cumsum(own.length + tensions / point.stiffness))
    pairs = np.column_stack([nodes[:-1], nodes[1:]])
    springs = Springs(pairs, point.stiffness, point.damping, own.length)
    scene = Scene(point.mass, np.outer(along - along.mean(), ALONG), springs=springs)
    if "force" not in features:
        return replace(scene, gravity=load / point.mass * ALONG, pinned=nodes == 0)
    ends = np.zeros(CHAIN + 1)
    ends[[0, -1]] = -load, load
    return replace(scene, force=Signal.polynomial(np.outer(ends, ALONG)))


def _spin(own: OwnStep) -> Gauge:
    rate = min(own.point.frequency / 2, TURN / own.dt, own.speed / own.length)
    arms = np.outer([-0.5, 0.5], ALONG) * own.length
    velocity = np.outer([-0.5, 0.5], ACROSS) * own.length * rate
    scene = Scene(own.point.mass, arms, velocity, links=Links([[0, 1]], own.length))
    steps = min(math.ceil(2 * math.pi / (rate * own.dt)), MOST_STEPS)
    run = Run(scene, own.dt, steps + 1)
    turns = rate * steps * own.dt / (2 * math.pi)

    def read(motion: Trajectory) -> list[Cost]:
        squared = (motion.velocities**2).sum(axis=(1, 2))
        undragged = squared[-1] / squared[1] * np.exp(2 * own.card.drag * steps * own.dt)
        rounding = rounding_bound(own.card, run, motion).velocity
        blur = rounding / (own.length * rate) / turns
        subject = f"a link that spins at {rate:.3g} rad/s"
        return [_energy(subject, "a turn", float(undragged ** (1 / turns)), blur)]

    return Gauge("two nodes that spin on a link", ("energy",), run, read)


def stability(own: OwnStep, dt: float) -> tuple[Run, Callable[[Trajectory], float]]:
    """One oscillator with the operating point's damping, and how many times its swing grows."""
    size = own.stretch / BLOWN_UP
    lone = own.oscillators(own.mounts[0], [size], [0], own.point.damping)
    run = Run(lone.scene, dt, STABILITY_STEPS)

    def growth(motion: Trajectory) -> float:
        swings = np.abs(lone.stretch(motion.positions)[:, 0])
        early, late = (float(half.max()) for half in np.array_split(swings, 2))
        if max(early, late) > BLOWN_UP * size:  # a spring that turns over stops growing
            return max(early, late) / size
        return late / max(early, size)

    return run, growth
