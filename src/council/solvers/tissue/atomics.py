"""The machine instructions by which threads signal through an array of int64."""

import sys
from typing import Any

from llvmlite import ir
from numba import types

from council.solvers.tissue.lanes import INT64, call, intrinsic

_GIVE_WAY = "SwitchToThread" if sys.platform == "win32" else "sched_yield"


def _cell(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(array.data, [values[1]])


@intrinsic
def count(typing: Any, array: Any, cell: Any) -> Any:
    """Add one, and give what was there. Whoever sees the sum sees all that this thread wrote."""

    def lower(context: Any, builder: Any, *call_site: Any) -> Any:
        return builder.atomic_rmw("add", _cell(context, builder, *call_site), INT64(1), "acq_rel")

    return types.int64(array, types.int64), lower


@intrinsic
def look(typing: Any, array: Any, cell: Any) -> Any:
    def lower(context: Any, builder: Any, *call_site: Any) -> Any:
        return builder.load_atomic(_cell(context, builder, *call_site), "acquire", 8, typ=INT64)

    return types.int64(array, types.int64), lower


@intrinsic
def give_way(typing: Any) -> Any:
    return types.int32(), lambda context, builder, *_: call(builder, _GIVE_WAY, ir.IntType(32))
