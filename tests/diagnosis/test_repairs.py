"""The cure of each ordinary slip is among the edits that are listed."""

import ast
import copy
from types import SimpleNamespace

import numpy as np
import pytest

from council import Signal
from council.diagnosis.noting import NOTE, note_values
from council.diagnosis.ranks import ADDED, ARRAY_ADDED, CHANGED, REMOVED
from council.diagnosis.repairs import repairs
from council.diagnosis.scope import Scopes, words
from council.diagnosis.trees import parsed, places, replaced
from council.diagnosis.values import Seen

VECTORS = np.arange(12.0).reshape(4, 3)
SCENE = SimpleNamespace(
    anchor=Signal.polynomial(VECTORS, VECTORS), pinned=np.arange(4) == 0, gravity=VECTORS[1]
)
ARGUMENTS = {"x": np.arange(4.0), "a": -0.5, "cells": (4,), "v": VECTORS, "scene": SCENE}


def edited(body, rank=REMOVED):
    """The `body` of a function, with each of its edits up to that rank."""
    given = {name: value for name, value in ARGUMENTS.items() if name in words(body)}
    source = f"def step({', '.join(given)}):\n    {body}\n"
    seen, noting = Seen(), ast.parse(source)
    note_values("step.py", noting)
    names = {"np": np, NOTE: seen.note}
    exec(compile(noting, "step.py", "exec"), names)
    with seen.watching({"step.py": "step.py"}):
        names["step"](**copy.deepcopy(given))
    tree = ast.parse(source)
    own, found = places(tree), set()
    for repair in list(repairs("step.py", own, Scopes({"step.py": tree}, seen))):
        place = own[repair.node]
        with replaced(place, parsed(place, repair.text), repair.statements):
            compile(ast.fix_missing_locations(tree), "step.py", "exec")
            if repair.rank <= rank:
                found.add(ast.unparse(tree.body[0].body))
    return found


def plain(body):
    return ast.unparse(ast.parse(f"def step():\n    {body}").body[0].body)


@pytest.mark.parametrize(
    ("slip", "cure"),
    [
        ("return a / len(x)", "return a / (len(x) - 1)"),
        ("return a / x.size", "return a / (x.size - 1)"),
        ("return a / x.shape[0]", "return a / (x.shape[0] - 1)"),
        ("return a / cells[0]", "return a / (cells[0] + 1)"),
        ("return 3 * x[-2] - 5 * x[-1]", "return 3 * x[-1] - 5 * x[-2]"),
        ("return 3 * x[-2] - 5 * x[-1]", "return 5 * x[-2] - 3 * x[-1]"),
        ("return np.max(x / 2)", "return np.max(abs(x / 2))"),
        ("return 0.5 * a * x", "return 0.5 * abs(a) * x"),
        ("rate = 2 * x; return x + 1", "rate = 2 * x; return x + 1 + rate"),
        ("half = x[0] + a; return abs(x[0])", "half = x[0] + a; return abs(half)"),
        ("return np.array([3 / 4, 0, 0])", "return np.array([0, 3 / 4, 0])"),
        ("return np.roll(v, 1)", "return np.roll(v, 1, axis=0)"),
        ("return np.linspace(0, 1, 4)", "return np.linspace(0, 1, 4, endpoint=False)"),
        ("return np.tile(x, 3)", "return np.repeat(x, 3)"),
        ("return x[2:] - x[1:-1]", "return x[2:] - x[:-2]"),
        ("x[1:] += a", "x[:-1] += a"),
        ("if a < 0: a += 0.1", "while a < 0: a += 0.1"),
        (
            "return scene.anchor(a) + 2 * v",
            "return scene.anchor(a) + 2 * (v - scene.anchor.rate(a))",
        ),
        ("return scene.anchor(a)", "return scene.anchor(a) + scene.gravity"),
        ("return scene.anchor(a)", "return scene.anchor(a) * ~scene.pinned[:, None]"),
        ("w = scene.anchor(a)", "w = scene.anchor(a); w[scene.pinned] = 0"),
        ("x[0] = a", "x = x.copy(); x[0] = a"),
        ("return np.maximum(x, 2 * x)", "return np.maximum(abs(x), abs(2 * x))"),
        ("gap = 2 * a; return gap", "gap = max(2 * a, 0.0); return gap"),
        ("return np.fft.fftfreq(4, a)", "return 2 * np.pi * np.fft.fftfreq(4, a)"),
        ("return np.sin(x), np.sin(2 * x - a)", "return np.sin(x - a), np.sin(2 * x - a)"),
        (
            "dx, dy = a, 2 * a; return np.sin(x), np.sin(2 * x + dx / 2), dy",
            "dx, dy = a, 2 * a; return np.sin(x + dy / 2), np.sin(2 * x + dx / 2), dy",
        ),
        (
            "n = np.array([0.6, 0.8, 0]); return a * v[1] + n",
            "n = np.array([0.6, 0.8, 0]); return a * ((v[1] @ n) * n) + n",
        ),
        (
            "n = 0 * v + [0.6, 0.8, 0]; return v + n",
            "n = 0 * v + [0.6, 0.8, 0]; return (v * n).sum(axis=-1, keepdims=True) * n + n",
        ),
        (
            "t, end = a, 1.0\n    while t < end: h = -a; t += h",
            "t, end = a, 1.0\n    while t < end: h = min(-a, end - t); t += h",
        ),
        (
            "lower, upper = x, 2 * x; upper[0] = a; return lower",
            "lower, upper = x, 2 * x; upper[0] = a; lower[-1] = a; return lower",
        ),
        (
            "np.put(x, 0, a); y = 2 * x; return y",
            "np.put(x, 0, a); y = 2 * x; np.put(y, 0, a); return y",
        ),
        (
            "top = 0.0\n    for each in x: top = each * a",
            "top = 0.0\n    for each in x: top = max(top, each * a)",
        ),
        (
            "for each in x:\n        if each: a /= 2\n        a += each",
            "for each in x:\n        if each: a /= 2; continue\n        a += each",
        ),
    ],
)
def test_the_cure_is_listed(slip, cure):
    assert plain(cure) in edited(slip)


PAIR = "i, j = 0, 1; "
LOOP = "\n    for n in range(2):\n        "


@pytest.mark.parametrize(
    ("slip", "cure", "rank"),
    [
        (PAIR + "return 2 * x[i], j", PAIR + "return x[i] + x[j], j", ADDED),
        (PAIR + "return 3 * v[j], i", PAIR + "return 3 * (v[j] - v[i]), i", ARRAY_ADDED),
        (PAIR + "v[i] += x[j]", PAIR + "v[i] += x[j]; v[j] -= x[j]", ADDED),
        (PAIR + "v[i, j] += a * x[j]", PAIR + "v[i, j] += a * x[j] / x[i]", ARRAY_ADDED),
        ("x[0] = x[1] + a", "x[0] = x[1] + a; x[-1] = x[-2] + a", ADDED),
        (f"pass{LOOP}x += a", f"pass{LOOP}x[:] = 0; x += a", ADDED),
        (f"t = 0.0{LOOP}x += t * a", f"t = 0.0{LOOP}x += t * a; t += a", ADDED),
        (
            f"pass{LOOP}y = 2 * x; x.max(), y; n",
            f"pass{LOOP}y = 2 * x; x.max(), y; x = y; n",
            ADDED,
        ),
    ],
)
def test_what_is_missing_is_supplied(slip, cure, rank):
    assert plain(cure) in edited(slip, rank)


def test_an_edit_that_leaves_a_value_unread_comes_later():
    found = edited("y = 2 * x; z = 3 * x; return y + z + z", rank=CHANGED)
    assert plain("y = 2 * x; z = 3 * x; return y + y + z") in found
    assert plain("y = 2 * x; z = 3 * x; return z + z + z") not in found


def test_a_call_is_deleted_and_never_cut_down_to_an_idle_value():
    found = edited("np.add.at(x, 0, a)", ADDED)
    assert {"pass", "np.subtract.at(x, 0, a)"} <= found
    assert not found & {"x", "a", "np.add"}
