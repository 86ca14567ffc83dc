"""Items share a process only where that cannot be told from a process each."""

import os

import numpy as np
import pytest

from council.mutation import bench
from council.mutation.labeller import label_items
from council.mutation.probes import probes
from council.mutation.roster import mutants, source_item
from council.mutation.shards import SOURCE
from council.mutation.sources import Sources
from council.solvers.load import bundled_card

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
    "cache": (MEMO.format("cache"), "made(1)[0] += 1; value = made(1)[0]"),
    "lru_cache": (MEMO.format("lru_cache(2)"), "made(1)[0] += 1; value = made(1)[0]"),
    "seed": ("np.random.seed(0)", "value = np.random.rand()"),
    "library": ("import decimal", "c = decimal.getcontext(); c.prec += 1; value = c.prec"),
    "late import": ("", "import other; other.n += 1; value = other.n"),
}


def thrice(card, cache):
    """The process and the first answer of three items in a row."""

    def run():
        parent, probe = bench.open_parent(card, cache), next(probes(card))

        def work():
            return os.getpid(), float(probe.run(parent).positions.flat[0])

        return bench.wrapping(parent, [work] * 3)

    return zip(*bench.in_session(run), strict=True)


@pytest.mark.parametrize("name", LEAKS)
def test_no_kind_of_state_reaches_the_next_item(project, cache, name):
    (project.folder / "other.py").write_text("n = 0\n")
    processes, values = thrice(project.write(SOLVER.format(*LEAKS[name])), cache)
    assert len(set(values)) == 1
    assert len(set(processes)) == 1 or name not in ("cache", "lru_cache")


@pytest.mark.parametrize("name", ["tissue", "dead-zone"])
def test_a_bundled_solver_s_items_share_a_process(cache, name):
    processes, _ = thrice(bundled_card(name), cache)
    assert len(set(processes)) == 1, "its files hold an object or a word that footprint.py refuses"


def test_tissue_s_labels_are_those_of_a_process_each(cache, monkeypatch):
    card = bundled_card("tissue")
    every = [mutant for mutant in mutants(Sources(card)) if mutant.size in (None, 1e-3)]
    items = [source_item(every[n]) for n in np.random.default_rng(0).choice(len(every), 60, False)]
    monkeypatch.setattr("council.mutation.labeller._MOST_COMPILES", 0)
    shared = label_items(card, SOURCE, items, cache)
    monkeypatch.setattr(bench, "restorer", lambda *_: None)
    assert label_items(card, SOURCE, items, cache) == shared
    assert {"faulty", "identical", "crashed"} <= {label.truth for label in shared.labels}
