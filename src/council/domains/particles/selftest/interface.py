"""Whether an adapter answers at all, in the right shape, from the right start."""

from __future__ import annotations

import math

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Contact, Links, Plane, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import QUANTA_A_STEP, resolution
from council.contract.seat import Run
from council.contract.solver import Solver
from council.domains.particles.selftest import scales
from council.errors import SolverError, Unsupported, WrongStart
from council.seats.shared.rigs import upward

NAME = "four nodes with every declared feature"
STEPS = 8
CORNERS = np.array([(2, 0, 1), (0, 2, -1), (-2, 1, 0), (-1, -2, 2)]) / 2


def require_interface(solver: Solver) -> None:
    card = solver.card.resolved
    scene = _scene(card)
    dt = card.operating_point.dt
    try:
        answers = [solver.solve(Run(scene, dt, STEPS, alone=True))]
        if solver.batches:
            answers += solver.solve_batch([Run(scene, dt, STEPS, stride=2)] * 2)
        for answer in answers:
            _require_start(card, scene, answer)
    except Unsupported:
        return  # a refusal is an answer, and the checks that meet it will say so
    except SolverError as error:
        raise type(error)(f'on the scene "{NAME}", {error}') from None


def _require_start(card: ParticleCard, scene: Scene, answer: Trajectory) -> None:
    start = Trajectory(scene.position, scene.velocity)
    quanta = resolution(card, card.operating_point.dt, *start.extent)
    names = "positions", "velocities"
    for name, rows, given, quantum in zip(names, answer, start, quanta, strict=True):
        close = np.abs(rows[0] - given) <= QUANTA_A_STEP * quantum
        wrong = ~close.all(axis=1)
        if wrong.any():
            node = wrong.argmax()
            raise WrongStart(
                f"row 0 of the {name} must be the start, but node {node} has "
                f"{rows[0, node].tolist()} for {given[node].tolist()}. Record a copy of the state "
                "before the first step; if the solver rounds it, say so in the card's `numbers`"
            )


def _scene(card: ParticleCard) -> Scene:
    """It starts on round numbers, so that coarse arithmetic gives a finding and not a stop."""
    point, features = card.operating_point, card.features
    corners = CORNERS * (1, 1, 0) if card.planar else CORNERS
    size = 2.0 ** math.floor(math.log2(scales.length(card)))
    speed = 2.0 ** math.floor(math.log2(scales.speed(card)))
    x, v = size * corners, speed * np.roll(corners, 1, axis=0)
    ring = np.arange(len(x))
    if "pins" in features or "links" in features:
        v[:2] = 0  # so that the first node can be pinned, and linked to the second
    up = upward(card)
    ahead = np.roll(ring, -1)
    spans = np.linalg.norm(x[ahead] - x, axis=1)
    area = np.linalg.norm(np.cross(x, x[ahead]).sum(axis=0)) / 2
    k, c = point.stiffness / 4, point.damping / 4
    cubic = k / size**2 if "cubic" in features else 0.0
    springs = Springs(np.stack([ring, ahead], axis=1), k, c, spans, cubic)
    return Scene(
        mass=point.mass * (1 + ring / 4),
        position=x,
        velocity=v,
        springs=springs if "springs" in features else Springs(),
        tethers=Tethers(k, c, Signal.polynomial(x, v)) if "tethers" in features else Tethers(),
        force=c * v if "force" in features else 0 * v,
        rings=Rings([ring], k / size**2, area) if "area" in features else Rings(),
        contact=Contact(k, spans.min() / 2) if "contact" in features else Contact(),
        gravity=-up * speed * point.frequency if "gravity" in features else 0.0,
        pinned=(ring == 0) & ("pins" in features),
        links=Links([[0, 1]], spans[0]) if "links" in features else Links(),
        plane=Plane(up, -2 * size) if "plane" in features else Plane(),
    )
