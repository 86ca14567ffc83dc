"""Pinned hashes of whole trajectories: the same bits in any batch, lane, thread and CPU."""

import json
import multiprocessing
import os
import platform
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numba
import numpy as np
import pytest
from llvmlite import binding
from tissue_scenes import DT, PINNED, SCENES, STEPS, body, digest, digests, pinned, resumed

from council import Springs, Unsupported
from council.solvers import tissue
from council.solvers.tissue import adapter, bundles, fixed, numbering, pack
from council.solvers.tissue.dispatch import entry


def test_the_pinned_hashes():
    assert digests() == PINNED


@pytest.mark.parametrize("size", [2, 8, 9, 17, 33])
def test_any_batch_size_and_lane(numbers, solver, size):
    """Its neighbours have other masses, signals and features."""
    others = [body(seed) for seed in range(size)]
    others[1] = replace(
        others[1], mass=1e3, force=0, contact=replace(others[1].contact, stiffness=0)
    )
    for lane in range(size):
        scenes = [*others[:lane], pinned("small"), *others[lane + 1 :]]
        assert (
            digest(*solver.simulate_batch(scenes, DT, STEPS).split()[lane])
            == PINNED[numbers]["small"]
        )


GRAPHS = {  # the pairs, and how many inert springs their trail needs
    "one spring": ([[1, 0]], 0),
    "chain": ([[1, 2], [0, 1], [2, 3], [3, 4]], 0),
    "triangle": ([[0, 1], [1, 2], [2, 0]], 0),
    "star": ([[2, 0], [2, 1], [2, 3], [4, 2], [2, 5]], 2),
    "repeated pair": ([[0, 1], [1, 0], [0, 1], [4, 5]], 1),
    "loops in a row": ([[0, 1], [1, 0], [1, 2], [2, 1], [2, 3], [3, 2], [4, 5], [5, 4]], 3),
}


@pytest.mark.parametrize("name", GRAPHS)
@pytest.mark.parametrize("cubic", [False, True])
def test_a_batch_pulls_each_spring_of_any_graph_once(solver, name, cubic):
    pairs, inert = GRAPHS[name]
    constants = np.random.default_rng(0).uniform(0, 0.5, (2, 3 + cubic, len(pairs)))
    scenes = [replace(body(1, 6, set()), springs=Springs(pairs, *own)) for own in constants]
    batch = solver.simulate_batch(scenes, DT, 5)
    for scene, part in zip(scenes, batch.split(), strict=True):
        assert digest(*part) == digest(*solver.simulate(scene, DT, 5))
    assert bundles.trail(scenes[0].springs.pairs.tobytes()).shape == (3, len(pairs) + inert)


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("name", SCENES)
def test_any_thread_count(numbers, solver, monkeypatch, threads, name):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    monkeypatch.setattr(adapter, "THREADED", 0)
    batch = solver.simulate_batch([pinned(name)] * (6 if name == "large" else 43), DT, STEPS)
    assert {digest(*part) for part in batch.split()} == {PINNED[numbers][name]}


def mesh(seed, nodes, loose):
    """Every feature, on springs that reach a short way along the numbering."""
    rng, scene = np.random.default_rng(seed), body(seed, nodes)
    scene = replace(scene, rings=replace(scene.rings, stiffness=0.01))
    spans = rng.integers(1, 60, (nodes, 3)) if loose else np.array([[1, 7, 40]])
    low = np.arange(nodes).repeat(3)
    pairs = np.c_[low, low + np.broadcast_to(spans, (nodes, 3)).ravel()]
    pairs = pairs[pairs[:, 1] < nodes]
    springs = Springs(pairs, *rng.uniform(0, 0.5, (3, len(pairs))), cubic=0.01)
    return replace(scene, springs=springs)


@pytest.fixture
def sharing(monkeypatch):
    """Sets the threads among which even a small scene is shared."""
    monkeypatch.setattr(adapter, "THREADED", 0)
    monkeypatch.setattr(adapter, "SHARE", 1)
    return lambda threads: monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)


@pytest.mark.parametrize("loose", [False, True])
def test_one_scene_on_any_threads(solver, sharing, loose):
    scene, found = mesh(1, 403, loose), set()
    for threads in 1, 2, 3, 7:
        sharing(threads)
        result = solver.simulate_batch([scene], DT, 15, 7, clamp=0.1)
        found.add((digest(*result), int(result.clamp_hits[0])))
    assert len(found) == 1 and result.clamp_hits[0] > 0
    (block,) = pack.pack(fixed.FORMAT, [scene], DT, 7)
    assert len(block.shares) == 8 and block.tiles[1, 0] > 0 and bool(block.far.size) == loose


def test_every_thread_count_refuses_at_the_same_step(solver, sharing):
    scene = replace(mesh(2, 300, True), force=np.outer(np.arange(300) == 290, [3000, 0, 0]))
    reasons = set()
    for threads in 1, 2, 5:
        sharing(threads)
        with pytest.raises(Unsupported, match="would overflow at step") as refusal:
            solver.simulate(scene, DT, 200)
        reasons.add(str(refusal.value))
    assert len(reasons) == 1


@pytest.mark.parametrize("lost", [0, 1])
def test_no_thread_waits_for_one_that_raised(sharing, monkeypatch, lost):
    def failing_entry(function, variant):
        compiled = entry(function, variant)

        def advance(block, burst, thread, *rest):
            if thread == lost:
                raise MemoryError
            return compiled(block, burst, thread, *rest)

        return advance

    sharing(2)
    monkeypatch.setattr(adapter, "entry", failing_entry)
    simulate, _ = adapter.adapter_for(fixed.FORMAT)
    with pytest.raises(MemoryError):
        simulate(mesh(3, 200, False), DT, 5)


def _threaded_digest():
    return digest(*tissue.simulate_batch([pinned("small")] * 20, DT, STEPS).split()[-1])


def test_threads_work_in_a_forked_child(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    monkeypatch.setattr(adapter, "THREADED", 0)
    assert _threaded_digest() == PINNED["tissue"]["small"]
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(_threaded_digest()), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0 and answers.get() == PINNED["tissue"]["small"]


ON_ANOTHER_CPU = """
import json, tissue_scenes
from council.solvers.tissue import fixed
print(json.dumps([fixed.FORMAT.width, tissue_scenes.digests()]))
"""


@pytest.mark.parametrize(
    ("cpu", "features", "lanes"), [("generic", "", 8), ("x86-64-v3", "+avx,+avx2", 4)]
)
def test_any_cpu(cpu, features, lanes):
    """The first has AVX-512's lanes, but on x86 no fused multiply-add. The second is AVX2."""
    if cpu != "generic" and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip(f"{platform.machine()} here cannot run AVX2")
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": features}
    output = subprocess.check_output(
        [sys.executable, "-c", ON_ANOTHER_CPU], env=environment, cwd=Path(__file__).parents[2]
    )
    assert json.loads(output) == [lanes, PINNED]


@pytest.mark.parametrize("name", SCENES)
def test_pauses_change_nothing(solver, monkeypatch, name):
    whole = solver.simulate(pinned(name), DT, STEPS)
    monkeypatch.setattr(adapter, "BURST", 40)
    for stride in 1, 7, STEPS + 1:
        paused = solver.simulate_batch([pinned(name)], DT, STEPS, stride)
        assert digest(*paused) == digest(*whole.every(stride))


@pytest.mark.parametrize("seed", range(6))
def test_the_broad_phase_finds_every_pair(solver, monkeypatch, seed):
    drift, steps = (10 * seed, 200) if solver is tissue else (seed, 70)  # within each one's range
    rng = np.random.default_rng(seed)
    scene = body(seed, 150, {"contact"})
    radius = rng.choice([0, 0.02, 0.1, 0.2, 1], 150, p=[0.1, 0.3, 0.4, 0.18, 0.02])
    scene = replace(scene, contact=replace(scene.contact, radius=radius))
    scene = resumed(scene, scene.position / 2, scene.velocity + drift)
    listed = solver.simulate(scene, DT, steps)
    monkeypatch.setattr(adapter, "ALL_PAIRS", 150)
    assert digest(*listed) == digest(*solver.simulate(scene, DT, steps))
    assert (listed.velocities[-1] != listed.velocities[0]).any(axis=1).sum() > 50


@pytest.mark.parametrize(("scenes", "hub"), [(1, 256), (2, 3)])
def test_a_scattered_mesh_is_numbered_anew_without_a_trace(
    numbers, solver, monkeypatch, scenes, hub
):
    monkeypatch.setattr(numbering, "CACHED", 8)
    monkeypatch.setattr(numbering, "HUB", hub)
    scene = pinned("large")
    assert (numbering.better_order(scene, STEPS) != np.arange(90)).sum() > 80
    batch = solver.simulate_batch([scene] * scenes, DT, STEPS)
    assert {digest(*part) for part in batch.split()} == {PINNED[numbers]["large"]}
    with pytest.raises(Unsupported, match="unstable at node 17,"):
        solver.simulate(replace(scene, mass=np.where(np.arange(90) == 17, 1e-5, 1)), DT, STEPS)
