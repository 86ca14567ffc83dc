"""What rewritten code calls: the switch of each site, the loop counter, and two small faults.

The state lies in C memory, so that Python and compiled code (see `native`) read the same bytes.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from council.mutation.isolation import Lost, give_up

# A site is OFF, or WATCHED until it is first reached, or at FIRST_EDIT + n for its n-th edit.
OFF, WATCHED, FIRST_EDIT = 0, 1, 2
MOST_SITES = 2**20
PLENTY = 2**62

STATE = (ctypes.c_uint8 * MOST_SITES)()
FACTOR = ctypes.c_double(1)  # what `e` stands for in a form
FUEL = ctypes.c_int64(PLENTY)  # loop iterations left
FORMS: list[Sequence[str]] = []  # for each site: the original, then its edits


def site(number: int, *operands: Any) -> Any:
    state = STATE[number]
    if state == WATCHED:
        STATE[number] = OFF
    form = FORMS[number][max(state - WATCHED, 0)]
    return function_of(form, len(operands))(FACTOR.value, *operands)


def tick() -> None:
    FUEL.value -= 1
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
    return -(-value // 1)


HELPERS = {function.__name__: function for function in (scaled, narrowed, floor, ceiling)}


@cache
def function_of(form: str, operands: int) -> Callable[..., Any]:
    """A form is an expression in the operands `a` and `b` and the factor `e`."""
    names = ", ".join("eab"[: operands + 1])
    return eval(f"lambda {names}: {form}", {"__name__": __name__, **HELPERS})


def watch() -> None:
    ctypes.memset(STATE, WATCHED, len(FORMS))
    FUEL.value = PLENTY


def stop_watching() -> tuple[frozenset[int], int]:
    """The sites that were reached since `watch`, and the loop iterations that were run."""
    reached = frozenset(n for n, state in enumerate(STATE[: len(FORMS)]) if state == OFF)
    ctypes.memset(STATE, OFF, len(FORMS))
    return reached, PLENTY - FUEL.value
