"""Run scenes: choose how they share lanes and threads, and drive the compiled step."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import chain
from math import inf
from typing import NamedTuple

import numba
import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.transforms import relabelled
from council.errors import InputError, Unsupported
from council.solvers.tissue import bundles
from council.solvers.tissue.block import CLAMP_HITS, OVERFLOW, Block, Pairs
from council.solvers.tissue.cache import keep_compiled
from council.solvers.tissue.constants import MASS_RATIO
from council.solvers.tissue.fixed import LIMIT
from council.solvers.tissue.lanes import WIDTH
from council.solvers.tissue.neighbours import near_pairs, search
from council.solvers.tissue.numbering import better_order
from council.solvers.tissue.pack import pack
from council.solvers.tissue.step import advance

ALL_PAIRS = 64  # nodes, up to which testing every pair for contact beats a broad phase
CHUNK = 4096  # nodes that are packed together: enough to spread the cost, few enough to stay cached
BURST = 2**24  # node-steps a call, so that an interrupt is heard
THREADED = 2**20  # node-steps, under which starting threads costs more than it saves

keep_compiled(advance, search)


class _Job(NamedTuple):
    dt: float
    steps: int
    stride: int
    body: bool
    clamp: float


def simulate(
    scene: Scene, dt: float, steps: int, damping: str = "body", clamp: float | None = None
) -> Trajectory:
    """Tethers damp against the `body` (their anchors) or the `world`; `clamp` is in metres."""
    x, v, hits = _simulate([scene], _job(dt, steps, 1, damping, clamp))
    return Trajectory(x[0], v[0], int(hits[0]), {"mass": scene.mass})


def simulate_batch(
    scenes: Sequence[Scene],
    dt: float,
    steps: int,
    stride: int = 1,
    damping: str = "body",
    clamp: float | None = None,
) -> Trajectory:
    """Scenes of one topology. Each gives the same bits as it does alone."""
    x, v, hits = _simulate(scenes, _job(dt, steps, stride, damping, clamp))
    return Trajectory(x, v, hits, {"mass": np.array([scene.mass for scene in scenes])})


def _job(dt: float, steps: int, stride: int, damping: str, clamp: float | None) -> _Job:
    if damping not in ("body", "world"):
        raise InputError(f"tissue's option `damping` is {damping!r}; give body or world")
    if clamp is not None and not (isinstance(clamp, int | float) and clamp > 0):
        raise InputError(f"tissue's option `clamp` is {clamp!r}; give a positive number of metres")
    return _Job(float(dt), int(steps), int(stride), damping == "body", float(clamp or inf))


def _simulate(scenes: Sequence[Scene], job: _Job) -> tuple[Array, Array, np.ndarray]:
    if any(scene.topology != scenes[0].topology for scene in scenes[1:]):
        raise InputError("tissue's own batches need one topology; use `load_solver` to mix them")
    order = better_order(scenes[0], job.steps)
    if order is None:
        return _as_numbered(scenes, job)
    _as_numbered(scenes, job._replace(steps=0))  # so that a refusal names the user's own node
    x, v, hits = _as_numbered([relabelled(scene, order) for scene in scenes], job)
    back = order.argsort()
    for state in chain(*x, *v):  # in place, since a trajectory may fill the memory
        state[:] = state.take(back, axis=0)
    return x, v, hits


def _as_numbered(scenes: Sequence[Scene], job: _Job) -> tuple[Array, Array, np.ndarray]:
    count, size = len(scenes), len(scenes[0].mass)
    shape = count, job.steps // job.stride + 1, size, 3
    (x, v), hits = np.empty((2, *shape)), np.zeros(count, np.int64)
    threads = 1
    if count * size * job.steps >= THREADED:
        threads = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    chunk = _chunk(scenes, threads)

    def run_chunk(start: int) -> None:
        with np.errstate(all="ignore"):  # the kernel refuses what is not finite
            blocks = pack(scenes[start : start + chunk], job.dt)
        for block in blocks:
            own = slice(start, start + block.width)
            _run(block, job, x[own], v[own], start, count)
            if job.clamp < inf:
                by_lane = block.nodes[CLAMP_HITS].reshape(-1, block.width).sum(axis=0)
                hits[own] = by_lane[: count - start]
            start += block.width

    starts = range(0, count, chunk)
    if threads == 1 or len(starts) == 1:
        for start in starts:
            run_chunk(start)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(run_chunk, starts))
    return x, v, hits


def _chunk(scenes: Sequence[Scene], threads: int) -> int:
    """How many scenes to pack together. A large one fills the lanes by itself."""
    size = len(scenes[0].mass)
    collides = size > ALL_PAIRS and any(scene.contact.stiffness for scene in scenes)
    if collides or size > min(16 * len(scenes), CHUNK // WIDTH):
        return 1
    return WIDTH * min(CHUNK // (WIDTH * size), -(-len(scenes) // (WIDTH * threads)))


def _run(block: Block, job: _Job, x: Array, v: Array, first: int, count: int) -> None:
    """Fill `x` and `v` for the block, whose first scene is number `first` of `count`."""
    state, size = 0, x.shape[2]
    while state <= job.steps:
        near, leeway = bundles.NO_PAIRS, inf
        last = min(job.steps, state + BURST // block.slots)
        if block.has_contact and size <= ALL_PAIRS:
            near = _all_pairs(size, block.width)
        elif block.has_contact and state == 0:
            last = 0  # the broad phase needs a start that is in range
        elif block.has_contact:
            pairs, leeway = near_pairs(block.nodes, size)
            near = bundles.as_they_come(pairs, size)
        state = advance(
            block, near, leeway, job.dt, job.body, job.clamp, state, last, job.stride, x, v
        )
        if state < 0:
            lane = int(block.scenes[OVERFLOW].argmax()) % block.width
            name = f"scene {first + lane} of {count}" if count > 1 else "the scene"
            raise Unsupported(_overflow(name, -1 - state, job))


@cache
def _all_pairs(size: int, width: int) -> Pairs:
    pairs = np.ascontiguousarray(np.transpose(np.triu_indices(size, 1)))
    return bundles.across_scenes(pairs) if width > 1 else bundles.as_they_come(pairs, size)


def _overflow(name: str, state: int, job: _Job) -> str:
    limits = (
        f"tissue's integers hold {LIMIT:g} m and {LIMIT:g} m/s on each axis, anchors included, "
        f"and the momentum of at most {MASS_RATIO:g} times the lightest mass at that speed"
    )
    if state == 0:
        return f"{name} starts out of range: {limits}; move it or scale it down"
    return (
        f"{name} would overflow at step {state} (t = {state * job.dt:g} s): {limits}; "
        f"if dt = {job.dt:g} s is unstable use a smaller step, otherwise scale the scene down"
    )
