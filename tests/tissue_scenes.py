"""Seeded scenes for tissue's tests. No library function that may round differently makes them."""

import hashlib
from dataclasses import replace

import numpy as np

from council import Contact, Rings, Scene, Signal, Springs, Tethers
from council.contract.particles.card import FORCE_TERMS
from council.solvers import tissue
from council.solvers.tissue import bits_32

DT = 2.0**-8
FEATURES = frozenset(FORCE_TERMS)
FORMATS = {"tissue": tissue, "tissue-32": bits_32}
NAMES = {"rings": "area"}


def wander(rng, centre, size):
    """A signal near `centre`, of a random degree and number of pieces."""
    pieces, terms = rng.integers(1, 5, 2)
    coefficients = rng.uniform(-size, size, (pieces, terms, *centre.shape))
    coefficients[:, 0] += centre
    return Signal(np.cumsum(rng.integers(1, 12, pieces)) / 256 - 1 / 64, coefficients)


def body(seed, nodes=6, features=FEATURES):
    """A closed chain in a box, with chords. Its topology depends only on the last two arguments."""
    rng, index = np.random.default_rng(seed), np.arange(nodes)
    x, v = rng.uniform(-1, 1, (2, nodes, 3)) * max(1, nodes // 40)
    pairs = np.concatenate([np.c_[index, (index + 1) % nodes], np.c_[index, index * 5 % nodes]])
    pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    stiffness, damping, length, cubic = rng.uniform(0, 1, (4, len(pairs)))
    parts = {
        "springs": Springs(
            pairs, 100 * stiffness, damping, 2 * length, cubic * ("cubic" in features)
        ),
        "tethers": Tethers(
            rng.uniform(50, 200, nodes) * (index % 3 > 0), index % 3, wander(rng, x, 0.3)
        ),
        "force": wander(rng, 0 * x, 5),
        "rings": Rings([index[:3], index[::-1][:7]], rng.uniform(1, 20, 2), rng.uniform(0, 2, 2)),
        "contact": Contact(300, rng.uniform(0.1, 0.7, nodes), [0.6, 0.2], wander(rng, x[:2], 0.3)),
    }
    used = {name: part for name, part in parts.items() if NAMES.get(name, name) in features}
    return Scene(rng.uniform(0.5, 2, nodes), x, v, **used)


def resumed(scene, x, v):
    return replace(scene, position=x, velocity=v)


def digest(*arrays):
    return hashlib.sha256(b"".join(np.asarray(a, "<f8").tobytes() for a in arrays)).hexdigest()[:16]


STEPS = 200
PINNED = {
    "tissue": {
        "small": "3756df7cf8993130",
        "chain": "e070ab3ed7d5631c",
        "large": "a37a2bcebc857da1",
    },
    "tissue-32": {
        "small": "f043d4f4aa1ad67f",
        "chain": "13ba71bbb0d5386c",
        "large": "a37fde70783bbc35",
    },
}
SCENES = list(PINNED["tissue"])


def pinned(name):
    nodes, features = {
        "small": (6, FEATURES),
        "chain": (45, FEATURES - {"contact"}),
        "large": (90, FEATURES),
    }[name]
    return body(2027, nodes, features)


def digests():
    """Each format's hash of each scene, if it is the same alone and in a batch."""
    found = {numbers: {} for numbers in FORMATS}
    for numbers, solver in FORMATS.items():
        for name in SCENES:
            batch = solver.simulate_batch([pinned(name)] * 3, DT, STEPS).split()
            runs = [solver.simulate(pinned(name), DT, STEPS), *batch]
            (found[numbers][name],) = {digest(*run) for run in runs}
    return found
