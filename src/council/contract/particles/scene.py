"""A mechanical problem: point masses, what acts on them, and how they start. SI units."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.contract.arrays import Array, frozen_array
from council.contract.particles.card import Feature
from council.contract.particles.signal import Signal
from council.errors import InputError

Indices = NDArray[np.int64]


def _non_negative(name: str, value: ArrayLike, shape: tuple[int, ...] | None = None) -> Array:
    array = frozen_array(name, value, shape)
    if np.count_nonzero(array < 0):
        raise InputError(f"{name}[{array.argmin()}] is {array.min():g}; give zero or more")
    return array


def _indices(name: str, value: ArrayLike) -> Indices:
    numbers = frozen_array(name, value)
    indices = numbers.astype(np.int64)
    if np.count_nonzero(indices != numbers):
        raise InputError(f"{name} must hold whole node numbers")
    indices.setflags(write=False)
    return indices


def _require_nodes(name: str, indices: Indices, nodes: int) -> None:
    absent = indices.view(np.uint64) >= nodes  # a negative index reads as a huge one
    if np.count_nonzero(absent):
        place = np.argwhere(absent)[0]
        raise InputError(
            f"{name}[{place[0]}] names node {indices[tuple(place)]}; "
            f"the scene's nodes are 0 to {nodes - 1}"
        )


@dataclass(frozen=True, eq=False, init=False)
class Springs:
    """Each pulls its first node along `n` with `stiffness e + cubic e³ + damping (w·n)`."""

    pairs: Indices  # (S, 2)
    stiffness: Array  # (S,) N/m
    damping: Array  # (S,) N·s/m
    rest_length: Array  # (S,) m
    cubic: Array  # (S,) N/m³

    def __init__(
        self,
        pairs: ArrayLike = (),
        stiffness: ArrayLike = 0.0,
        damping: ArrayLike = 0.0,
        rest_length: ArrayLike = 0.0,
        cubic: ArrayLike = 0.0,
    ) -> None:
        ends = _indices("springs.pairs", pairs)
        if ends.size and (ends.ndim != 2 or ends.shape[1] != 2):
            raise InputError(f"springs.pairs has the shape {ends.shape}; give (springs, 2)")
        shape = (ends.size // 2,)
        self.__dict__.update(
            pairs=ends.reshape(-1, 2),
            stiffness=_non_negative("springs.stiffness", stiffness, shape),
            damping=_non_negative("springs.damping", damping, shape),
            rest_length=_non_negative("springs.rest_length", rest_length, shape),
            cubic=frozen_array("springs.cubic", cubic, shape),
        )


@dataclass(frozen=True, eq=False, init=False)
class Tethers:
    """Each node feels `-stiffness (x - anchor) - damping (x' - anchor.rate)`."""

    stiffness: Array  # (N,) N/m
    damping: Array  # (N,) N·s/m
    anchor: Signal  # m

    def __init__(
        self, stiffness: ArrayLike = 0.0, damping: ArrayLike = 0.0, anchor: Signal | ArrayLike = 0.0
    ) -> None:
        # The scene checks and broadcasts these, since only it knows the node count.
        self.__dict__.update(stiffness=stiffness, damping=damping, anchor=anchor)

    def _on(self, nodes: int) -> Tethers:
        return Tethers(
            _non_negative("tethers.stiffness", self.stiffness, (nodes,)),
            _non_negative("tethers.damping", self.damping, (nodes,)),
            Signal.of("tethers.anchor", self.anchor, nodes),
        )


@dataclass(frozen=True, eq=False, init=False)
class Rings:
    """Closed loops with energy `½ stiffness (|A| - rest_area)²`, `A = ½ Σ x_j × x_{j+1}`."""

    nodes: tuple[Indices, ...]  # R loops, each in order round its ring
    stiffness: Array  # (R,) N/m³
    rest_area: Array  # (R,) m²

    def __init__(
        self,
        nodes: Iterable[ArrayLike] = (),
        stiffness: ArrayLike = 0.0,
        rest_area: ArrayLike = 0.0,
    ) -> None:
        loops = tuple(_indices("rings.nodes", loop) for loop in nodes)
        for number, loop in enumerate(loops):
            if loop.ndim != 1 or len(loop) < 3 or len(np.unique(loop)) < len(loop):
                raise InputError(f"rings.nodes[{number}] must list three or more different nodes")
        self.__dict__.update(
            nodes=loops,
            stiffness=_non_negative("rings.stiffness", stiffness, (len(loops),)),
            rest_area=_non_negative("rings.rest_area", rest_area, (len(loops),)),
        )


@dataclass(frozen=True, eq=False, init=False)
class Contact:
    """Spheres with energy `½ stiffness overlap²`: each pair of nodes, each node and indenter."""

    stiffness: float  # N/m; zero switches contact off
    radius: Array  # (N,) m
    indenter_radius: Array  # (M,) m; M may be 0
    indenter: Signal  # the M centres, m

    def __init__(
        self,
        stiffness: float = 0.0,
        radius: ArrayLike = 0.0,
        indenter_radius: ArrayLike = (),
        indenter: Signal | ArrayLike = 0.0,
    ) -> None:
        radii = _non_negative("contact.indenter_radius", indenter_radius).reshape(-1)
        self.__dict__.update(
            stiffness=float(_non_negative("contact.stiffness", stiffness, ())),
            radius=radius,  # checked and broadcast by the scene
            indenter_radius=radii,
            indenter=Signal.of("contact.indenter", indenter, len(radii)),
        )

    def _on(self, nodes: int) -> Contact:
        contact = object.__new__(Contact)
        radius = _non_negative("contact.radius", self.radius, (nodes,))
        contact.__dict__.update(self.__dict__, radius=radius)
        return contact


_NO_SPRINGS = Springs()
_NO_TETHERS = Tethers()
_NO_RINGS = Rings()
_NO_CONTACT = Contact()
_NO_FORCE = 0.0


@lru_cache(maxsize=4)
def _absent(nodes: int) -> tuple[Tethers, Signal, Contact]:
    """The parts that a scene leaves out. They are read-only, so scenes of one size share them."""
    return _NO_TETHERS._on(nodes), Signal.of("force", _NO_FORCE, nodes), _NO_CONTACT._on(nodes)


@dataclass(frozen=True, eq=False, init=False)
class Scene:
    """Every part is always present. Scalars broadcast; an array stands for a constant signal."""

    mass: Array  # (N,) kg
    position: Array  # (N, 3) m at t = 0
    velocity: Array  # (N, 3) m/s at t = 0
    springs: Springs
    tethers: Tethers
    force: Signal  # N; gravity is part of it
    rings: Rings
    contact: Contact

    def __init__(
        self,
        mass: ArrayLike,
        position: ArrayLike,
        velocity: ArrayLike = 0.0,
        springs: Springs = _NO_SPRINGS,
        tethers: Tethers = _NO_TETHERS,
        force: Signal | ArrayLike = _NO_FORCE,
        rings: Rings = _NO_RINGS,
        contact: Contact = _NO_CONTACT,
    ) -> None:
        start = frozen_array("position", position)
        if start.ndim != 2 or start.shape[1] != 3 or not len(start):
            raise InputError(f"position has the shape {start.shape}; give (nodes, 3)")
        nodes = len(start)
        masses = frozen_array("mass", mass, (nodes,))
        if np.count_nonzero(masses <= 0):
            raise InputError(f"mass[{masses.argmin()}] is {masses.min():g}; give a positive mass")
        _require_nodes("springs.pairs", springs.pairs, nodes)
        for number, loop in enumerate(rings.nodes):
            _require_nodes(f"rings.nodes[{number}]", loop, nodes)
        ends = start.take(springs.pairs, axis=0)
        apart = (ends[:, 0] != ends[:, 1]).any(axis=1)
        if np.count_nonzero(apart) < len(apart):
            raise InputError(
                f"spring {apart.argmin()} starts with zero length, so it has no direction; "
                "move its ends apart"
            )
        no_tethers, no_force, no_contact = _absent(nodes)
        self.__dict__.update(
            mass=masses,
            position=start,
            velocity=frozen_array("velocity", velocity, (nodes, 3)),
            springs=springs,
            tethers=no_tethers if tethers is _NO_TETHERS else tethers._on(nodes),
            force=no_force if force is _NO_FORCE else Signal.of("force", force, nodes),
            rings=rings,
            contact=no_contact if contact is _NO_CONTACT else contact._on(nodes),
        )

    @cached_property
    def features(self) -> frozenset[Feature]:
        """What a solver must support to run this scene."""
        count, tethers = np.count_nonzero, self.tethers
        used: dict[Feature, object] = {
            "springs": len(self.springs.pairs),
            "cubic": count(self.springs.cubic),
            "tethers": count(tethers.stiffness) or count(tethers.damping),
            "force": count(self.force.coefficients),
            "area": self.rings.nodes,
            "contact": self.contact.stiffness,
        }
        return frozenset(feature for feature, present in used.items() if present)

    @cached_property
    def topology(self) -> Hashable:
        """Equal for scenes that differ only in numbers, and so can share a batch."""
        loops = tuple(loop.tobytes() for loop in self.rings.nodes)
        return len(self.mass), self.springs.pairs.tobytes(), loops, self.contact.indenter.nodes
