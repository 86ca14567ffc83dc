"""The order in which bundles are pulled: in tiles that the cache holds, and in threads' shares."""

from typing import NamedTuple

import numpy as np

from council.contract.particles.scene import Indices

TILE = 16  # groups of nodes, a lane's worth each, whose springs are pulled before they move


class Tiling(NamedTuple):
    order: Indices  # of the bundles
    tiles: Indices  # this and the next are a `Block`'s
    shares: Indices


def one_tile(bundles: int, slots: int) -> tuple[Indices, Indices]:
    """The tiles and the shares of a small block."""
    return np.array([[0, 0], [bundles, slots]]), np.array([0, 1])


def tiled(
    first: Indices, reach: tuple[Indices, Indices], slots: int, width: int, threads: int
) -> Tiling:
    """For one scene's bundles, which are in the order of the slots `first`.

    `reach` is the lowest slot that each touches, and the highest. Tile 0 has no nodes. It holds the
    bundles that reach from one share into another.
    """
    group = first // width
    work = (np.bincount(group, minlength=-(-slots // width)) + 1).cumsum()
    share = (work - 1) * threads // work[-1]
    starts_share = np.append(True, share[1:] != share[:-1])
    starts_tile = starts_share | (np.arange(len(work)) % TILE == 0)
    tile_of_group = starts_tile.cumsum()

    tile = tile_of_group[group]
    lowest, highest = (slot // width for slot in reach)
    tile[share[lowest] != share.take(highest, mode="clip")] = 0
    # A node moves in the last tile that touches it.
    ready = np.append(0, np.flatnonzero(starts_tile))
    np.minimum.at(ready, tile, lowest)
    ready = np.minimum.accumulate(ready[:0:-1])[::-1]

    tiles = np.zeros((tile_of_group[-1] + 2, 2), np.int64)
    tiles[1:, 0] = np.bincount(tile, minlength=len(tiles) - 1).cumsum()
    tiles[1:, 1] = np.append(ready * width, slots)
    shares = np.append(tile_of_group[starts_share], len(tiles) - 1)
    shares[0] = 0
    # Bundles of one span read memory in order, and do not sum into the same nodes.
    turn = tile * (slots + width) + reach[1] - first
    return Tiling(turn.argsort(kind="stable"), tiles, shares)
