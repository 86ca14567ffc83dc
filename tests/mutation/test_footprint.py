"""Items share a process only where that cannot be told from a process each."""

import os

import pytest
from adapters import motions

from council.domains.particles.probes import batches
from council.mutation.parent import in_session, open_parent, run_wrapped

SOLVER = """\
import numpy as np
{}


def simulate(scene, dt, steps):
    {}
    return np.full((2, steps + 1, *scene.position.shape), value)
"""
BOX = "class Box:\n    n = 0\nbox = Box()"
COUNTER = "def make(n=0):\n  def up():\n    nonlocal n; n += 1; return n\n  return up\nup = make()"
MEMO = "import functools\n@functools.{}\ndef made(n): return [0]"
LEAKS = {
    "global": ("n = 0", "global n; value = n = n + 1"),
    "list": ("seen = []", "seen.append(0); value = len(seen)"),
    "set": ("seen = set()", "seen.add(len(seen)); value = len(seen)"),
    "nested": ("held = ({'n': 0},)", "held[0]['n'] += 1; value = held[0]['n']"),
    "new key": ("seen = {}", "seen[len(seen)] = 0; value = len(seen)"),
    "array": ("buffer = np.zeros(3)", "buffer[1] += 1; value = buffer[1]"),
    "instance": (BOX, "box.n += 1; value = box.n"),
    "class": (BOX, "Box.n += 1; value = Box.n"),
    "function": ("", "simulate.n = value = getattr(simulate, 'n', 0) + 1"),
    "closure": (COUNTER, "value = up()"),
    "default": ("def up(n=[0]): n[0] += 1; return n[0]", "value = up()"),
    "generator": ("ones = (n for n in range(99))", "value = next(ones)"),
    "iterator": ("import itertools\nup = itertools.count(1).__next__", "value = up()"),
    "cache": (MEMO.format("cache"), "made(steps)[0] += 1; value = made(steps)[0]"),
    "lru_cache": (MEMO.format("lru_cache(2)"), "made(steps)[0] += 1; value = made(steps)[0]"),
    "seed": ("np.random.seed(0)", "value = np.random.rand()"),
    "library": ("import decimal", "c = decimal.getcontext(); c.prec += 1; value = c.prec"),
    "late import": ("", "import other; other.n += 1; value = other.n"),
}


def thrice(card, cache):
    """The process and the first answer of three items in a row."""

    def run():
        parent, probe = open_parent(card, cache), next(batches(card))

        def work():
            return os.getpid(), float(motions(probe, parent).positions.flat[0])

        return run_wrapped(parent, [work] * 3)

    return zip(*in_session(run), strict=True)


@pytest.mark.parametrize("name", LEAKS)
def test_no_kind_of_state_reaches_the_next_item(project, cache, name):
    (project.folder / "other.py").write_text("n = 0\n")
    processes, values = thrice(project.write(SOLVER.format(*LEAKS[name])), cache)
    assert len(set(values)) == 1
    assert len(set(processes)) == 1 or name not in ("cache", "lru_cache")
