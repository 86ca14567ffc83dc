"""The labeller's own tests of a card's exact promises. Breaking one is a fault of any size."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.contract.controls import Promise
from council.contract.particles.card import ParticleCard
from council.contract.particles.scales import axes, swing
from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.seat import Run
from council.contract.solver import Solver
from council.contract.transforms import carried, relabelled, resumed, turned
from council.domains.particles.probes import batches

_STEPS = 12
_RESTART = 4  # the step at which a run is resumed
# Convention: of the largest momentum, the 16 last bits that reading back and summing may cost.
_READ_OUT = 2.0**-48
# Convention: under this share of a quantum, a difference comes from the conversion to metres.
_CONVERSION = 0.25


def promises(card: ParticleCard) -> Iterator[Promise]:
    """One test for each promise. Only those that the parent is seen to keep are used."""
    card = card.resolved
    # The first smooth scene, and the first whose forces have a kink.
    scenes = [batch.scenes[0] for batch in batches(card)]
    firsts = {"contact" in scene.features: scene for scene in reversed(scenes)}
    for scene in firsts.values():
        for name, holds in _tests(card, _on_a_grid(card, scene)):
            if card.promises(name):
                yield Promise(holds, scene.features)


def _tests(card: ParticleCard, scene: Scene) -> Iterator[tuple[str, Callable[[Solver], bool]]]:
    dt = card.operating_point.dt
    slack = _CONVERSION * card.grid.position if card.grid else 0.0

    def simulate(solver: Solver, scene: Scene, steps: int = _STEPS) -> Trajectory:
        return solver.solve(Run(scene, dt, steps, alone=True))

    def same(a: Array, b: Array) -> bool:
        return not (abs(a - b) > slack).any()

    def maps(other: Scene, image: Callable[[Array], Array], solver: Solver) -> bool:
        first = simulate(solver, scene).positions
        second = simulate(solver, other).positions
        return same(image(first), second)

    def restarts(solver: Solver) -> bool:
        x, v = simulate(solver, scene)
        later = resumed(scene, _RESTART * dt, x[_RESTART], v[_RESTART])
        rest = simulate(solver, later, _STEPS - _RESTART)
        return same(x[_RESTART:], rest.positions)

    free = Scene(scene.mass, scene.position, scene.velocity, scene.springs, rings=scene.rings)

    def keeps_momentum(solver: Solver) -> bool:
        answer = simulate(solver, free)
        momenta = answer.realised.get("mass", scene.mass)[:, None] * answer.velocities
        total = momenta.sum(axis=1)
        return not abs(total - total[0]).max() > _READ_OUT * abs(momenta).max()

    mirror, cycle = np.diag([-1.0, 1, 1]), np.eye(3)
    cycle[: axes(card)] = np.roll(cycle[: axes(card)], 1, axis=0)
    order = np.roll(np.arange(len(scene.mass)), 2)
    shift = _grid(card) * np.array([-2e3, 6e3, 0])
    yield "repeat", partial(maps, scene, lambda x: x)
    yield "reflection", partial(maps, turned(scene, mirror), lambda x: x @ mirror)
    yield "axis-permutation", partial(maps, turned(scene, cycle), lambda x: x @ cycle.T)
    yield "index-permutation", partial(maps, relabelled(scene, order), lambda x: x[:, order])
    if card.grid:
        yield "translation", partial(maps, carried(scene, shift), lambda x: x + shift)
    yield "restart", restarts
    yield "linear-momentum", keeps_momentum


def _grid(card: ParticleCard) -> float:
    """An even number of quanta, of which a swing holds a few thousand."""
    quantum = card.grid.position if card.grid else 1.0
    doublings = np.floor(np.log2(swing(card) / 4096 / quantum))
    if card.grid:
        doublings = max(doublings, 1)
    return float(quantum * 2.0**doublings)


def _on_a_grid(card: ParticleCard, scene: Scene) -> Scene:
    """The scene with its inputs held still, and its points where a shift of them is exact."""

    def snapped(points: Array) -> Array:
        return np.rint(points / _grid(card)) * _grid(card)

    anchor = Signal.polynomial(snapped(scene.tethers.anchor(0.0)))
    indenter = Signal.polynomial(snapped(scene.contact.indenter(0.0)))
    return replace(
        scene,
        position=snapped(scene.position),
        force=Signal.polynomial(scene.force(0.0)),
        tethers=replace(scene.tethers, anchor=anchor),
        contact=replace(scene.contact, indenter=indenter),
    )
