"""Where the threads of one scene wait for each other, twice a step.

A step takes some tens of microseconds, which is less than the system takes to wake a thread. So a
thread spins, and offers its core to others as it does.
"""

from numba import njit

from council.contract.particles.scene import Indices
from council.solvers.tissue.atomics import count, give_way, look
from council.solvers.tissue.lanes import CALLED

# Cells of a gate, which starts as zeros.
ARRIVALS, ABANDONED, GATE_CELLS = range(3)
_LOOKS = 64  # at the gate, which take a fraction of the time of one call to the system


@njit(**CALLED)
def meet(gate: Indices, threads: int) -> None:
    """Return once every thread has come, or one has been lost."""
    everyone = (count(gate, ARRIVALS) // threads + 1) * threads
    while not look(gate, ABANDONED):
        for _ in range(_LOOKS):
            if look(gate, ARRIVALS) >= everyone:
                return
        give_way()
