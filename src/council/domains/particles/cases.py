"""Small scenes of point masses that show a fault, each judged against SciPy's motion."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.cases import Change, Glimpse, Motion, Truth
from council.contract.check import Check, Curve, Figure, decisive, plottable
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.transforms import with_drag
from council.domains.particles import scene_words
from council.domains.particles.shrinking import scene_changes
from council.transports import load
from council.words import amount

# One force term on one or two nodes, then a broken law or symmetry, then mere inaccuracy.
TELLING = (
    "self-test/coast",
    "self-test/constant-force",
    "self-test/spring",
    "self-test/tether",
    "self-test/moving-anchor",
    "metamorphic/repeat",
    "conservation/pins-hold",
    "metamorphic/quiescence",
    "conservation/comes-to-rest",
    "conservation/linear-momentum",
    "metamorphic/index-permutation",
    "metamorphic/axis-permutation",
    "metamorphic/translation",
    "manufactured/limit",
    "manufactured/order-of-positions",
    "manufactured/order-of-velocities",
)

# Every number here is a convention.
STEPS = 4  # of an opening
REFINEMENTS = (1, 2, 4)  # of its step
RESOLVED = 1 / 8  # the step times the scene's fastest rate, so that errors follow their order
ROUNDING_BOUNDS = 100  # a smaller error shows nothing
ORDER_SHORT_BY = 0.6  # a lost order is short by 1
LEAST_ORDER = 0.3  # that is asked for across a contact or a jump of an input
SEAMLESS = 1e-9  # of an input: pieces that differ by less are one smooth function
GLIMPSE_BITS = 13  # a glimpse's step makes a right solver's error about 2⁻¹³ of the motion
COARSE_NUMBERS_GLIMPSE = 4  # times finer than the opening, where rounding forbids more
FILM_NODES = 16
FILM_FRAMES = 48
FILM_SWINGS = 2
FILM_STEPS = 960  # at most
VISIBLE = 0.04  # of the picture's width


def opening(card: ParticleCard, run: Run) -> Run:
    dt = min(max(run.dt, card.operating_point.dt), card.substep or math.inf)
    fastest = _fastest_rate(run.scene)
    while dt * fastest > RESOLVED:
        dt /= 2
    dt = max(dt, REFINEMENTS[-1] * (card.envelope.min_dt or 0))
    return Run(run.scene, min(dt, card.envelope.max_dt or math.inf), STEPS, alone=True)


def _fastest_rate(scene: Scene) -> float:
    """Of any one node with the others held still, in 1/s."""
    stiffness = scene.tethers.stiffness + scene.contact.stiffness
    damping = scene.tethers.damping.copy()
    for ends in scene.springs.pairs.T:
        np.add.at(stiffness, ends, scene.springs.stiffness)
        np.add.at(damping, ends, scene.springs.damping)
    return float(np.maximum(np.sqrt(stiffness / scene.mass), damping / scene.mass).max())


def truth(card: ParticleCard, run: Run) -> Truth:
    true = load.reference(_on_scipy(card, run))
    return lambda solution: true


def _on_scipy(card: ParticleCard, run: Run) -> Run:
    return replace(run, scene=with_drag(run.scene, card.drag), engine="scipy")


def glimpses(card: ParticleCard, run: Run, findings: Collection[str]) -> Iterator[Glimpse]:
    finer = 2 ** math.ceil(max(GLIMPSE_BITS / card.order + math.log2(RESOLVED), 0))
    if card.numbers != "float64" or card.tolerance:
        finer = min(finer, COARSE_NUMBERS_GLIMPSE)
    if finer > 1 and run.dt / finer >= (card.envelope.min_dt or 0):
        yield Glimpse(replace(run, dt=run.dt / finer, steps=STEPS - 1))
    yield Glimpse(run)


def trial(card: ParticleCard, run: Run) -> Trial:
    own = [replace(run, dt=run.dt / n, steps=run.steps * n, stride=n) for n in REFINEMENTS]

    def judge(answers: Sequence[Trajectory]) -> Check:
        true, *seen = answers
        bounds = rounding_bound(card, own[-1], true)
        checks = []
        for part, (name, unit) in enumerate((("positions", "m"), ("velocities", "m/s"))):
            errors = [float(np.abs(each[part] - true[part]).max()) for each in seen]
            checks.append(_falls(card, run, name, unit, errors, ROUNDING_BOUNDS * bounds[part]))
        return decisive(checks)

    return Trial("case", describe(run), [_on_scipy(card, run), *own], judge)


def _falls(
    card: ParticleCard, run: Run, name: str, unit: str, errors: list[float], rounding: float
) -> Check:
    """The error must fall with the step about as fast as the card says, or be too small to tell."""
    coarse, fine = errors[0], errors[-1]
    finer = REFINEMENTS[-1]
    sentence = f"After {amount(run.steps * run.dt, 's')}, the {name} are off by"
    limit = rounding
    if card.adaptive:
        sentence += f" {amount(fine, unit)}; the card's tolerance explains {amount(limit, unit)}."
    else:
        order = card.order - ORDER_SHORT_BY if _is_smooth(run) else LEAST_ORDER
        limit += coarse / finer**order
        sentence += (
            f" {amount(coarse, unit)}, and by {amount(fine, unit)} with steps {finer} times as "
            f"short. At order {card.order} that would be about "
            f"{amount(coarse / finer**card.order, unit)}."
        )
    return Check(
        outcome="pass" if fine <= limit else "fail",
        measured=fine,
        limit=limit,
        unit=unit,
        limit_origin="convention",
        message=sentence,
    )


def _is_smooth(run: Run) -> bool:
    scene, end = run.scene, run.steps * run.dt
    interrupted = _bends(scene.force, end) or _bends(scene.tethers.anchor, end)
    return not interrupted and scene.features.isdisjoint({"contact", "plane", "links"})


def _bends(signal: Signal, end: float) -> bool:
    """Whether a piece that starts by then is more than the first piece, carried on."""
    breaks = signal.breaks[1:]
    inner = breaks[(breaks >= 0) & (breaks <= end)]
    if not len(inner):
        return False
    times = np.linspace(0, end, 4 * STEPS + 1)
    piece = int(breaks.searchsorted(0, side="left"))
    carried = Signal(signal.breaks[piece : piece + 1], signal.coefficients[piece : piece + 1])
    values = signal(times)
    return bool(np.abs(values - carried(times)).max() > SEAMLESS * np.abs(values).max())


def changes(card: ParticleCard, run: Run) -> Iterator[Change]:
    for scene, phrase, simpler in scene_changes(run.scene, card.operating_point):
        yield Change(replace(run, scene=scene), phrase, simpler)


def describe(run: Run) -> str:
    return scene_words.describe(run.scene)


def parameters(run: Run) -> dict[str, str]:
    steps = {"steps": f"{run.steps:,} of {amount(run.dt, 's')}"}
    return scene_words.parameters(run.scene) | steps


def figure(run: Run, solution: Trajectory, reference: Trajectory) -> Figure:
    """The one coordinate whose error is the largest share of its change."""
    shares = []
    for seen, true in zip(solution, reference, strict=True):
        error = np.abs(np.nan_to_num(seen - true)).max(axis=0)
        change = max(np.ptp(true, axis=0).max(), error.max())
        shares.append(error / (change or 1))
    part, node, axis = np.unravel_index(np.argmax(shares), np.shape(shares))
    name, unit = (("position", "m"), ("velocity", "m/s"))[part]
    times = plottable(run.dt * run.stride * np.arange(len(reference.positions)))
    seen_values = plottable(solution[int(part)][:, node, axis])
    true_values = plottable(reference[int(part)][:, node, axis])
    return Figure(
        caption=f"The {name} of node {node} along {'xyz'[axis]}, beside the true one.",
        x_label="time (s)",
        y_label=f"{name} ({unit})",
        curves=[
            Curve(label="the solver", x=times, y=seen_values),
            Curve(label="SciPy's DOP853", x=times, y=true_values, role="reference"),
        ],
    )


def film(card: ParticleCard, run: Run) -> Run | None:
    if len(run.scene.mass) > FILM_NODES:
        return None
    dt = min(run.dt, card.operating_point.dt)
    rate = _fastest_rate(run.scene) or card.operating_point.frequency
    steps = min(FILM_SWINGS * 2 * math.pi / (rate * dt), FILM_STEPS)
    stride = math.ceil(steps / FILM_FRAMES)
    return Run(run.scene, dt, stride * FILM_FRAMES, stride, alone=True)


def motion(run: Run, solution: Trajectory, reference: Trajectory) -> Motion | None:
    """Seen along the direction in which the nodes spread least."""
    both = np.array([solution.positions, reference.positions])
    points = both.reshape(-1, 3)
    centre = points.mean(axis=0)
    _, _, directions = np.linalg.svd(points - centre, full_matrices=False)
    seen, true = (both - centre) @ directions[:2].T
    width = np.ptp(np.array([seen, true])[..., 0])
    if not np.abs(seen - true).max() > VISIBLE * width:
        return None
    gap = np.linalg.norm(both[0] - both[1], axis=-1).max()
    return Motion(
        caption=f"{amount(run.steps * run.dt, 's')} of {describe(run)}, at dt = "
        f"{amount(run.dt, 's')}. The solver strays from SciPy's motion by {amount(gap, 'm')}.",
        solver=np.round(seen / width, 3).tolist(),
        reference=np.round(true / width, 3).tolist(),
        links=run.scene.springs.pairs.tolist(),
    )
