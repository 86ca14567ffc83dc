"""What the kernels work on: eight scenes with one in each lane, or one scene across the lanes.

Node `i` of the scene in lane `l` has the slot `i * width + l`, and the width is 8 or 1. Either way
the kernels act on eight slots at a time, so each law is written once. Stiffness and damping are
stored times dt, which makes each law give an impulse.
"""

from typing import NamedTuple

from council.contract.arrays import Array
from council.contract.particles.scene import Indices

# Rows of `Block.nodes`. The scene gives those before MOMENTUM.
POSITION, VELOCITY, MASS, TETHER_STIFFNESS, TETHER_DAMPING, RADIUS = 0, 3, 6, 7, 8, 9
INVERSE_MASS, STILL, BALANCED = 10, 11, 12
MOMENTUM, ANCHOR, ANCHOR_RATE, LISTED_AT, REPORTED = 13, 16, 19, 22, 25
CLAMP_HITS, NODE_ROWS = 28, 29
# Rows of `Block.springs`.
STIFFNESS, DAMPING, REST_LENGTH, CUBIC, CUBIC_RANGE = range(5)
# Rows of `Block.rings`.
AREA_STIFFNESS, REST_AREA, RING_SIZE = range(3)
# Rows of `Block.scenes`. A run that is refused leaves 1 in the lanes of OVERFLOW that caused it.
IMPULSE_QUANTUM, CONTACT_STIFFNESS, LARGEST_STILL, OVERFLOW = range(4)
# Columns of `Track.cursors`.
PIECE, LAST_PIECE, OFFSET, TERMS = range(4)


class Track(NamedTuple):
    """One signal of each scene, and the pieces that are now in force."""

    breaks: Array  # of all the scenes, end to end
    coefficients: Array  # likewise
    cursors: Indices  # (width, 4): the next piece and the last in `breaks`; where the next starts
    current: Array  # a table of coefficients, three rows a power
    origins: Array  # (1, 8) s: where the current pieces start; NaN before the first
    points: int  # nodes or indenters; 0 where the signal is not used
    moves: bool


class Pairs(NamedTuple):
    """Pairs of nodes in bundles of eight. Inert pairs fill what is left of a bundle."""

    runs: Indices  # (bundles, 2): each end is eight neighbouring slots, from this one
    loose: Indices  # (bundles, 2, 8): each end is any eight slots


class Block(NamedTuple):
    scenes: Array
    nodes: Array
    springs: Array  # eight slots a bundle, which bundles with like constants may share
    rings: Array  # eight slots a ring
    indenter_radii: Array  # eight slots an indenter
    anchor: Track
    force: Track
    indenter: Track
    joined: Pairs
    places: Indices  # in `springs`, of each bundle of `joined`: the runs, then the loose
    loops: Indices  # the slots round each ring, end to end
    loop_starts: Indices  # (rings + 1,)
    width: int
    slots: int  # in use; a table has spare ones after them
    degree: int  # the most springs at one node
    has_cubic: bool
    has_contact: bool
