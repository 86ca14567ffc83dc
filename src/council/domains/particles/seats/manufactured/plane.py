"""Exact motions on the plane: how high a node rebounds, how far it slides, and on what slope."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.seats.shared.flight import flight
from council.seats.shared.floor import NO_WEIGHT, SHARP, Floor, Slide
from council.seats.shared.refinement import Refined, rounding_bounds

# Every number here is a convention.
RESTITUTIONS = (0.0, 0.5, 0.9)
FRICTIONS = (0.25, 0.7)
IMPACTS = np.array([0.31, 0.37, 0.43, 0.5])  # radians after the start; unlike phases of any step
REBOUND_PHASE = 2.2  # radians: past the top of the lowest rebound, and before its second impact
SLIDE_PHASE = 2.0  # radians, at the fine step
OWN_SLIDE_STEPS = 160  # at the solver's own step; the allowance is then 13% of the distance
SLOPES = (0.9, 1.1)  # the slope's tangent over the friction: the first holds, the second slides
SLOPE_FRICTION = 0.5
SLOPE_STEPS = 384
CREEP_STEPS = 2  # a node that holds may still creep at the speed that so many steps' pull gives
MOST_STEPS = 4096  # where the envelope allows only very short steps
_PLOTTED_ROWS = 200
_BOUNCE = "a restitution that is wrong, ignored or applied twice, or friction where there is none"
_FRICTION = "friction that is not μ times the normal force: one taken per step, per axis or by mass"

Words = Callable[[Array], str]  # from the positions, a sentence with {} for the error


def on_the_plane(floor: Floor) -> Iterator[Trial]:
    for restitution in RESTITUTIONS:
        yield _rebound(floor, restitution)
    yield _thrown(floor, RESTITUTIONS[-1])
    if not floor.has_weight:
        yield Trial.not_applicable("plane-sliding", NO_WEIGHT)
        yield Trial.not_applicable("plane-slope", NO_WEIGHT)
        return
    yield _sliding(floor, floor.slide(floor.own_step, OWN_SLIDE_STEPS, FRICTIONS[0]))
    yield _sliding(floor, floor.slide(floor.fine_step, _steps(floor, SLIDE_PHASE), FRICTIONS[1]))
    yield _steady(floor, FRICTIONS[0])
    for share in SLOPES:
        yield _slope(floor, share)


def _steps(floor: Floor, phase: float) -> int:
    return min(math.ceil(phase / (floor.scales.frequency * floor.fine_step)), MOST_STEPS)


def _times(run: Run) -> Array:
    """(rows, 1, 1) s"""
    return run.dt * np.arange(run.steps + 1.0)[:, None, None]


def _rebound(floor: Floor, restitution: float) -> Trial:
    """Each node's start is found backward from its impact, so that no root is needed."""
    scales, up, drag = floor.scales, floor.up, floor.card.drag
    steps = _steps(floor, REBOUND_PHASE)
    radian = steps * floor.fine_step / REBOUND_PHASE  # s
    weight = scales.speed / radian / 2 if floor.has_weight else 0.0
    impacts = IMPACTS[:, None] * radian
    spots = floor.spots(len(IMPACTS))
    along = scales.speed / 4 * floor.headings(len(IMPACTS))
    arriving = along - scales.speed * up
    back, velocity = flight(arriving, -weight * up, drag, -impacts)
    scene = floor.under(floor.nodes(spots + back, velocity), -weight * up, restitution, 0.0)
    run = Run(scene, floor.fine_step, steps)

    since = _times(run) - impacts
    leaving = along + restitution * scales.speed * up
    moved, _ = flight(np.where(since < 0, arriving, leaving), -weight * up, drag, since)
    exact = spots + moved
    sunk = scene.plane.height(exact) < 0
    exact[sunk] *= 1 - up
    if restitution:
        exact[sunk] = np.nan  # a strong drag brings a second impact, which is not worked out
    after = since[:, 0, 0] > impacts.max()

    def words(x: Array) -> str:
        seen, due = (np.nanmax(path[after] @ up) for path in (x, exact))
        return (
            f"With a restitution of {restitution:g}, nodes that strike the plane at "
            f"{scales.speed:.3g} m/s rebound to {seen:.3g} m, where {due:.3g} m is due; "
            "their path is off by {}"
        )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        limit = floor.allowance(run, motion, scales.speed)
        signal = scales.speed * radian
        height_is_right = np.nanmax(np.abs((motion.positions - exact) @ up)) <= limit / 2
        check = _against_exact(run, motion, exact, limit, signal, words, up)
        if check.outcome != "fail" or not height_is_right:
            return check
        what = "On a plane with no friction, nodes keep the right height but stray along it by {}"
        check = _against_exact(run, motion, exact, limit, signal, lambda x: what)
        return check.model_copy(update={"cause": "friction that ignores `plane.friction`"})

    return Trial("plane-rebound", f"nodes that bounce at {restitution:g}", [run], judge, _BOUNCE)


def _thrown(floor: Floor, restitution: float) -> Trial:
    run = floor.throw(restitution)
    arriving = run.scene.velocity
    leaving = arriving - np.outer((1 + restitution) * (arriving @ floor.up), floor.up)
    due = leaving * math.exp(-floor.card.drag * run.dt * run.steps)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        return floor.leaves_at(run, trajectories[0], due, "Newton's law")

    return Trial("plane-rebound", "weightless nodes that bounce", [run], judge, _BOUNCE)


def _steady(floor: Floor, friction: float) -> Trial:
    """Only positions are judged, since a contact that opens for one step makes a velocity jump."""
    ladder = floor.ladder
    scene, braking = floor.steady_slide(ladder.duration, friction)
    headings = scene.velocity / np.linalg.norm(scene.velocity, axis=1, keepdims=True)
    times = ladder.times[:, None, None]
    moved, _ = flight(scene.velocity, -braking * headings, floor.card.drag, times)
    runs = ladder.runs(scene)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        errors = np.array([motion.positions for motion in trajectories]) - scene.position - moved
        rounding = rounding_bounds(floor.card, runs, trajectories)[0]
        study = Refined(ladder, errors, rounding, "m", float(np.abs(moved).max()), smooth=False)
        allowance = SHARP * braking * ladder.duration**2 / 2
        check = study.limit_is_zero("sliding nodes end up {} from their exact path", allowance)
        if check.outcome != "fail":
            return check
        return check.showing(study.figure("error in positions"))

    cause = f"{_FRICTION}; or a plane that is not where the scene has it"
    return Trial("plane-sliding", "nodes that slide without stopping", runs, judge, cause)


def _sliding(floor: Floor, slide: Slide) -> Trial:
    run, drag = slide.run, floor.card.drag
    scene = run.scene
    stop = slide.speed / slide.braking
    if drag:
        stop = math.log1p(drag * stop) / drag
    travel, _ = flight(slide.speed, -slide.braking, drag, np.minimum(_times(run), stop))
    exact = scene.position + travel * scene.velocity / slide.speed
    distance = float(travel.max())

    def words(x: Array) -> str:
        seen = np.linalg.norm(x[-1] - x[0], axis=1)
        return (
            f"At dt = {run.dt:.3g} s, nodes of several masses and headings slide "
            f"{seen.min():.3g} to {seen.max():.3g} m, where {distance:.3g} m is due; "
            "their path is off by {}"
        )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        limit = floor.allowance(run, motion, slide.speed)
        hop = float(scene.plane.height(motion.positions).max())
        if hop <= limit:
            return _against_exact(run, motion, exact, limit, distance, words)
        what = f"At dt = {run.dt:.3g} s, nodes that should slide leap {hop:.3g} m off the plane"
        what += "; their path is off by {}"
        check = _against_exact(run, motion, exact, limit, distance, lambda x: what, floor.up)
        return check.model_copy(update={"cause": "a contact that turns sliding speed into lift"})

    name = f"nodes that slide with a friction of {scene.plane.friction:g}"
    return Trial("plane-sliding", name, [run], judge, _FRICTION)


def _slope(floor: Floor, share: float) -> Trial:
    """Gravity is tilted and the plane stays level, which any engine with a floor can do."""
    dt, drag = floor.scales.dt, floor.card.drag
    duration = SLOPE_STEPS * dt
    # On the steeper slope, a node slides one swing, or as far as the usual speed allows.
    far = min(floor.scales.swing, floor.scales.speed * duration)
    unit_travel, _ = flight(0.0, max(SLOPES) - 1, drag, duration)
    grip = far / float(unit_travel)  # m/s²: the most that friction can hold
    downhill = floor.headings(3)[-1]
    gravity = grip * (share * downhill - floor.up / SLOPE_FRICTION)
    scene = floor.under(floor.nodes(floor.spots(3)), gravity, 0.0, SLOPE_FRICTION)
    run = Run(scene, dt, SLOPE_STEPS)
    moved, _ = flight(0.0, grip * max(share - 1, 0) * downhill, drag, _times(run))
    exact = scene.position + moved
    angle = math.degrees(math.atan(share * SLOPE_FRICTION))
    critical = math.degrees(math.atan(SLOPE_FRICTION))

    def words(x: Array) -> str:
        seen, due = (np.linalg.norm(path[-1] - path[0], axis=1).max() for path in (x, exact))
        return (
            f"Sliding should start at {critical:.1f}°. On a slope of {angle:.1f}°, nodes slide "
            f"{seen:.3g} m, where {due:.3g} m is due; their path is off by {{}}"
        )

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        limit = CREEP_STEPS * grip * dt * duration
        limit += rounding_bound(floor.card, run, motion).position
        return _against_exact(run, motion, exact, limit, far, words)

    cause = "no static friction, or a friction that is too weak, too strong or taken per axis"
    return Trial("plane-slope", f"nodes on a slope of {angle:.1f}°", [run], judge, cause)


def _against_exact(
    run: Run,
    motion: Trajectory,
    exact: Array,
    limit: float,
    signal: float,
    words: Words,
    up: Array | None = None,
) -> Check:
    """A failure plots the worst node: its height along `up`, or else how far it has gone."""
    x = motion.positions
    errors = np.nanmax(np.linalg.norm(x - exact, axis=2), axis=0)
    check = Check.against(errors.max(), limit, "m", "convention", words(x), signal=signal)
    if check.outcome != "fail":
        return check
    node = int(errors.argmax())
    rows = np.arange(run.steps + 1)[:: 1 + run.steps // _PLOTTED_ROWS]
    t = plottable(rows * run.dt)
    paths = np.array([x[rows, node], exact[rows, node]])
    if up is None:
        name, (seen, due) = "distance from the start", np.linalg.norm(paths - x[0, node], axis=2)
    else:
        name, (seen, due) = "height", paths @ up
    curves = [
        Curve(label="solver", x=t, y=plottable(seen)),
        Curve(label="exact", x=t, y=plottable(due), role="reference"),
    ]
    caption = "The node that strays most, beside its exact path."
    figure = Figure(caption=caption, x_label="time (s)", y_label=f"{name} (m)", curves=curves)
    return check.showing(figure)
