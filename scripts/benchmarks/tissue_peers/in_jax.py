"""JAX: all the steps in one compiled loop, with a device for each core."""

import os
from collections.abc import Callable
from functools import partial
from math import prod

import jax
import jax.numpy as jnp
import numpy as np
from jax.typing import ArrayLike

from council.contract.arrays import Array

from .work import DAMPING, DT, STIFFNESS, TETHER_DAMPING, TETHER_STIFFNESS, Variants, Work

_stored = jax.lax.optimization_barrier  # or XLA computes the value again for each of its readers


def variants(work: Work, cores: int) -> Variants:
    devices = cores if work.closed else 1
    os.environ["XLA_FLAGS"] = "--xla_cpu_prefer_vector_width=512"
    jax.config.update("jax_num_cpu_devices", devices)
    if work.pairs is not None:
        yield "list of pairs", _runner(work, _listed, devices, 1)
        yield "a scatter of pairs", _runner(work, _scattered, devices, 1)
        return
    if work.closed:
        for block in 64, 128, 256:
            yield f"stencil, {block} scenes innermost", _runner(work, _stencil, devices, block)
    else:
        yield "stencil", _runner(work, _stencil, devices, 1)
    yield "list of pairs", _runner(work, _listed, devices, 64)
    yield "stencil in float64", _in_doubles(work, devices)


def _in_doubles(work: Work, devices: int) -> Callable[[], Array]:
    """The other variants share the process, and must stay in singles."""
    with jax.enable_x64(True):
        run = _runner(work, _stencil, devices, 64)

    def simulate() -> Array:
        with jax.enable_x64(True):
            return run()

    return simulate


def _scale(d: jax.Array, w: jax.Array, rest: ArrayLike) -> jax.Array:
    """A spring's tension over its length."""
    inverse = jax.lax.rsqrt(d[0] * d[0] + d[1] * d[1] + d[2] * d[2])
    rate = (w[0] * d[0] + w[1] * d[1] + w[2] * d[2]) * inverse
    return STIFFNESS * (1 - rest * inverse) + DAMPING * rate * inverse


def _pulls(work: Work, x: jax.Array, v: jax.Array) -> jax.Array:
    pairs, rest = work.springs()
    d, w = (a[:, pairs[:, 1]] - a[:, pairs[:, 0]] for a in (x, v))
    return _stored(_scale(d, w, jnp.asarray(rest)[:, None]) * d)


def _listed(work: Work, x: jax.Array, v: jax.Array) -> jax.Array:
    """Any mesh, as tissue takes it. Each node gathers its first spring, then its second, and so on.

    A rank that few nodes have is scattered instead.
    """
    pull, upper = _pulls(work, x, v), work.springs()[0][:, 1]
    starts, springs, others = work.around_nodes()
    signs = np.float32(np.where(upper[springs] == others, 1, -1))[:, None]
    degrees, force = np.diff(starts), jnp.zeros_like(x)
    common = int(np.quantile(degrees, 0.75))
    for rank in range(common):
        chosen = np.minimum(starts[:-1] + rank, len(springs) - 1)
        force += pull[:, springs[chosen]] * (signs[chosen] * (rank < degrees)[:, None])
    nodes = np.arange(len(degrees)).repeat(degrees)
    rare = np.arange(len(springs)) - starts[nodes] >= common
    if not rare.any():
        return force
    return force.at[:, nodes[rare]].add(pull[:, springs[rare]] * signs[rare])


def _scattered(work: Work, x: jax.Array, v: jax.Array) -> jax.Array:
    pull, (i, j) = _pulls(work, x, v), work.springs()[0].T
    return jnp.zeros_like(x).at[:, i].add(pull, indices_are_sorted=True).at[:, j].add(-pull)


def _stencil(work: Work, x: jax.Array, v: jax.Array) -> jax.Array:
    """A regular mesh only. Halos and slices are over ten times as fast as `roll`."""
    nodes, force = x.shape[1], jnp.zeros_like(x)
    offsets = [span * prod(work.grid[axis + 1 :]) for axis, span, _ in work.links]
    halo = max(offsets)
    wide = [_stored(jnp.concatenate([a[:, -halo:], a, a[:, :halo]], 1)) for a in (x, v)]
    for offset, (axis, _, rest) in zip(offsets, work.links, strict=True):
        d, w = (
            a[:, halo : halo + nodes + offset] - a[:, halo - offset : halo + nodes] for a in wide
        )
        scale = _scale(d, w, rest)
        if not work.closed:
            along = np.arange(nodes + offset) // offset % work.grid[axis]
            scale *= np.float32(along > 0)[:, None]
        pull = _stored(scale) * d
        force += pull[:, offset:] - pull[:, :-offset]
    return force


def _runner(work: Work, springs: Callable, devices: int, block: int) -> Callable[[], Array]:
    """Arrays are (3, nodes, scenes)."""
    nodes, block = len(work.anchor), min(block, len(work.mass) // devices)
    anchor = jnp.asarray(work.anchor.T[..., None])

    def run(start: jax.Array) -> jax.Array:
        def step(_: int, state: tuple) -> tuple:
            x, v = state
            tether = TETHER_STIFFNESS * (anchor - x) - TETHER_DAMPING * v
            v = v + start[3] * (tether + springs(work, x, v))
            return x + DT * v, v

        return jax.lax.fori_loop(0, work.steps, step, (start[:3], jnp.zeros_like(start[:3])))[0]

    given = np.dstack([work.position, DT / work.mass]).reshape(-1, block, nodes, 4)
    start = jnp.asarray(given.transpose(0, 3, 2, 1).reshape(devices, -1, 4, nodes, block))
    run_all = jax.pmap(partial(jax.lax.map, run))

    def simulate() -> Array:
        x = np.asarray(run_all(start)).reshape(-1, 3, nodes, block)
        return x.transpose(0, 3, 2, 1).reshape(work.position.shape)

    return simulate
