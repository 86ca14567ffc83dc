"""What tissue costs away from the headline: odd batches, each feature, and growing sizes."""

import os
import time
import tracemalloc
from collections.abc import Callable
from dataclasses import replace

import numpy as np
from tissue_peers.work import DT, TETHER_DAMPING, TETHER_STIFFNESS, lattice, ring

from council import Contact, Rings, Scene, Signal, Springs, Tethers
from council.transports.load import bundled_card, open_solver

os.environ["NUMBA_NUM_THREADS"] = "1"
SOLVER = open_solver(bundled_card("tissue"))


def seconds(run: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.process_time()
        run()
        times.append(time.process_time() - start)
    return min(times)


def show(name: str, scenes: list[Scene], steps: int) -> None:
    def run() -> None:
        SOLVER.simulate_batch(scenes, DT, steps, steps)

    rate = len(scenes) * len(scenes[0].mass) * steps / seconds(run) / 1e6
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1] / 2**20
    tracemalloc.stop()
    print(f"{name:44} {rate:7.1f} million node-steps/s {peak:8.2f} MiB")


def features() -> None:
    work = ring(64)
    pairs, lengths = work.springs()
    sway = Signal.polynomial(work.anchor, [0.01, 0, 0], [0, 0.001, 0])
    parts = {
        "cubic springs": {"springs": Springs(pairs, 100, 0.05, lengths, 1000)},
        "a force": {"force": [0, 0, -9.81]},
        "moving anchors": {"tethers": Tethers(TETHER_STIFFNESS, TETHER_DAMPING, sway)},
        "area": {"rings": Rings([range(32)], 100, 3.12)},
        "contact and an indenter": {"contact": Contact(100, 0.1, 0.5, [1.5, 0, 0])},
    }
    parts["all of these"] = {name: part for own in parts.values() for name, part in own.items()}
    for name, extra in parts.items():
        show(f"64 rings with {name}", work.scenes(**extra), 2000)


def sizes() -> None:
    rng = np.random.default_rng(0)
    for grid in (10, 10, 10), (20, 20, 25), (40, 50, 50):
        (scene,) = lattice(grid).scenes()
        nodes = len(scene.mass)
        show(f"lattice of {nodes:,}", [scene], 200)
        jostling = replace(
            scene, velocity=rng.normal(0, 0.2, (nodes, 3)), contact=Contact(300, 0.045)
        )
        show(f"lattice of {nodes:,}, colliding", [jostling], 200)
    order = rng.permutation(nodes)
    springs = replace(scene.springs, pairs=order.argsort()[scene.springs.pairs])
    tethers = replace(scene.tethers, anchor=scene.tethers.anchor(0)[order])
    shuffled = Scene(scene.mass, scene.position[order], 0, springs, tethers)
    show(f"lattice of {nodes:,}, numbered at random", [shuffled], 50)


def main() -> None:
    (scene,) = ring(1).scenes()
    print(f"a call of one step: {1e6 * seconds(lambda: SOLVER.simulate(scene, DT, 1), 200):.0f} µs")
    print(f"building a scene: {1e3 * seconds(ring(1000).scenes):.0f} µs")
    for count in 1, 7, 10_000:
        show(f"{count:,} rings", ring(count).scenes(), 2000)
    show("7 rings, a hundred times the steps", ring(7).scenes(), 200_000)
    features()
    sizes()


if __name__ == "__main__":
    main()
