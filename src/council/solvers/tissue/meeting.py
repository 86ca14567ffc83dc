"""Where the threads of one scene wait for each other, twice a step.

A step takes some tens of microseconds, which is less than the system takes to wake a thread. So a
thread spins, and offers its core to others as it does.
"""

from __future__ import annotations

import sys
from typing import Any

from llvmlite import ir
from numba import njit, types

from council.contract.particles.scene import Indices
from council.solvers.tissue.lanes import CALLED, INT64, call, intrinsic

# Cells of a gate, which starts as zeros.
ARRIVALS, ABANDONED, GATE_CELLS = range(3)

_GIVE_WAY = "SwitchToThread" if sys.platform == "win32" else "sched_yield"


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    gate = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(gate.data, [values[1]])


@intrinsic
def _count(typing: Any, gate: Any, cell: Any) -> Any:
    """Add one, and give what was there. Whoever sees the sum sees all that this thread wrote."""

    def lower(context: Any, builder: Any, *call_site: Any) -> Any:
        return builder.atomic_rmw("add", _cell(context, builder, *call_site), INT64(1), "acq_rel")

    return types.int64(gate, types.int64), lower


@intrinsic
def _look(typing: Any, gate: Any, cell: Any) -> Any:
    def lower(context: Any, builder: Any, *call_site: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, *call_site), "acquire", 8, typ=INT64)

    return types.int64(gate, types.int64), lower


@intrinsic
def _give_way(typing: Any) -> Any:
    return types.int32(), lambda context, builder, *_: call(builder, _GIVE_WAY, ir.IntType(32))


@njit(**CALLED)
def meet(gate: Indices, threads: int) -> None:
    """Return once every thread has come, or one has been lost."""
    everyone = (_count(gate, ARRIVALS) // threads + 1) * threads
    while _look(gate, ARRIVALS) < everyone and not _look(gate, ABANDONED):
        _give_way()
