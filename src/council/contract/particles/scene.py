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
Flags = NDArray[np.bool_]
_UNIT_SLACK = 1e-9  # convention: far more than turning a unit vector rounds its length by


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


def _pairs(part: str, value: ArrayLike) -> Indices:
    ends = _indices(f"{part}.pairs", value)
    if ends.size and (ends.ndim != 2 or ends.shape[1] != 2):
        raise InputError(f"{part}.pairs has the shape {ends.shape}; give ({part}, 2)")
    return ends.reshape(-1, 2)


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
        ends = _pairs("springs", pairs)
        shape = (len(ends),)
        self.__dict__.update(
            pairs=ends,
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


@dataclass(frozen=True, eq=False, init=False)
class Links:
    """Rigid distances between nodes. A start satisfies them, in velocity too."""

    pairs: Indices  # (L, 2)
    length: Array  # (L,) m

    def __init__(self, pairs: ArrayLike = (), length: ArrayLike = 0.0) -> None:
        ends = _pairs("links", pairs)
        lengths = frozen_array("links.length", length, (len(ends),))
        if np.count_nonzero(lengths <= 0):
            raise InputError(
                f"links.length[{lengths.argmin()}] is {lengths.min():g}; give a positive length"
            )
        self.__dict__.update(pairs=ends, length=lengths)


@dataclass(frozen=True, eq=False, init=False)
class Plane:
    """Nodes keep `normal·x ≥ offset`, with Newton's restitution and Coulomb's friction."""

    normal: Array  # (3,) of length one; zero where there is no plane
    offset: float  # m
    restitution: float
    friction: float

    def __init__(
        self,
        normal: ArrayLike = 0.0,
        offset: float = 0.0,
        restitution: float = 0.0,
        friction: float = 0.0,
    ) -> None:
        direction = frozen_array("plane.normal", normal, (3,))
        size = float(np.linalg.norm(direction))
        if size and abs(size - 1) > _UNIT_SLACK:
            raise InputError(f"plane.normal is {size:g} long; give a unit vector, or zero for none")
        self.__dict__.update(
            normal=direction,
            offset=float(frozen_array("plane.offset", offset, ())),
            restitution=float(_non_negative("plane.restitution", restitution, ())),
            friction=float(_non_negative("plane.friction", friction, ())),
        )

    def height(self, positions: Array) -> Array:
        """Above the plane, m, for positions (..., 3)."""
        return positions @ self.normal - self.offset


def _flags(name: str, value: ArrayLike, nodes: int) -> Flags:
    numbers = frozen_array(name, value, (nodes,))
    flags = numbers.astype(bool)
    if np.count_nonzero(flags != numbers):
        raise InputError(f"{name} must hold true or false for each node, and not node numbers")
    flags.setflags(write=False)
    return flags


def _require_apart(kind: str, start: Array, pairs: Indices) -> None:
    if not len(pairs):
        return
    _require_nodes(f"{kind}s.pairs", pairs, len(start))
    ends = start.take(pairs, axis=0)
    apart = (ends[:, 0] != ends[:, 1]).any(axis=1)
    if np.count_nonzero(apart) < len(apart):
        raise InputError(
            f"{kind} {apart.argmin()} starts with zero length, so it has no direction; "
            "move its ends apart"
        )


_NO_SPRINGS = Springs()
_NO_TETHERS = Tethers()
_NO_RINGS = Rings()
_NO_CONTACT = Contact()
_NO_FORCE = 0.0
_NO_GRAVITY = frozen_array("gravity", 0.0, (3,))
_NO_LINKS = Links()
_NO_PLANE = Plane()


@lru_cache(maxsize=4)
def _absent(nodes: int) -> tuple[Tethers, Signal, Contact, Flags]:
    """The parts that a scene leaves out. They are read-only, so scenes of one size share them."""
    force = Signal.of("force", _NO_FORCE, nodes)
    return _NO_TETHERS._on(nodes), force, _NO_CONTACT._on(nodes), _flags("pinned", False, nodes)


@dataclass(frozen=True, eq=False, init=False)
class Scene:
    """Every part is always present. Scalars broadcast; an array stands for a constant signal."""

    mass: Array  # (N,) kg
    position: Array  # (N, 3) m at t = 0
    velocity: Array  # (N, 3) m/s at t = 0
    springs: Springs
    tethers: Tethers
    force: Signal  # N
    rings: Rings
    contact: Contact
    gravity: Array  # (3,) m/s², on every node that is not pinned
    pinned: Flags  # (N,); such a node stays at its start, with zero velocity
    links: Links
    plane: Plane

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
        gravity: ArrayLike = _NO_GRAVITY,
        pinned: ArrayLike = False,
        links: Links = _NO_LINKS,
        plane: Plane = _NO_PLANE,
    ) -> None:
        start = frozen_array("position", position)
        if start.ndim != 2 or start.shape[1] != 3 or not len(start):
            raise InputError(f"position has the shape {start.shape}; give (nodes, 3)")
        nodes = len(start)
        masses = frozen_array("mass", mass, (nodes,))
        if np.count_nonzero(masses <= 0):
            raise InputError(f"mass[{masses.argmin()}] is {masses.min():g}; give a positive mass")
        _require_apart("spring", start, springs.pairs)
        _require_apart("link", start, links.pairs)
        for number, loop in enumerate(rings.nodes):
            _require_nodes(f"rings.nodes[{number}]", loop, nodes)
        no_tethers, no_force, no_contact, no_pins = _absent(nodes)
        self.__dict__.update(
            mass=masses,
            position=start,
            velocity=frozen_array("velocity", velocity, (nodes, 3)),
            springs=springs,
            tethers=no_tethers if tethers is _NO_TETHERS else tethers._on(nodes),
            force=no_force if force is _NO_FORCE else Signal.of("force", force, nodes),
            rings=rings,
            contact=no_contact if contact is _NO_CONTACT else contact._on(nodes),
            gravity=gravity if gravity is _NO_GRAVITY else frozen_array("gravity", gravity, (3,)),
            pinned=no_pins if pinned is False else _flags("pinned", pinned, nodes),
            links=links,
            plane=plane,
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
            "gravity": count(self.gravity),
            "pins": count(self.pinned),
            "links": len(self.links.pairs),
            "plane": count(self.plane.normal),
        }
        return frozenset(feature for feature, present in used.items() if present)

    @property
    def has_dampers(self) -> bool:
        return bool(self.springs.damping.any() or self.tethers.damping.any())

    @cached_property
    def topology(self) -> Hashable:
        """Equal for scenes that differ only in numbers, and so can share a batch."""
        loops = tuple(loop.tobytes() for loop in self.rings.nodes)
        joints = self.springs.pairs.tobytes(), self.links.pairs.tobytes(), self.pinned.tobytes()
        return len(self.mass), joints, loops, self.contact.indenter.nodes
