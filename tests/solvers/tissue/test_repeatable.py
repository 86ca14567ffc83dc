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
from tissue_scenes import DT, PINNED, STEPS, body, digest, digests, pinned, resumed

from council import Unsupported
from council.solvers import tissue
from council.solvers.tissue import adapter, numbering


def test_the_pinned_hashes():
    assert digests() == PINNED


@pytest.mark.parametrize("size", [2, 7, 8, 9, 33])
def test_any_batch_size_and_lane(size):
    """Its neighbours have other masses, signals and features."""
    others = [body(seed) for seed in range(size)]
    others[1] = replace(
        others[1], mass=1e3, force=0, contact=replace(others[1].contact, stiffness=0)
    )
    for lane in range(size):
        scenes = [*others[:lane], pinned("small"), *others[lane + 1 :]]
        assert digest(*tissue.simulate_batch(scenes, DT, STEPS).split()[lane]) == PINNED["small"]


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("name", PINNED)
def test_any_thread_count(monkeypatch, threads, name):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
    monkeypatch.setattr(adapter, "THREADED", 0)
    batch = tissue.simulate_batch([pinned(name)] * (6 if name == "large" else 43), DT, STEPS)
    assert {digest(*part) for part in batch.split()} == {PINNED[name]}


def _threaded_digest():
    return digest(*tissue.simulate_batch([pinned("small")] * 20, DT, STEPS).split()[-1])


def test_threads_work_in_a_forked_child(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 2)
    monkeypatch.setattr(adapter, "THREADED", 0)
    assert _threaded_digest() == PINNED["small"]
    context = multiprocessing.get_context("fork")
    answers = context.SimpleQueue()
    child = context.Process(target=lambda: answers.put(_threaded_digest()), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0 and answers.get() == PINNED["small"]


@pytest.mark.parametrize("cpu", ["generic", "x86-64-v3"])
def test_any_cpu(cpu):
    """The first has two lanes and no fused multiply-add on x86; the second is AVX2."""
    if cpu != "generic" and not binding.get_host_cpu_features().get("avx2"):
        pytest.skip(f"{platform.machine()} here cannot run AVX2")
    environment = os.environ | {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": ""}
    program = "import json, tissue_scenes; print(json.dumps(tissue_scenes.digests()))"
    output = subprocess.check_output(
        [sys.executable, "-c", program], env=environment, cwd=Path(__file__).parents[2]
    )
    assert json.loads(output) == PINNED


@pytest.mark.parametrize("name", PINNED)
def test_pauses_change_nothing(monkeypatch, name):
    whole = tissue.simulate(pinned(name), DT, STEPS)
    monkeypatch.setattr(adapter, "BURST", 40)
    for stride in 1, 7, STEPS + 1:
        paused = tissue.simulate_batch([pinned(name)], DT, STEPS, stride)
        assert digest(*paused) == digest(*whole.every(stride))


@pytest.mark.parametrize("seed", range(6))
def test_the_broad_phase_finds_every_pair(monkeypatch, seed):
    rng = np.random.default_rng(seed)
    scene = body(seed, 150, {"contact"})
    radius = rng.choice([0, 0.02, 0.1, 0.2, 1], 150, p=[0.1, 0.3, 0.4, 0.18, 0.02])
    scene = replace(scene, contact=replace(scene.contact, radius=radius))
    scene = resumed(scene, scene.position / 2, scene.velocity + 10 * seed)
    listed = tissue.simulate(scene, DT, 200)
    monkeypatch.setattr(adapter, "ALL_PAIRS", 150)
    assert digest(*listed) == digest(*tissue.simulate(scene, DT, 200))
    assert (listed.velocities[-1] != listed.velocities[0]).any(axis=1).sum() > 50


@pytest.mark.parametrize(("scenes", "hub"), [(1, 256), (2, 3)])
def test_a_scattered_mesh_is_numbered_anew_without_a_trace(monkeypatch, scenes, hub):
    monkeypatch.setattr(numbering, "CACHED", 8)
    monkeypatch.setattr(numbering, "HUB", hub)
    scene = pinned("large")
    assert (numbering.better_order(scene, STEPS) != np.arange(90)).sum() > 80
    batch = tissue.simulate_batch([scene] * scenes, DT, STEPS)
    assert {digest(*part) for part in batch.split()} == {PINNED["large"]}
    with pytest.raises(Unsupported, match="unstable at node 17,"):
        tissue.simulate(replace(scene, mass=np.where(np.arange(90) == 17, 1e-5, 1)), DT, STEPS)
