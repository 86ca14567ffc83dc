"""The scene's applied force."""

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.arithmetic import given_impulse
from council.solvers.tissue.block import MOMENTUM, Track
from council.solvers.tissue.lanes import KERNEL, Lanes, peak, whole, width, zeros
from council.solvers.tissue.memory import add
from council.solvers.tissue.signals import sample


@njit(**KERNEL)
def apply_force(
    nodes: Array, first: int, stop: int, force: Track, time: float, dt: float, quantum: Lanes
) -> Lanes:
    """Add `force(time) dt` to each node, and return the largest such impulse."""
    load = zeros(nodes)
    for i in range(first, stop, width(nodes)):
        start, change, _ = sample(force, time, i, nodes)
        impulse = given_impulse(start + change, dt, quantum)
        add(nodes, MOMENTUM, i, whole(impulse))
        load = peak(load, impulse)
    return load
