"""Relations that describe one scene in two ways."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check
from council.contract.particles.scales import widest_swing
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.contract.transforms import carried, relabelled, rescaled, turned
from council.domains.particles.seats.metamorphic.compare import Relation, States, gap_figure
from council.seats.shared.bodies import describe
from council.seats.shared.scales import SceneScales, power_of_two

# Conventions for the scenes at the edges of the envelope.
FARTHEST = 0.98  # of the room that its position leaves
FASTEST = 0.99  # of its speed
MOST_SWINGS = 1000  # in its position, for a solver with few digits

CAUSES = {
    "translation": "a term that depends on absolute position, a world bound, or coarser numbers "
    "than the card declares",
    "rotation": "a force in the wrong frame, or a rule applied axis by axis",
    "axis-permutation": "one axis treated differently from the others",
    "reflection": "a bias along an axis, or rounding that treats negatives differently (if that "
    "is meant, declare `numbers.rounding`)",
    "index-permutation": "an index error, or a result that depends on the order of springs",
    "galilean-boost": "damping against the world, a late anchor, drag or a speed limit",
    "unit-rescale": "a constant with units built into the solver: a threshold, a clamp, a fixed dt",
}


def trial_of(scales: SceneScales, relation: Relation) -> Trial:
    return relation.trial(scales.card, describe(relation.base.scene), CAUSES[relation.id])


def _turn(id: str, how: str, base: Run, matrix: Array) -> Relation:
    def back(motion: Trajectory) -> States:
        return motion.positions @ matrix, motion.velocities @ matrix

    mixing = float(np.abs(matrix).sum(axis=0).max())
    image = replace(base, scene=turned(base.scene, matrix))
    return Relation(id, how, base, image, back, gain=(mixing, mixing))


def rotate(base: Run, matrix: Array) -> Relation:
    return _turn("rotation", "With the scene rotated", base, matrix)


def permute_axes(scales: SceneScales, base: Run) -> Relation:
    cycle = np.eye(3)[[1, 0, 2] if scales.card.planar else [1, 2, 0]]
    return _turn("axis-permutation", "With the axes permuted", base, cycle)


def _shift(scales: SceneScales, base: Run, shift: Array) -> Relation:
    shift = scales.on_position_grid(shift)
    return Relation(
        "translation",
        f"With the scene moved by {np.linalg.norm(shift):.3g} m",
        base,
        replace(base, scene=carried(base.scene, shift)),
        lambda motion: (motion.positions - shift, motion.velocities),
        offset=True,
    )


def _boost(scales: SceneScales, base: Run, velocity: Array) -> Relation:
    """The boosted scene passes its old place halfway, which keeps it nearest the origin."""
    duration = base.dt * base.steps
    room = scales.card.envelope.position / duration
    velocity = scales.on_velocity_grid(velocity * min(1, room / np.abs(velocity).max()))
    start = scales.on_position_grid(-velocity * duration / 2)
    path = start + velocity * (base.dt * np.arange(base.steps + 1))[:, None, None]
    return Relation(
        "galilean-boost",
        f"With the scene carried at {np.linalg.norm(velocity):.3g} m/s",
        base,
        replace(base, scene=carried(base.scene, start, velocity)),
        lambda motion: (motion.positions - path, motion.velocities - velocity),
        offset=True,
    )


def rescale(base: Run, length: float = 1, mass: float = 1, time: float = 1) -> Relation:
    speed = length / time
    return Relation(
        "unit-rescale",
        f"With lengths × {length:g}, masses × {mass:g} and times × {time:g}",
        base,
        replace(base, scene=rescaled(base.scene, length, mass, time), dt=base.dt * time),
        lambda motion: (motion.positions / length, motion.velocities / speed),
        (1 / length, 1 / speed),
    )


def _renumber(base: Run) -> Relation:
    nodes = len(base.scene.mass)
    odd, even = np.arange(1, nodes, 2), np.arange(0, nodes, 2)
    order = np.roll(np.append(odd, even[::-1]), nodes // 3)
    undo = np.argsort(order)
    return Relation(
        "index-permutation",
        "With nodes and springs renumbered",
        base,
        replace(base, scene=relabelled(base.scene, order)),
        lambda motion: (motion.positions[:, undo], motion.velocities[:, undo]),
    )


def _relations(scales: SceneScales, base: Run) -> Iterator[Relation]:
    rng = np.random.default_rng(21)
    yield _shift(scales, base, scales.vectors(rng, 1, 3 * scales.length)[0])
    yield rotate(base, scales.rotation(rng))
    yield permute_axes(scales, base)
    yield _turn("reflection", "With every axis reversed", base, -np.eye(3))
    for axis in range(scales.axes if scales.full else 1):
        mirror = np.diag(np.where(np.arange(3) == axis, -1.0, 1.0))
        yield _turn("reflection", f"With {'xyz'[axis]} reversed", base, mirror)
    yield _renumber(base)
    if not scales.card.drag and "pins" not in base.features:
        yield _boost(scales, base, scales.vectors(rng, 1, scales.speed / 2)[0])
    yield rescale(base, mass=scales.card.mass_range)
    yield rescale(base, mass=1 / scales.card.mass_range)
    if scales.allows(base.dt * 2) and not scales.card.drag:
        yield rescale(base, mass=1 / 2, time=2)
    # Binary fractions of a second hide mistakes in counting time, such as `int(t / dt)`.
    if scales.allows(base.dt * 0.7) and not scales.card.drag:
        yield rescale(base, length=0.7, mass=0.9, time=0.7)


def symmetries(scales: SceneScales, base: Run) -> Iterator[Trial]:
    return (trial_of(scales, relation) for relation in _relations(scales, base))


def renumbered(scales: SceneScales, base: Run) -> Trial:
    return trial_of(scales, _renumber(base))


def at_the_edges(scales: SceneScales, scene: Scene) -> Iterator[Trial]:
    """Far out, fast and large: where a hidden limit or an overflow shows."""
    envelope = scales.card.envelope
    small = Run(scene, scales.dt, scales.steps_for(0.6))
    # As large as fits, so that the motion stands clear of a float's coarse quanta out there.
    length = power_of_two(widest_swing(scales.card) / scales.swing)
    time = 1
    if scales.card.has_few_digits and not envelope.displacement:
        wanted = envelope.position / MOST_SWINGS
        while length * time * scales.swing < wanted and scales.allows(2 * time * small.dt):
            time *= 2  # larger still, and slower, so that no speed grows
    large = rescale(small, length * time, time=time).image
    if widest_swing(scales.card) >= 2 * scales.swing:
        yield trial_of(scales, rescale(small, length=length))
    else:
        yield trial_of(scales, rescale(Run(scene, scales.dt, scales.steps_for(2)), length=1 / 2))
    reach = envelope.position - 2 * np.abs(large.scene.position).max()
    corner = np.array([1.0, -1.0, 1.0])
    corner[scales.axes :] = 0
    for sign in (1, -1):
        yield trial_of(scales, _shift(scales, large, sign * FARTHEST * reach * corner))
    if not scales.card.drag:
        axes = np.eye(3)[: scales.axes]
        directions = [*axes, *-axes] if scales.full else [axes[0], -axes[-1]]
        fastest = FASTEST * envelope.speed - 2 * scales.speed
        for direction in directions:
            yield trial_of(scales, _boost(scales, small, fastest * direction))


def anchor_lag(scales: SceneScales) -> Iterator[Trial]:
    """The plainest boost: a node at rest on a moving anchor must stay on it."""
    if scales.card.drag:
        yield Trial.not_applicable("galilean-boost", "The card declares drag against the world.")
        return
    if "tethers" not in scales.features:
        return
    point = scales.card.operating_point
    steps = scales.steps_for(16 if scales.full else 8)
    at_rest = Scene(point.mass, np.zeros((1, 3)), tethers=Tethers(point.stiffness, point.damping))
    speed = scales.speed / 2
    if point.damping:
        speed = min(speed, scales.swing * point.stiffness / point.damping / 2)
    run = _boost(scales, Run(at_rest, scales.dt, steps), np.array([speed, 0, 0])).image
    anchor = run.scene.tethers.anchor(run.dt * np.arange(steps + 1))
    speed = float(run.scene.velocity[0, 0])

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        behind = anchor - trajectories[0].positions
        lag = float(behind[-1, 0, 0])
        limit = rounding_bound(scales.card, run, trajectories[0]).position
        side = "behind" if lag >= 0 else "ahead of"
        what = f"A node whose anchor moves at {speed:.3g} m/s ends with a lag of {{}} {side} it"
        check = Check.against(abs(lag), limit, "m", "derived", what, signal=speed * run.dt * steps)
        figures = []
        if check.outcome == "fail":
            figures.append(gap_figure(run, np.abs(behind), limit, "m"))
        world_damping = point.damping * speed / point.stiffness
        return check.showing(*figures, speed=speed, lag=lag, lag_of_world_damping=world_damping)

    yield Trial(
        "galilean-boost", "one node on a moving anchor", [run], judge, CAUSES["galilean-boost"]
    )
