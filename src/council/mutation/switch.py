"""What rewritten code calls: the switch of each site, the loop counter, and two small faults.

The state lies in C memory, so that Python and compiled code (see `native`) read the same bytes.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from os import PathLike
from typing import Any

import numpy as np

from council.mutation.isolation import Lost, give_up

# A site is OFF, or WATCHED until it is first reached, or at FIRST_EDIT + n for its n-th edit.
OFF, WATCHED, FIRST_EDIT = 0, 1, 2
MOST_SITES = 2**20
PLENTY = 2**62
_TEXT = str | bytes | PathLike

STATE = (ctypes.c_uint8 * MOST_SITES)()
FACTOR = ctypes.c_double(1)  # what `e` stands for in a form
FUEL = ctypes.c_int64(PLENTY)  # loop iterations left
FORMS: list[Sequence[str]] = []  # for each site: the original, then its edits
_ACTIVE: list[Callable[..., Any]] = []  # for Python: the function that each site's state stands for


@dataclass
class _Compiler:
    depth: int = 0  # above zero while numba is at work
    ran: bool = False  # since `watch`, it has compiled something that no cache held
    barred: bool = False  # to compile is to give up


COMPILER = _Compiler()


def site(number: int, a: Any = None, b: Any = None) -> Any:
    return _ACTIVE[number](a, b)


def tick() -> None:
    FUEL.value -= not COMPILER.depth  # a count must not depend on what numba's cache holds
    if FUEL.value < 0:
        give_up(Lost.runaway)


def scaled(value: Any, factor: float) -> Any:
    """`value * factor` in the type of `value`; a whole number moves by the nearest whole amount."""
    change = value * (factor - 1)
    if isinstance(value, int):
        return value + round(change)
    if isinstance(value, np.ndarray | np.number) and value.dtype.kind == "i":
        return value + np.rint(change).astype(value.dtype)
    return value + change


def narrowed(value: Any) -> Any:
    """`value` after a stay in a type of half the width."""
    array = np.asarray(value)
    narrow = {"f": "f4", "i": f"i{max(array.itemsize // 2, 1)}"}[array.dtype.kind]
    result = array.astype(narrow).astype(array.dtype)
    return result[()] if isinstance(value, np.ndarray | np.number) else result.item()


def floor(value: Any) -> Any:
    return value // 1


def ceiling(value: Any) -> Any:
    return -floor(-value)


HELPERS = {function.__name__: function for function in (scaled, narrowed, floor, ceiling)}


@cache
def function_of(form: str, names: str) -> Callable[..., Any]:
    """A form is an expression in the operands `a` and `b` and the factor `e`."""
    return eval(f"lambda {names}: {form}", {"__name__": __name__, **HELPERS})


@contextmanager
def turned_on(number: int, edit: int, factor: float) -> Iterator[None]:
    original = _ACTIVE[number]
    STATE[number], FACTOR.value = FIRST_EDIT + edit, factor
    _ACTIVE[number] = function_of(FORMS[number][1 + edit], f"a, b, e={factor!r}")
    try:
        yield
    finally:
        STATE[number], _ACTIVE[number] = OFF, original


def watch() -> None:
    ctypes.memset(STATE, WATCHED, len(FORMS))
    _ACTIVE[:] = [partial(_first_visit, number) for number in range(len(FORMS))]
    FUEL.value, COMPILER.ran = PLENTY, False


def _first_visit(number: int, a: Any, b: Any) -> Any:
    if COMPILER.depth:  # code that numba runs would be reached only where no cache held its result
        return function_of(FORMS[number][0], "a, b")(a, b)
    _ACTIVE[number] = function_of(form := FORMS[number][0], "a, b")
    # Text and paths are never edited: a mutant must not write to, or delete, some other file.
    textual = isinstance(a, _TEXT) or isinstance(b, _TEXT)
    STATE[number] = WATCHED if textual and "=" not in form else OFF
    return site(number, a, b)


def stop_watching() -> tuple[frozenset[int], int]:
    """The sites that were reached since `watch`, and the loop iterations that were run."""
    reached = frozenset(n for n, state in enumerate(STATE[: len(FORMS)]) if state == OFF)
    ctypes.memset(STATE, OFF, len(FORMS))
    _ACTIVE[:] = [function_of(forms[0], "a, b") for forms in FORMS]
    return reached, PLENTY - FUEL.value
