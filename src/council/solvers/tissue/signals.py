"""Sample signals. They are inputs, as the start is: doubles that their user rounds just once."""

from math import isnan

from numba import njit

from council.contract.arrays import Array
from council.solvers.tissue.block import LAST_PIECE, OFFSET, PIECE, TERMS, Track
from council.solvers.tissue.lanes import CALLED, KERNEL, Vector
from council.solvers.tissue.memory import read_given, read_given_vector


@njit(**CALLED)
def seek(track: Track, time: float) -> None:
    """Bring each scene's piece for `time` into the table. Time only moves forward."""
    scenes = len(track.cursors)
    for lane in range(scenes):
        cursor = track.cursors[lane]
        while cursor[PIECE] <= cursor[LAST_PIECE] and (
            track.breaks[cursor[PIECE]] <= time or isnan(track.origins[0, lane])
        ):
            for power in range(cursor[TERMS]):
                for point in range(track.points):
                    for axis in range(3):
                        term = track.coefficients[cursor[OFFSET]]
                        track.current[3 * power + axis, point * scenes + lane] = term
                        cursor[OFFSET] += 1
            for served in range(lane, track.origins.shape[1], scenes):
                track.origins[0, served] = track.breaks[cursor[PIECE]]
            cursor[PIECE] += 1


@njit(**KERNEL)
def sample(track: Track, time: float, slot: int, nodes: Array) -> tuple[Vector, Vector, Vector]:
    """The value where the piece starts, the change since then, and the rate, by Horner's rule.

    Rounding the first two apart keeps a translated scene exact. The `nodes` say how many lanes.
    """
    elapsed = time - read_given(track.origins, 0, 0, nodes)
    start = read_given_vector(track.current, 0, slot, nodes)
    change = rate = start * 0.0
    for row in range(len(track.current) - 3, 0, -3):
        slope = change + read_given_vector(track.current, row, slot, nodes)
        rate = rate * elapsed + slope
        change = slope * elapsed
    return start, change, rate
