"""Warp on the CPU: a launch takes a scene through all its steps, and each core gets a launch."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import warp as wp

from council.contract.arrays import Array

from .work import DAMPING, DT, STIFFNESS, TETHER_DAMPING, TETHER_STIFFNESS, Variants, Work

wp.set_module_options({"enable_backward": False, "fast_math": True})


@wp.kernel
def _run(
    x: wp.array2d(dtype=wp.vec3),
    v: wp.array2d(dtype=wp.vec3),
    force: wp.array2d(dtype=wp.vec3),
    kick: wp.array2d(dtype=float),
    anchor: wp.array(dtype=wp.vec3),
    pairs: wp.array(dtype=wp.vec2i),
    rest: wp.array(dtype=float),
    steps: int,
):
    b = wp.tid()
    for _ in range(steps):
        for s in range(pairs.shape[0]):
            i = pairs[s][0]
            j = pairs[s][1]
            d = x[b, j] - x[b, i]
            inverse = 1.0 / wp.length(d)
            rate = wp.dot(v[b, j] - v[b, i], d) * inverse
            pull = (STIFFNESS * (1.0 - rest[s] * inverse) + DAMPING * rate * inverse) * d
            force[b, i] = force[b, i] + pull  # `+=` would be atomic
            force[b, j] = force[b, j] - pull
        for i in range(anchor.shape[0]):
            tether = TETHER_STIFFNESS * (anchor[i] - x[b, i]) - TETHER_DAMPING * v[b, i]
            velocity = v[b, i] + kick[b, i] * (force[b, i] + tether)
            v[b, i] = velocity
            x[b, i] = x[b, i] + DT * velocity
            force[b, i] = wp.vec3()


def variants(work: Work, cores: int) -> Variants:
    wp.set_device("cpu")
    wp.load_module(__name__)
    pairs, rest = work.springs()
    mesh = [wp.array(work.anchor, wp.vec3), wp.array(pairs, wp.vec2i), wp.array(rest, float)]

    def launch(scenes: np.ndarray) -> Array:
        x, kick = wp.array(work.position[scenes], wp.vec3), wp.array(DT / work.mass[scenes], float)
        state = [x, wp.zeros_like(x), wp.zeros_like(x), kick]
        wp.launch(_run, len(scenes), [*state, *mesh, work.steps])
        return x.numpy()

    def simulate() -> Array:
        shares = np.array_split(np.arange(len(work.mass)), min(cores, len(work.mass)))
        with ThreadPoolExecutor(cores) as pool:
            return np.concatenate(list(pool.map(launch, shares)))

    yield "a scene a thread", simulate
