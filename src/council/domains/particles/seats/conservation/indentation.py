"""A ring under an indenter keeps its area, and the same ring with the law off does not."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.particles.scene import Contact, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run, Trial
from council.seats.shared.bodies import ring_area
from council.seats.shared.scales import SceneScales

BAND = 2.0  # per cent of the rest area; a convention
NODES = 12
ROWS = 16


def ring_area_kept(scales: SceneScales) -> Iterator[Trial]:
    if not scales.features >= {"springs", "tethers", "area", "contact"}:
        yield Trial.not_applicable("ring-area", "It needs springs, tethers, area and contact.")
        return
    if not scales.card.has_dampers:
        yield Trial.not_applicable("ring-area", "It needs dampers, to be indented calmly.")
        return
    dt = scales.step_for(0.08)
    if not scales.allows(dt):
        dt = scales.dt
    stride = max(1, round(24 / (scales.frequency * dt * ROWS)))
    depth = 0.5 * scales.length * np.linspace(0, 1, ROWS + 1)
    ring = _ring(scales, depth[-1] / (dt * stride * ROWS))
    lawless = replace(ring, rings=Rings())
    runs = [Run(scene, dt, stride * ROWS, stride) for scene in (lawless, ring)]

    def percent_change(motion: Trajectory) -> Array:
        return 100 * (ring_area(motion.positions) / ring.rings.rest_area - 1)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        off, on = map(percent_change, trajectories)
        control = float(np.abs(off).max())
        what = f"Indented by {depth[-1]:.3g} m, the ring's area changes by {{}}"
        what += f", against {control:.3g} % with the area law off"
        check = Check.against(np.abs(on).max(), BAND, "%", "convention", what, signal=control)
        shapes = ring.position, trajectories[1].positions[-1], trajectories[0].positions[-1]
        return check.showing(_areas(depth, on, off), _outlines(*shapes), control=control)

    name = f"a ring of {NODES} nodes under an indenter"
    yield Trial("ring-area", name, runs, judge, "an area law that is weak, reversed or missing")


def _ring(scales: SceneScales, speed: float) -> Scene:
    """Soft, well damped tissue round a stiff area, with an indenter that comes in along -x."""
    point, radius = scales.card.operating_point, scales.length
    angle = 2 * np.pi * np.arange(NODES) / NODES
    x = radius * np.stack([np.cos(angle), np.sin(angle), 0 * angle], axis=1)
    loop = np.arange(NODES)
    side = float(np.linalg.norm(x[1] - x[0]))
    soft = point.stiffness / 16
    damping = point.mass * scales.frequency / 2
    centre = Signal.polynomial([[2.2 * radius, 0, 0]], [[-speed, 0, 0]])
    return Scene(
        point.mass,
        x,
        springs=Springs(np.stack([loop, np.roll(loop, -1)], axis=1), soft, 0, side),
        tethers=Tethers(soft, damping, x),
        rings=Rings([loop], 3 * point.stiffness / (NODES * side**2), ring_area(x)),
        contact=Contact(2 * point.stiffness, 0.2 * radius, [radius], centre),
    )


def _areas(depth: Array, on: Array, off: Array) -> Figure:
    x = plottable(depth)
    ends = [0.0, float(depth[-1])]
    return Figure(
        caption="The ring's area against depth, beside the control with the area law off.",
        x_label="depth (m)",
        y_label="change of area (%)",
        curves=[
            Curve(label="area law on", x=x, y=plottable(on)),
            Curve(label="area law off", x=x, y=plottable(off), role="reference"),
            Curve(
                label="band",
                x=[*ends, None, *ends],
                y=[BAND, BAND, None, -BAND, -BAND],
                role="limit",
            ),
        ],
    )


def _outlines(rest: Array, on: Array, off: Array) -> Figure:
    def outline(label: str, points: Array, role: str) -> Curve:
        closed = np.vstack([points, points[:1]])
        return Curve(label=label, x=plottable(closed[:, 0]), y=plottable(closed[:, 1]), role=role)

    return Figure(
        caption="The ring at full depth. With the area law on, what is displaced bulges out.",
        x_label="x (m)",
        y_label="y (m)",
        scale="equal",
        curves=[
            outline("area law on", on, "data"),
            outline("area law off", off, "reference"),
            outline("at rest", rest, "limit"),
        ],
    )
