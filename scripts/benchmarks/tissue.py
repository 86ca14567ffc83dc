"""tissue beside Taichi, JAX, Warp and MuJoCo on the same work, with a check that the answers agree.

Each engine runs in a process of its own that is pinned to its cores, and its best time counts.
Install the peers with the `peers` extra; those that are missing are named and left out.
Usage: tissue.py [ring | lattice | single]...
"""

import os
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context

import numpy as np
from tissue_peers.work import Work, lattice, ring

from council.contract.arrays import Array

PEERS = ("taichi", "jax", "warp", "mujoco")
WORK = {"ring": ring, "lattice": lattice, "single": lambda: ring(1, 4000, whole_trajectory=True)}
AGREEMENT = 0.01  # of the motion; float32 peers drift by up to a tenth of this
SECONDS = 2.0  # after which a variant is not repeated
# One core's time can be read from the CPU clock, which other processes do not disturb.
CLOCKS = {True: time.process_time, False: time.perf_counter}


def measure(engine: str, work: Work, cores: int) -> list[tuple[str, float, Array]]:
    """Each variant's name, its million node-steps a second, and its answer."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["NUMBA_NUM_THREADS"] = str(cores)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the peers' banners
    clock, results = CLOCKS[cores == 1], []
    for name, run in import_module(f"tissue_peers.in_{engine}").variants(work, cores):
        times: list[float] = []
        # All but MuJoCo compile in their first run, so that one does not use up the time.
        while sum(times[engine != "mujoco" :]) < SECONDS and len(times) < 20:
            start = clock()
            answer = run()
            times.append(clock() - start)
        results.append((name, work.mass.size * work.steps / min(times) / 1e6, answer))
    return results


def compare(title: str, work: Work, engines: list[str], cores: int) -> None:
    print(f"\n{title}, {cores} core(s): million node-steps a second; tissue's multiple; difference")
    for engine in ["tissue", *engines]:
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            results = pool.submit(measure, engine, work, cores).result()
        if engine == "tissue":
            _, ours, expected = results[0]
        for name, rate, answer in results:
            difference = np.abs(answer - expected).max()
            print(f"  {engine:7} {name:32} {rate:7.1f} {ours / rate:6.2f}x {difference:8.1e} m")
            if not difference < AGREEMENT * np.abs(expected - work.position).max():
                sys.exit(f"{engine} ({name}) disagrees with tissue")


def main(names: list[str]) -> None:
    installed = [peer for peer in PEERS if find_spec(peer)]
    print("Not installed:", ", ".join(sorted(set(PEERS) - set(installed))) or "none")
    for name in names:
        if name == "single":
            compare(name, WORK[name](), ["mujoco"], 1)
            continue
        # MuJoCo's time to build a model grows faster than its size, and the lattice is past it.
        engines = [peer for peer in installed if name == "ring" or peer != "mujoco"]
        for cores in sorted({1, len(os.sched_getaffinity(0))}):
            compare(name, WORK[name](), engines, cores)


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORK))
