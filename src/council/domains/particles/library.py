"""A solver of point masses in a shared library. The structures mirror templates/c/council.h."""

from __future__ import annotations

import json
from ctypes import POINTER, c_char_p, c_double, c_int64
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import JsonValue

from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.errors import SolverError
from council.transports.library import (
    Doubles,
    Integers,
    Message,
    copies,
    exported,
    require_ok,
    shared,
    structure,
)

CSignal = structure(
    pieces=c_int64, terms=c_int64, nodes=c_int64, breaks=Doubles, coefficients=Doubles
)
CSprings = structure(
    count=c_int64,
    pairs=Integers,
    stiffness=Doubles,
    damping=Doubles,
    rest_length=Doubles,
    cubic=Doubles,
)
CTethers = structure(stiffness=Doubles, damping=Doubles, anchor=CSignal)
CRings = structure(
    count=c_int64, starts=Integers, nodes=Integers, stiffness=Doubles, rest_area=Doubles
)
CContact = structure(stiffness=c_double, radius=Doubles, indenter_radius=Doubles, indenter=CSignal)
CLinks = structure(count=c_int64, pairs=Integers, length=Doubles)
CPlane = structure(normal=c_double * 3, offset=c_double, restitution=c_double, friction=c_double)
# New fields go last, so that a library which was built against an older header reads the rest.
CScene = structure(
    nodes=c_int64,
    mass=Doubles,
    position=Doubles,
    velocity=Doubles,
    springs=CSprings,
    tethers=CTethers,
    force=CSignal,
    rings=CRings,
    contact=CContact,
    options=c_char_p,
    gravity=c_double * 3,
    pinned=Integers,
    links=CLinks,
    plane=CPlane,
)
CResult = structure(
    positions=Doubles, velocities=Doubles, mass=Doubles, clamp_hits=c_int64, message=Message
)


class Library:
    def __init__(self, path: Path) -> None:
        self._simulate = exported(path, "council_simulate", "council.h")
        self._simulate.argtypes = [POINTER(CScene), c_double, c_int64, POINTER(CResult)]

    def simulate(self, scene: Scene, dt: float, steps: int, /, **options: JsonValue) -> Trajectory:
        # Rows left unwritten stay NaN, and a spare row shows a write past the end.
        x, v = np.full((2, steps + 2, *scene.position.shape), np.nan)
        mass = scene.mass.copy()
        result = CResult(shared(x), shared(v), shared(mass))
        status = self._simulate(_scene(scene, options), dt, steps, result)
        require_ok("council_simulate", status, result.message)
        if not np.isnan([x[-1], v[-1]]).all():
            raise SolverError(f"the library wrote more than steps + 1 = {steps + 1} rows")
        return Trajectory(x[:-1], v[:-1], result.clamp_hits, {"mass": mass})


def _scene(scene: Scene, options: dict[str, JsonValue]) -> Any:
    springs, tethers, rings, contact = scene.springs, scene.tethers, scene.rings, scene.contact
    laws = copies(springs.stiffness, springs.damping, springs.rest_length, springs.cubic)
    starts = np.cumsum([0, *map(len, rings.nodes)])
    loops = np.concatenate([starts[:0], *rings.nodes])
    radii = copies(contact.radius, contact.indenter_radius)
    links, plane = scene.links, scene.plane
    return CScene(
        len(scene.mass),
        *copies(scene.mass, scene.position, scene.velocity),
        CSprings(len(springs.pairs), *copies(springs.pairs), *laws),
        CTethers(*copies(tethers.stiffness, tethers.damping), _signal(tethers.anchor)),
        _signal(scene.force),
        CRings(len(rings.nodes), *copies(starts, loops, rings.stiffness, rings.rest_area)),
        CContact(contact.stiffness, *radii, _signal(contact.indenter)),
        json.dumps(options).encode(),
        tuple(scene.gravity),
        *copies(scene.pinned.astype(np.int64)),
        CLinks(len(links.pairs), *copies(links.pairs, links.length)),
        CPlane(tuple(plane.normal), plane.offset, plane.restitution, plane.friction),
    )


def _signal(signal: Signal) -> Any:
    return CSignal(*signal.coefficients.shape[:3], *copies(signal.breaks, signal.coefficients))
