"""tissue beside its peers and its own first release, with a check that the answers agree.

Each engine runs in a process of its own that is pinned to its cores, and its best time counts.
The engines take turns, since a shared machine's speed drifts from one second to the next.
Install the peers with the `peers` extra; those that are missing are named and left out.
Usage: tissue.py [ring | lattice | mesh | shuffled | single]...
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack, chdir
from dataclasses import dataclass, field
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
ROUNDS = 8
TURN = 0.3  # s for which a variant is repeated in each round
ENOUGH = 8.0  # s after which a variant sits out the other rounds
# One core's time can be read from the CPU clock, which other processes do not disturb.
CLOCKS = {True: time.process_time, False: time.perf_counter}


class Entrant(NamedTuple):
    engine: str
    cores: int


class Result(NamedTuple):
    variant: str
    seconds: float
    answer: Array


@dataclass
class Variant:
    name: str
    run: Callable[[], Array]
    answer: Array
    times: list[float] = field(default_factory=list)


VARIANTS: list[Variant] = []  # of the one entrant that a child process serves


def prepare(engine: str, work: Work, cores: int) -> None:
    """In the child. The first run of each variant compiles it, and is not timed."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
    os.environ["NUMBA_NUM_THREADS"] = str(cores)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the peers' banners
    if engine in OURS:
        variants = import_module("tissue_peers.in_tissue").variants(work, engine)
    else:
        variants = import_module(f"tissue_peers.in_{engine}").variants(work, cores)
    VARIANTS.extend(Variant(name, run, run()) for name, run in variants)


def take_turn(cores: int) -> list[Result]:
    """In the child. Returns each variant's best so far."""
    clock = CLOCKS[cores == 1]
    for variant in VARIANTS:
        until = min(sum(variant.times) + TURN, ENOUGH)
        while sum(variant.times) < until:
            start = clock()
            variant.answer = variant.run()
            variant.times.append(clock() - start)
    return [Result(each.name, min(each.times), each.answer) for each in VARIANTS]


def race(work: Work, entrants: list[Entrant], release: Path) -> dict[Entrant, list[Result]]:
    with ExitStack() as stack:
        children = {}
        for entrant in entrants:
            engine, path = entrant.engine, sys.path  # the path is handed to the new process
            if engine == "release":
                engine, path = "tissue", [str(release / "src"), *path]
            with patch.object(sys, "path", path):
                child = stack.enter_context(ProcessPoolExecutor(1, get_context("spawn")))
                child.submit(prepare, engine, work, entrant.cores).result()
            children[entrant] = child
        results = {}
        for _ in range(ROUNDS):
            for entrant, child in children.items():
                results[entrant] = child.submit(take_turn, entrant.cores).result()
        return results


def best_rate(work: Work, engine: str, results: list[Result], expected: Array) -> float:
    """Print each variant's million node-steps a second, and check its answer."""
    allowed = 0 if engine == "release" else AGREEMENT * np.abs(expected - work.position).max()
    rates = []
    for name, seconds, answer in results:
        rates.append(work.mass.size * work.steps / seconds / 1e6)
        difference = np.abs(answer - expected).max()
        print(f"  {engine:9} {name:32} {rates[-1]:7.1f} {difference:8.1e} m", flush=True)
        if not difference <= allowed:
            sys.exit(f"{engine} ({name}) disagrees with tissue")
    return max(rates)


def report(name: str, peers: list[str], release: Path) -> None:
    work = WORK[name]()
    if name == "single":
        peers = [peer for peer in peers if peer == "mujoco"]
    elif name != "ring":  # MuJoCo's time to build a model grows faster than its size
        peers = [peer for peer in peers if peer != "mujoco"]
    engines = [*OURS, "release", *peers]
    counts = sorted({1, 1 if name == "single" else len(os.sched_getaffinity(0))})
    results = race(work, [Entrant(each, cores) for each in engines for cores in counts], release)
    expected = results[Entrant("tissue", 1)][0].answer

    on_one: dict[str, float] = {}
    for cores in counts:
        print(f"\n{name}, {cores} core(s): million node-steps a second; difference from tissue")
        best = {}
        for engine in engines:
            best[engine] = best_rate(work, engine, results[Entrant(engine, cores)], expected)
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
