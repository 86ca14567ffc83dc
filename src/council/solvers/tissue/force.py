"""The scene's applied force, gravity included."""

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.block import MOMENTUM, Track
from council.solvers.tissue.fixed import mul
from council.solvers.tissue.lanes import KERNEL, WIDTH, Lanes, add, peak, zeros
from council.solvers.tissue.signals import sample, seek


@njit(**KERNEL)
def apply_force(
    nodes: Array, slots: int, force: Track, time: float, dt: float, quantum: Lanes
) -> Lanes:
    """Add `force(time) dt` to each node, and return the largest such impulse."""
    seek(force, time)
    load = zeros()
    for i in range(0, slots, WIDTH):
        start, change, _ = sample(force, time, i)
        impulse = mul(start + change, dt, quantum)
        add(nodes, MOMENTUM, i, impulse)
        load = peak(load, impulse)
    return load
