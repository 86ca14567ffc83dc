"""Run scenes: choose how they share lanes and threads, and drive the compiled step."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from functools import cache
from itertools import chain
from math import inf
from threading import Lock
from typing import Any, NamedTuple

import numba
import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene
from council.contract.particles.trajectory import Trajectory
from council.contract.transforms import relabelled
from council.errors import InputError, Unsupported
from council.solvers.tissue import bundles
from council.solvers.tissue.arithmetic import Format
from council.solvers.tissue.block import CLAMP_HITS, OVERFLOW, Block, Pairs
from council.solvers.tissue.dispatch import entry
from council.solvers.tissue.meeting import ABANDONED, GATE_CELLS
from council.solvers.tissue.neighbours import near_pairs
from council.solvers.tissue.numbering import better_order
from council.solvers.tissue.pack import pack
from council.solvers.tissue.step import Burst, advance

ALL_PAIRS = 64  # nodes, up to which testing every pair for contact beats a broad phase
BLOCK = 4096  # nodes, up to which scenes that lie side by side stay cached
CHUNK = 4096  # nodes that are packed together: enough to spread the cost, few enough to stay cached
BURST = 2**24  # node-steps a call, so that an interrupt is heard
THREADED = 2**20  # node-steps, under which starting threads costs more than it saves
SHARE = 4096  # nodes of one scene, under which a thread waits more than it works


class _Job(NamedTuple):
    numbers: Format
    advance: Any  # compiled for those numbers
    dt: float
    steps: int
    stride: int
    body: bool
    clamp: float


def adapter_for(numbers: Format) -> tuple[Callable[..., Trajectory], Callable[..., Trajectory]]:
    """`simulate` and `simulate_batch` in one number format."""
    compiled = entry(advance, numbers.name)

    def simulate(
        scene: Scene, dt: float, steps: int, damping: str = "body", clamp: float | None = None
    ) -> Trajectory:
        """Tethers damp against the `body` (their anchors) or the `world`; `clamp` is in metres."""
        job = _Job(numbers, compiled, float(dt), int(steps), 1, *_options(damping, clamp))
        x, v, hits = _simulate([scene], job)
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
        job = _Job(numbers, compiled, float(dt), int(steps), int(stride), *_options(damping, clamp))
        x, v, hits = _simulate(scenes, job)
        return Trajectory(x, v, hits, {"mass": np.array([scene.mass for scene in scenes])})

    return simulate, simulate_batch


def _options(damping: str, clamp: float | None) -> tuple[bool, float]:
    if damping not in ("body", "world"):
        raise InputError(f"tissue's option `damping` is {damping!r}; give body or world")
    if clamp is not None and not (isinstance(clamp, int | float) and clamp > 0):
        raise InputError(f"tissue's option `clamp` is {clamp!r}; give a positive number of metres")
    return damping == "body", float(clamp or inf)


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
    chunk = _chunk(scenes, job.numbers.width, threads)
    starts = range(0, count, chunk)
    threads_a_scene = max(min(threads // len(starts), size // SHARE), 1)

    # Threads that pack small scenes at once spend their time handing each other Python's lock.
    packing = Lock() if size < SHARE else nullcontext()

    def run_chunk(start: int) -> None:
        with packing, np.errstate(all="ignore"):  # the kernel refuses what is not finite
            blocks = pack(job.numbers, scenes[start : start + chunk], job.dt, threads_a_scene)
        for block in blocks:
            own = slice(start, start + block.scenes)
            _run(block, job, x[own], v[own], start, count)
            if job.clamp < inf:
                by_lane = block.given[CLAMP_HITS].reshape(-1, block.scenes).sum(axis=0)
                hits[own] = by_lane[: count - start]
            start += block.scenes

    _each(run_chunk, starts, threads)
    return x, v, hits


def _each(function: Callable[[int], Any], items: range, threads: int) -> list[Any]:
    if threads == 1 or len(items) == 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))


def _chunk(scenes: Sequence[Scene], width: int, threads: int) -> int:
    """How many scenes to pack together. A large one fills the lanes by itself."""
    size = len(scenes[0].mass)
    collides = size > ALL_PAIRS and any(scene.contact.stiffness for scene in scenes)
    if collides or size > min(16 * len(scenes), BLOCK // width):
        return 1
    return width * min(CHUNK // (width * size), -(-len(scenes) // (width * threads)))


def _run(block: Block, job: _Job, x: Array, v: Array, first: int, count: int) -> None:
    """Fill `x` and `v` for the block, whose first scene is number `first` of `count`."""
    state, size, numbers = 0, x.shape[2], job.numbers
    clamp = job.clamp / numbers.length_unit
    while state <= job.steps:
        near, leeway = bundles.NO_PAIRS, inf
        last = min(job.steps, state + BURST // block.slots)
        if block.has_contact and size <= ALL_PAIRS:
            near = _all_pairs(size, block.scenes, numbers.width)
        elif block.has_contact and state == 0:
            last = 0  # the broad phase needs a start that is in range
        elif block.has_contact:
            pairs, leeway = near_pairs(numbers, block.nodes, size)
            near = bundles.as_they_come(pairs, size, numbers.width)
        burst = Burst(state, last, job.stride, job.dt, job.body, clamp, near, leeway)
        state = _advance_together(job, block, burst, x, v)
        if state < 0:
            lane = int(block.whole_scene[OVERFLOW].argmax()) % block.scenes
            name = f"scene {first + lane} of {count}" if count > 1 else "the scene"
            raise Unsupported(_overflow(name, -1 - state, job))


def _advance_together(job: _Job, block: Block, burst: Burst, x: Array, v: Array) -> int:
    """With a thread for each of the block's shares."""
    threads, gate = len(block.shares) - 1, np.zeros(GATE_CELLS, np.int64)
    if threads == 1:
        return job.advance(block, burst, 0, gate, x, v)

    def advance_share(thread: int) -> int:
        try:
            return job.advance(block, burst, thread, gate, x, v)
        finally:
            gate[ABANDONED] = 1

    with ThreadPoolExecutor(threads - 1) as pool:
        try:
            others = pool.map(advance_share, range(1, threads))
            state = advance_share(0)
        finally:
            gate[ABANDONED] = 1  # after an interrupt, so that no thread waits for this one
        list(others)
    return state


@cache
def _all_pairs(size: int, scenes: int, width: int) -> Pairs:
    pairs = np.ascontiguousarray(np.transpose(np.triu_indices(size, 1)))
    if scenes > 1:
        return bundles.across_scenes(pairs, width)
    return bundles.as_they_come(pairs, size, width)


def _overflow(name: str, state: int, job: _Job) -> str:
    limits = f"{job.numbers.name}'s integers hold {job.numbers.holds}"
    if state == 0:
        return f"{name} starts out of range: {limits}; move it or scale it down"
    return (
        f"{name} would overflow at step {state} (t = {state * job.dt:g} s): {limits}; "
        f"if dt = {job.dt:g} s is unstable use a smaller step, otherwise scale the scene down"
    )
