"""tissue beside its peers and its own first release, with a check that the answers agree.

Each engine runs in a process of its own that is pinned to its cores, and its best time counts.
Install the peers with the `peers` extra; those that are missing are named and left out.
Usage: tissue.py [ring | lattice | mesh | shuffled | single]...
"""

import os
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from release import unpack_release
from tissue_peers.work import Array, Work, lattice, mesh, ring

OURS = ("tissue", "tissue-32")
PEERS = ("taichi", "jax", "warp", "mujoco")
WORK = {
    "ring": ring,
    "lattice": lattice,
    "mesh": mesh,
    "shuffled": lambda: mesh(shuffled=True),
    "single": lambda: ring(1, 4000, whole_trajectory=True),
}
AGREEMENT = 0.01  # of the motion; float32 peers drift by up to a tenth of this
SECONDS = 2.0  # after which a variant is not repeated
# One core's time can be read from the CPU clock, which other processes do not disturb.
CLOCKS = {True: time.process_time, False: time.perf_counter}


class Result(NamedTuple):
    variant: str
    rate: float  # million node-steps a second
    answer: Array


def measure(engine: str, work: Work, cores: int) -> list[Result]:
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["NUMBA_NUM_THREADS"] = str(cores)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the peers' banners
    if engine in OURS:
        variants = import_module("tissue_peers.in_tissue").variants(work, engine)
    else:
        variants = import_module(f"tissue_peers.in_{engine}").variants(work, cores)
    clock, results = CLOCKS[cores == 1], []
    for name, run in variants:
        times: list[float] = []
        # All but MuJoCo compile in their first run, so that one does not use up the time.
        while sum(times[engine != "mujoco" :]) < SECONDS and len(times) < 20:
            start = clock()
            answer = run()
            times.append(clock() - start)
        results.append(Result(name, work.mass.size * work.steps / min(times) / 1e6, answer))
    return results


def measure_apart(engine: str, work: Work, cores: int, release: Path) -> list[Result]:
    path = sys.path  # which the new process is given
    if engine == "release":
        engine, path = "tissue", [str(release / "src"), *path]
    with patch.object(sys, "path", path), ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measure, engine, work, cores).result()


def compare(work: Work, engines: list[str], cores: int, release: Path) -> dict[str, float]:
    """Print each variant, and give each engine's best rate."""
    best, expected = {}, None
    for engine in engines:
        results = measure_apart(engine, work, cores, release)
        best[engine] = max(result.rate for result in results)
        if expected is None:
            expected = results[0].answer
        allowed = 0 if engine == "release" else AGREEMENT * np.abs(expected - work.position).max()
        for name, rate, answer in results:
            difference = np.abs(answer - expected).max()
            print(f"  {engine:9} {name:32} {rate:7.1f} {difference:8.1e} m", flush=True)
            if not difference <= allowed:
                sys.exit(f"{engine} ({name}) disagrees with tissue")
    return best


def report(name: str, peers: list[str], release: Path) -> None:
    work, on_one = WORK[name](), {}
    if name == "single":
        peers = [peer for peer in peers if peer == "mujoco"]
    elif name != "ring":  # MuJoCo's time to build a model grows faster than its size
        peers = [peer for peer in peers if peer != "mujoco"]
    for cores in sorted({1, 1 if name == "single" else len(os.sched_getaffinity(0))}):
        print(f"\n{name}, {cores} core(s): million node-steps a second; difference from tissue")
        best = compare(work, [*OURS, "release", *peers], cores, release)
        on_one = on_one or best
        ratios = {"tissue over the release": best["tissue"] / best["release"]}
        fastest = max((best[peer] for peer in peers), default=0)
        for ours in OURS:
            if peers:
                ratios[f"{ours} over the fastest peer"] = best[ours] / fastest
            if cores > 1:
                ratios[f"{ours} over itself on one core"] = best[ours] / on_one[ours]
        for meaning, ratio in ratios.items():
            print(f"  {meaning:42} {ratio:6.2f}x")


def main(names: list[str]) -> None:
    peers = [peer for peer in PEERS if find_spec(peer)]
    print("Not installed:", ", ".join(sorted(set(PEERS) - set(peers))) or "none")
    # In a folder with no config, since the release could not read today's.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        release = Path(scratch, "release")
        unpack_release(release)
        for name in names:
            report(name, peers, release)


if __name__ == "__main__":
    main(sys.argv[1:] or list(WORK))
