"""Taichi on the CPU, in float32 with fast mathematics, laid out so that inner loops vectorise."""

from collections.abc import Callable
from math import prod

import numpy as np
import taichi as ti

from council.contract.arrays import Array

from .work import DAMPING, DT, STIFFNESS, TETHER_DAMPING, TETHER_STIFFNESS, Variants, Work


def variants(work: Work, cores: int) -> Variants:
    # Taichi's own splitting of loops leaves a short one, such as that over blocks, on one thread.
    threads = {"cpu_max_num_threads": cores, "make_cpu_multithreading_loop": not work.closed}
    ti.init(ti.cpu, fast_math=True, offline_cache=False, **threads)
    if work.pairs is not None:
        yield "each node's springs", _mesh(work, once=False)
        if cores == 1:
            yield "each spring once", _mesh(work, once=True)
    elif work.closed:
        for block in (1, 16, 32):
            yield f"{block} scenes innermost", _rings(work, block)
    else:
        for rows in (False, True):
            yield "a loop over rows" if rows else "a loop over nodes", _lattice(work, rows)


@ti.func
def _pull(d, w, rest):
    inverse = ti.rsqrt(d.norm_sqr())
    return (STIFFNESS * (1 - rest * inverse) + DAMPING * w.dot(d) * inverse * inverse) * d


def _vectors(*shape: int) -> ti.Field:
    return ti.Vector.field(3, ti.f32, shape, layout=ti.Layout.SOA)


def _rings(work: Work, block: int) -> Callable[[], Array]:
    """A thread takes a block of scenes through all the steps, so they stay in its cache."""
    scenes, nodes = work.mass.shape
    shape, steps, links = (scenes // block, nodes, block), work.steps, work.links
    x, v, force, anchor = _vectors(*shape), _vectors(*shape), _vectors(*shape), _vectors(nodes)
    kick = ti.field(ti.f32, shape)
    anchor.from_numpy(np.float32(work.anchor))
    kick.from_numpy(np.float32(DT / work.mass).reshape(-1, block, nodes).swapaxes(1, 2).copy())
    start = np.float32(work.position).reshape(-1, block, nodes, 3).swapaxes(1, 2).copy()

    @ti.kernel
    def run():
        ti.loop_config(block_dim=1)
        for b in range(shape[0]):
            for _ in range(steps):
                for i in range(nodes):
                    for link in ti.static(links):
                        j = (i + link[1]) % nodes
                        for s in range(block):
                            f = _pull(x[b, j, s] - x[b, i, s], v[b, j, s] - v[b, i, s], link[2])
                            force[b, i, s] = force[b, i, s] + f  # `+=` would be atomic
                            force[b, j, s] = force[b, j, s] - f
                for i in range(nodes):
                    home = anchor[i]
                    for s in range(block):
                        f = TETHER_STIFFNESS * (home - x[b, i, s]) - TETHER_DAMPING * v[b, i, s]
                        v[b, i, s] = v[b, i, s] + kick[b, i, s] * (force[b, i, s] + f)
                        x[b, i, s] = x[b, i, s] + DT * v[b, i, s]
                        force[b, i, s] = ti.Vector([0.0, 0.0, 0.0])

    def simulate() -> Array:
        x.from_numpy(start)
        v.fill(0)
        run()
        return x.to_numpy().swapaxes(1, 2).reshape(scenes, nodes, 3)

    return simulate


def _lattice(work: Work, rows: bool) -> Callable[[], Array]:
    """Each spring's force is stored once and read by both ends, which needs no atomics."""
    nodes, rest = len(work.anchor), work.links[0][2]
    offsets = [prod(work.grid[axis + 1 :]) for axis in range(3)]
    pad, row = offsets[0], offsets[0] if rows else 1
    x, v, anchor = (_vectors(nodes + 2 * pad) for _ in range(3))
    pulls = [_vectors(nodes + 2 * pad) for _ in offsets]
    present, kick = _vectors(nodes + 2 * pad), ti.field(ti.f32, nodes + 2 * pad)

    def padded(values: Array, fill: float = 0) -> Array:
        margins = [(pad, pad)] + [(0, 0)] * (values.ndim - 1)
        return np.pad(np.float32(values), margins, constant_values=fill)

    anchor.from_numpy(padded(work.anchor))
    kick.from_numpy(padded(DT / work.mass[0]))
    present.from_numpy(padded(work.grid > np.indices(work.grid).reshape(3, -1).T + 1))
    start = padded(work.position[0], -1)

    @ti.kernel
    def step():
        ti.loop_config(block_dim=1 if rows else 1024)
        for r in range(nodes // row):
            for a in ti.static(range(3)):
                for k in range(row):
                    i = pad + r * row + k
                    j = i + offsets[a]
                    pulls[a][i] = present[i][a] * _pull(x[j] - x[i], v[j] - v[i], rest)
        ti.loop_config(block_dim=1 if rows else 1024)
        for r in range(nodes // row):
            for k in range(row):
                i = pad + r * row + k
                f = TETHER_STIFFNESS * (anchor[i] - x[i]) - TETHER_DAMPING * v[i]
                for a in ti.static(range(3)):
                    f += pulls[a][i] - pulls[a][i - offsets[a]]
                v[i] = v[i] + kick[i] * f
                x[i] = x[i] + DT * v[i]

    def simulate() -> Array:
        x.from_numpy(start)
        v.fill(0)
        for _ in range(work.steps):
            step()
        return x.to_numpy()[None, pad:-pad]

    return simulate


def _mesh(work: Work, once: bool) -> Callable[[], Array]:
    """A node sums its springs in registers, and its numbers lie together.

    On one thread it can also give each spring's force to the other end, with no atomics.
    """
    nodes, (starts, springs, others) = len(work.anchor), work.around_nodes()
    owners = np.arange(nodes).repeat(np.diff(starts))
    kept = others > owners if once else others >= 0
    x, v, force, anchor = (ti.Vector.field(3, ti.f32) for _ in range(4))
    ti.root.dense(ti.i, nodes).place(x, v, force)
    ti.root.dense(ti.i, nodes).place(anchor)
    kick, first = ti.field(ti.f32, nodes), ti.field(ti.i32, nodes + 1)
    other, rest = ti.field(ti.i32, int(kept.sum())), ti.field(ti.f32, int(kept.sum()))
    anchor.from_numpy(np.float32(work.anchor))
    kick.from_numpy(np.float32(DT / work.mass[0]))
    first.from_numpy(np.int32(owners[kept].searchsorted(np.arange(nodes + 1))))
    other.from_numpy(np.int32(others[kept]))
    rest.from_numpy(np.float32(work.springs()[1][springs[kept]]))

    @ti.kernel
    def step():
        for i in range(nodes):
            here, moving, total = x[i], v[i], force[i]
            for s in range(first[i], first[i + 1]):
                j = other[s]
                f = _pull(x[j] - here, v[j] - moving, rest[s])
                total += f
                if ti.static(once):
                    force[j] = force[j] - f
            force[i] = total
        for i in range(nodes):
            f = force[i] + TETHER_STIFFNESS * (anchor[i] - x[i]) - TETHER_DAMPING * v[i]
            v[i] = v[i] + kick[i] * f
            x[i] = x[i] + DT * v[i]
            force[i] = ti.Vector([0.0, 0.0, 0.0])

    def simulate() -> Array:
        x.from_numpy(np.float32(work.position[0]))
        v.fill(0)
        for _ in range(work.steps):
            step()
        return x.to_numpy()[None]

    return simulate
