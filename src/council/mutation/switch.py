"""What rewritten code calls: the switch of each site, the loop counter, and the forms' helpers.

The state here belongs to the process. Rewritten code calls `site` and `tick` from deep inside a
user's functions, and numba calls its hooks itself, so neither can be handed an object. Only forked
children change it.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache, partial
from os import PathLike
from typing import Any, NamedTuple

import numpy as np

from council.errors import Runaway
from council.mutation.isolation import Lost, give_up
from council.mutation.operators import Choice

# A site is OFF, or WATCHED until it is first reached, or at FIRST_EDIT + n for its n-th edit.
OFF, WATCHED, FIRST_EDIT = 0, 1, 2
MOST_SITES = 2**20  # a convention, at a byte each
NO_LOOP_LIMIT = 2**62  # more iterations than any run makes, and within an int64
_SWALLOWED = 1000  # a convention: so many stops that a solver has caught, and its process ends
_TEXT = str | bytes | PathLike

# These lie in C memory, so that Python and compiled code (see `native`) read the same bytes.
SITE_STATES = (ctypes.c_uint8 * MOST_SITES)()
FACTOR = ctypes.c_double(1)  # what `e` stands for in a form
LOOPS_LEFT = ctypes.c_int64(NO_LOOP_LIMIT)


@dataclass(slots=True)
class _Switch:
    """The rest of the state, which only Python reads."""

    choices: Sequence[Choice] = ()  # by site number
    # By site number, the function that Python runs there now.
    active: list[Callable[..., Any]] = field(default_factory=list)
    compiler_depth: int = 0  # above zero while numba is at work
    has_compiled: bool = False  # since `watch`, numba has compiled something that no cache held
    compiles_barred: bool = False  # to compile is to give up
    # Of Python's own iterations, which can each cost a million of compiled code's.
    interpreted_left: int = NO_LOOP_LIMIT
    stops_by_raising: bool = False  # a runaway ends its call, and not its process
    on_text: set[int] = field(default_factory=set)  # sites that ran, but must not be edited


SWITCH = _Switch()


class Watched(NamedTuple):
    """What happened between `watch` and `stop_watching`."""

    reached: frozenset[int]  # site numbers
    loops: int
    interpreted: int  # those of them that Python made
    compiled: bool
    ran: frozenset[int]  # those reached, and those that worked on text


def site(number: int, a: Any = None, b: Any = None) -> Any:
    """The value of a site, whose operands are `a` and `b`."""
    return SWITCH.active[number](a, b)


def tick() -> None:
    """Count one loop iteration."""
    if not SWITCH.compiler_depth:  # a count must not depend on what numba's cache holds
        LOOPS_LEFT.value -= 1
        SWITCH.interpreted_left -= 1
    if SWITCH.interpreted_left < 0:
        give_up(Lost.runaway)
    if LOOPS_LEFT.value >= 0:
        return
    if SWITCH.stops_by_raising and LOOPS_LEFT.value > -_SWALLOWED:
        raise Runaway("it looped far more often than its parent")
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
    half_bytes = max(array.itemsize // 2, 1)
    narrow = {"f": "f4", "i": f"i{half_bytes}"}[array.dtype.kind]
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


def define(choices: Sequence[Choice]) -> None:
    """Say what each site can do, in the order of their numbers."""
    SWITCH.choices = choices


@contextmanager
def turned_on(number: int, edit: int, factor: float) -> Iterator[None]:
    original = SWITCH.active[number]
    form = SWITCH.choices[number].edits[edit].form
    SITE_STATES[number] = FIRST_EDIT + edit
    FACTOR.value = factor
    SWITCH.active[number] = function_of(form, f"a, b, e={factor!r}")
    try:
        yield
    finally:
        SITE_STATES[number] = OFF
        SWITCH.active[number] = original


def watch() -> None:
    """Start to note which sites are reached, and to count loop iterations."""
    count = len(SWITCH.choices)
    ctypes.memset(SITE_STATES, WATCHED, count)
    SWITCH.active = [partial(_first_visit, number) for number in range(count)]
    SWITCH.has_compiled = False
    SWITCH.on_text = set()
    LOOPS_LEFT.value = SWITCH.interpreted_left = NO_LOOP_LIMIT


def _first_visit(number: int, a: Any, b: Any) -> Any:
    choice = SWITCH.choices[number]
    original = function_of(choice.original, "a, b")
    # Code that numba runs would be reached only where no cache held its result.
    if SWITCH.compiler_depth:
        return original(a, b)
    SWITCH.active[number] = original
    # Text and paths count as unreached: a mutant must not write to, or delete, some other file.
    on_text = isinstance(a, _TEXT) or isinstance(b, _TEXT)
    if on_text and not choice.edits_text:
        SITE_STATES[number] = WATCHED
        SWITCH.on_text.add(number)
    else:
        SITE_STATES[number] = OFF
    return original(a, b)


def stop_watching() -> Watched:
    count = len(SWITCH.choices)
    reached = frozenset(number for number, state in enumerate(SITE_STATES[:count]) if state == OFF)
    ctypes.memset(SITE_STATES, OFF, count)
    SWITCH.active = [function_of(choice.original, "a, b") for choice in SWITCH.choices]
    loops = NO_LOOP_LIMIT - LOOPS_LEFT.value
    interpreted = NO_LOOP_LIMIT - SWITCH.interpreted_left
    return Watched(reached, loops, interpreted, SWITCH.has_compiled, reached | SWITCH.on_text)
