"""A solver in a shared library. The structures mirror templates/c/council.h."""

from __future__ import annotations

import ctypes
import json
import os
import shutil
import tempfile
from ctypes import POINTER, Structure, c_char, c_char_p, c_double, c_int64
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import JsonValue

from council.contract.particles.scene import Scene
from council.contract.particles.signal import Signal
from council.contract.solver import Trajectory
from council.errors import InputError, SolverError, Unsupported

Doubles, Integers = POINTER(c_double), POINTER(c_int64)
OK, UNSUPPORTED = 0, 1


def _structure(**fields: Any) -> Any:
    return type("Structure", (Structure,), {"_fields_": list(fields.items())})


CSignal = _structure(
    pieces=c_int64, terms=c_int64, nodes=c_int64, breaks=Doubles, coefficients=Doubles
)
CSprings = _structure(
    count=c_int64,
    pairs=Integers,
    stiffness=Doubles,
    damping=Doubles,
    rest_length=Doubles,
    cubic=Doubles,
)
CTethers = _structure(stiffness=Doubles, damping=Doubles, anchor=CSignal)
CRings = _structure(
    count=c_int64, starts=Integers, nodes=Integers, stiffness=Doubles, rest_area=Doubles
)
CContact = _structure(stiffness=c_double, radius=Doubles, indenter_radius=Doubles, indenter=CSignal)
CScene = _structure(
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
)
CResult = _structure(
    positions=Doubles, velocities=Doubles, mass=Doubles, clamp_hits=c_int64, message=c_char * 256
)


class Library:
    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise InputError(f"there is no library {path}; build it, or correct `library`")
        try:
            self._simulate = _load(path).council_simulate
        except OSError as error:
            raise InputError(f"cannot load the library {path}: {error}") from None
        except AttributeError:
            raise InputError(
                f"{path} exports no `council_simulate`; include council.h and define it"
            ) from None
        self._simulate.argtypes = [POINTER(CScene), c_double, c_int64, POINTER(CResult)]

    def simulate(self, scene: Scene, dt: float, steps: int, /, **options: JsonValue) -> Trajectory:
        # Rows left unwritten stay NaN, and a spare row shows a write past the end.
        x, v = np.full((2, steps + 2, *scene.position.shape), np.nan)
        mass = scene.mass.copy()
        result = CResult(*((c_double * a.size).from_buffer(a.data) for a in (x, v, mass)))
        status = self._simulate(_scene(scene, options), dt, steps, result)
        if status != OK:
            message = result.message.decode(errors="replace")
            error = Unsupported if status == UNSUPPORTED else SolverError
            raise error(message or f"council_simulate returned {status}")
        if not np.isnan([x[-1], v[-1]]).all():
            raise SolverError(f"the library wrote more than steps + 1 = {steps + 1} rows")
        return Trajectory(x[:-1], v[:-1], result.clamp_hits, {"mass": mass})


def _load(path: Path) -> ctypes.CDLL:
    try:
        ctypes.CDLL(str(path), os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(str(path))
    # The loader answers a path that it knows with the old code, even after a rebuild.
    with tempfile.TemporaryDirectory() as folder:
        return ctypes.CDLL(shutil.copy(path, folder))


def _scene(scene: Scene, options: dict[str, JsonValue]) -> Any:
    s, t, r, c = scene.springs, scene.tethers, scene.rings, scene.contact
    starts = np.cumsum([0, *map(len, r.nodes)])
    loops = np.concatenate([starts[:0], *r.nodes])
    return CScene(
        len(scene.mass),
        *_copies(scene.mass, scene.position, scene.velocity),
        CSprings(len(s.pairs), *_copies(s.pairs, s.stiffness, s.damping, s.rest_length, s.cubic)),
        CTethers(*_copies(t.stiffness, t.damping), _signal(t.anchor)),
        _signal(scene.force),
        CRings(len(r.nodes), *_copies(starts, loops, r.stiffness, r.rest_area)),
        CContact(c.stiffness, *_copies(c.radius, c.indenter_radius), _signal(c.indenter)),
        json.dumps(options).encode(),
    )


def _signal(signal: Signal) -> Any:
    return CSignal(*signal.coefficients.shape[:3], *_copies(signal.breaks, signal.coefficients))


def _copies(*arrays: NDArray[Any]) -> list[Any]:
    """C can cast `const` away, so it never sees the scene's own memory."""
    types: dict[str, Any] = {"i": c_int64, "f": c_double}
    return [(types[a.dtype.kind] * a.size).from_buffer_copy(a.tobytes()) for a in arrays]
