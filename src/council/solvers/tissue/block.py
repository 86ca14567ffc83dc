"""What the kernels work on: a scene in each lane, or one scene across the lanes.

Node `i` of the scene in lane `l` has the slot `i * scenes + l`, where `scenes` is the number of
lanes or 1. Either way the kernels act on a lane's worth of slots at a time, so each law is written
once. Stiffness and damping are stored times dt, which makes each law give an impulse.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from council.contract.arrays import Array
from council.contract.particles.scene import Indices

Int32s = NDArray[np.int32]

# Rows of `Block.nodes`. `Block.records` hold the first three vectors.
# The scene gives the rows from TETHER_STIFFNESS to BALANCED.
POSITION, VELOCITY, MOMENTUM, ANCHOR = 0, 3, 6, 9
TETHER_STIFFNESS, TETHER_DAMPING, INVERSE_MASS, MASS, RADIUS, STILL, BALANCED = range(12, 19)
ANCHOR_RATE, LISTED_AT, NODE_ROWS = 21, 24, 27
# Rows of `Block.given`, which starts with POSITION and VELOCITY.
GIVEN_MASS, CLAMP_HITS, GIVEN_ROWS = 6, 7, 8
# Rows of `Block.springs`.
STIFFNESS, DAMPING, REST_LENGTH, CUBIC, CUBIC_RANGE = range(5)
# Rows of `Block.rings`.
AREA_STIFFNESS, REST_AREA, RING_SIZE = range(3)
# Rows of `Block.whole_scene`. A refused run leaves 1 in the lanes of OVERFLOW that caused it.
IMPULSE_QUANTUM, CONTACT_STIFFNESS, LARGEST_STILL, OVERFLOW = range(4)
# Columns of `Track.cursors`.
PIECE, LAST_PIECE, OFFSET, TERMS = range(4)
# Columns of `Block.joined`. The constants other than the rest length are a spring's *material*.
NEAR, FAR, MATERIAL_PLACE, REST_PLACE = range(4)
# Columns of `Block.tiles`.
BUNDLE, SLOT = range(2)


class Constants(NamedTuple):
    """The tables of a `Block`, each as doubles (scenes, rows, items)."""

    whole_scene: Array
    nodes: Array
    springs: Array  # of one scene only, where it serves them all
    rings: Array
    indenter_radii: Array
    degree: int


class Track(NamedTuple):
    """One signal of each scene, and the pieces that are now in force."""

    breaks: Array  # of all the scenes, end to end
    coefficients: Array  # likewise
    cursors: Indices  # (scenes, 4): the next piece and the last in `breaks`; where the next starts
    current: Array  # a table of coefficients, three rows a power
    origins: Array  # (1, lanes) s: where the current pieces start; NaN before the first
    points: int  # nodes or indenters; 0 where the signal is not used
    moves: bool


class Pairs(NamedTuple):
    """Pairs of nodes that may touch, a pair to a lane. Inert pairs fill what is left of a bundle.

    They are all of one kind, and the other array is empty.
    """

    runs: Int32s  # (bundles, 2): each end is neighbouring slots, from this one
    loose: Int32s  # (bundles, 2, lanes): each end is any slots


class Block(NamedTuple):
    whole_scene: Array  # doubles, a slot a lane
    given: Array  # doubles in SI units: the start, and then the state that was last recorded
    nodes: Array
    records: Array  # the nodes again, as loose springs reach them; empty for runs
    springs: Array  # a slot a lane for each bundle; bundles with like constants may share theirs
    rings: Array  # a slot a lane for each ring
    indenter_radii: Array  # a slot a lane for each indenter
    anchor: Track
    force: Track
    indenter: Track
    joined: Int32s  # (bundles + 3, 4): the springs' ends, and their places in `springs`
    far: Int32s  # (bundles, lanes): loose springs' far ends, in bytes into `records`
    tiles: Indices  # (tiles + 1, 2): where each starts. Its nodes have no spring in a later tile
    shares: Indices  # (threads + 1,): the tile at which each thread starts
    loops: Indices  # the slots round each ring, end to end
    loop_starts: Indices  # (rings + 1,)
    scenes: int  # side by side in the lanes
    slots: int  # in use; a table has spare ones after them
    degree: int  # the most springs at one node
    has_cubic: bool
    has_contact: bool
