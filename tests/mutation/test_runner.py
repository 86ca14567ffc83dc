"""The switch, in Python and in numba's machine code, against each edit compiled on its own."""

import random
import time
from functools import partial

import numpy as np
import pytest
from adapters import motions

from council.contract.seat import Run
from council.domains.particles.probes import batches
from council.mutation import clock
from council.mutation.isolation import Lost, planted
from council.mutation.parent import baseline, in_session, open_parent
from council.mutation.roster import mutants
from council.mutation.runner import LOOPS, MutantRequest, MutantRunner
from council.mutation.shards import SOURCE
from council.mutation.sources import Sources
from council.transports.load import bundled_card, open_solver

KERNEL = """\
import numpy as np
from numba import njit

from law import impulse


@njit(cache=True)
def advance(x, v, k, anchor, dt):
    step = 0
    while step < len(x) - 1:
        for i in range(x.shape[1]):
            v[step + 1, i] = v[step, i] + impulse(k[i], anchor[i] - x[step, i], dt)
        x[step + 1] = x[step] + dt * v[step + 1]
        step += 1


def simulate(scene, dt, steps):
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    advance(x, v, scene.tethers.stiffness / scene.mass, scene.tethers.anchor(0.0), dt)
    return x, v
"""
LAW = """\
from numba import njit


@njit(inline="always")
def impulse(k, stretch, dt):
    ticks = round(dt * 4096)
    return ticks / 4096 * k * stretch
"""


def output(card):
    probe = next(batches(card))

    def task(solver):
        with np.errstate(all="ignore"):
            return np.array([*motions(probe, solver)]).tobytes()

    return task


def both_ways(card, cache, chosen):
    """The parent's output, the switched-off output, and each mutant's by switch and on its own."""
    task = output(card)

    def work():
        runner = MutantRunner(card, SOURCE, [task], cache)
        ways = partial(runner._by_switch, settled=True, loops=LOOPS), runner._by_own_build
        return runner.baselines[0].result, [
            planted([partial(way, MutantRequest(mutant, [0])) for way in ways], 120)
            for mutant in chosen
        ]

    return in_session(lambda: task(open_solver(card))), *in_session(work)


def test_each_switched_python_mutant_equals_the_edit_written_out(cache):
    card = bundled_card("dead-zone")
    every = [mutant for mutant in mutants(Sources(card)) if "module" not in mutant.id]
    parent, off, pairs = both_ways(card, cache, random.Random(0).sample(every, 30))
    assert off == parent
    assert all(switched == apart for switched, apart in pairs)
    assert sum(isinstance(found, dict) and found[0] != parent for found, _ in pairs) > 8


@pytest.fixture
def kernel(project):
    (project.folder / "law.py").write_text(LAW)
    return project.write(KERNEL)


def test_a_switched_kernel_equals_the_edits_compiled_on_their_own(project, kernel, cache):
    scaled, retyped = "scaled(dt * v[step + 1], 1.001)", "return ticks * k * stretch"
    chosen = [project.mutant(kernel, after) for after in (scaled, retyped, "step += 1 → pass")]
    parent, off, pairs = both_ways(kernel, cache, chosen[:2])
    assert off == parent
    assert pairs[0][0] == pairs[0][1] != {0: parent}
    assert pairs[1][0] is Lost.retyped and pairs[1][1][0] != parent

    def run():
        runner = MutantRunner(kernel, SOURCE, [output(kernel)], cache)
        return runner.run([MutantRequest(mutant, [0]) for mutant in chosen[1:]])

    stored = {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbc")}
    assert in_session(run) == [pairs[1][1], Lost.runaway]
    assert stored and stored == {path: path.stat().st_mtime_ns for path in cache.rglob("*.nbc")}


def test_an_edit_of_a_callee_is_never_served_old_machine_code(project, cache):
    card = project.write(
        "import numpy as np\nfrom numba import njit\nfrom law import gain\n"
        "kernel = njit(cache=True)(lambda: gain())\n"
        "def simulate(scene, dt, steps):\n"
        "    return np.full((2, steps + 1, *scene.position.shape), kernel())\n"
    )
    for gain in (2.0, 3.0):
        law = f"from numba import njit\ngain = njit(lambda: {gain})\n"
        (project.folder / "law.py").write_text(law)
        found = in_session(lambda: output(card)(open_parent(card, cache)))
        assert set(np.frombuffer(found)) == {gain}


def test_a_kernel_that_cannot_be_switched_falls_back_to_separate_compiles(project, cache):
    card = project.write(
        "import numpy as np\nfrom numba import njit\n"
        "@njit\ndef kernel(parts):\n    first = 0\n    return parts[first] * 3.0\n"
        "def simulate(scene, dt, steps):\n"
        "    return np.full((2, steps + 1, *scene.position.shape), kernel((2.0, 1)))\n"
    )

    def run():
        runner = MutantRunner(card, SOURCE, [output(card)], cache)
        return runner.switched, *runner.run(
            [MutantRequest(project.mutant(card, "parts[first] + 3.0"), [0])]
        )

    switched, found = in_session(run)
    assert not switched and set(np.frombuffer(found[0])) == {5.0}


FILLED = """
def simulate(scene, dt, steps):
    return np.full((2, steps + 1, *scene.position.shape), {})
"""


def numba_solver(project, text, call):
    return project.write(f"import numpy as np\nfrom numba import njit\n{text}{FILLED.format(call)}")


def test_a_constant_from_a_data_file_is_never_served_old_machine_code(project, cache):
    text = "GAIN = float(np.loadtxt('gain.txt'))\nkernel = njit(lambda: GAIN)\n"
    card = numba_solver(project, text, "kernel()")
    for gain in (2.0, 3.0):
        (project.folder / "gain.txt").write_text(str(gain))
        found = in_session(lambda: output(card)(open_parent(card, cache)))
        assert set(np.frombuffer(found)) == {gain}


def test_a_slow_compile_decides_nothing(project, cache, monkeypatch):
    """The edit gives the kernel another type, for which compiling outlasts the item's time."""
    text = (
        "import time\nfrom numba import types\nfrom numba.extending import overload\n"
        "def same(a): pass\n@overload(same)\ndef choose(a):\n"
        "    time.sleep(1.5 * isinstance(a, types.Integer))\n    return lambda a: a\n"
        "kernel = njit(lambda a: same(a))\n"
    )
    card = numba_solver(project, text, "kernel(7 / 2)")
    monkeypatch.setattr(clock, "seconds_allowed", lambda card, steps=0: 0.8)

    def run():
        runner = MutantRunner(card, SOURCE, [output(card)], cache)
        return runner.run(
            [MutantRequest(project.mutant(card, "kernel(7 * 2))"), [0])] * 2, compiles=1
        )

    compiled, undrawn = in_session(run)
    assert set(np.frombuffer(compiled[0])) == {14.0} and undrawn is Lost.retyped


def test_code_that_only_the_compiler_runs_is_unreached_with_or_without_a_cache(project, cache):
    text = (
        "from numba.extending import overload\ndef gain():\n    return 2.0 + 1.0\n"
        "def stub(): pass\n@overload(stub)\ndef choose():\n    g = gain()\n    return lambda: g\n"
        "kernel = njit('f8()')(lambda: stub())\n"
    )
    card = numba_solver(project, text, "kernel()")
    asked = [MutantRequest(project.mutant(card, "return 2.0 - 1.0"), [0])]

    def run():
        return MutantRunner(card, SOURCE, [output(card)], cache).run(asked)

    assert in_session(run) == in_session(run) == [{}]


def test_each_call_has_its_own_time_and_a_library_s_loop_is_counted(project, cache, monkeypatch):
    text = "import numpy as np\ndef ended():\n    return 1 < 2\n"
    card = project.write(text + FILLED.format("sum(iter(ended, True))"))
    probe = next(batches(card))

    def task(solver):
        return [(time.sleep(0.15), motions(probe, solver).positions.sum())[1] for _ in range(4)]

    def run():
        return baseline(task, open_parent(card, cache)).result

    def endless():
        runner = MutantRunner(card, SOURCE, [output(card)], cache)
        monkeypatch.setattr(clock, "seconds_allowed", lambda card, steps=0: 10**6)
        return runner.run([MutantRequest(project.mutant(card, "1 >= 2"), [0])])

    monkeypatch.setattr(clock, "seconds_allowed", lambda card, steps=0: 0.25)
    assert in_session(run) == [0] * 4
    assert in_session(endless) == [Lost.runaway]


DRIVEN_FROM_PYTHON = """\
import numpy as np
from numba import njit


@njit
def work(turns):
    total = 0.0
    for turn in range(turns):
        total += turn
    return total


def simulate(scene, dt, steps):
    bursts, total = 0, 0.0
    while bursts < 3:
        if steps == 777:  # which no warm-up asks for
            total += work(0 if total else 10**7)
        bursts += 1
    return np.full((2, steps + 1, *scene.position.shape), total)
"""


def test_a_late_compile_is_made_once_and_pythons_loops_have_their_own_limit(project, cache):
    card = project.write(DRIVEN_FROM_PYTHON)
    scene = next(batches(card)).scenes[0]
    endless = project.mutant(card, "bursts += 1 → pass")

    def run():
        runner = MutantRunner(
            card, SOURCE, [lambda solver: solver.solve(Run(scene, 0.01, 777))], cache
        )
        (base,) = runner.baselines
        return (
            base.compiled,
            base.interpreted,
            base.loops,
            runner.run([MutantRequest(endless, [0])]),
        )

    # The compiled loops alone would allow it 10⁸ turns, and the clock would stop it first.
    assert in_session(run) == (False, 3, 10**7 + 3, [Lost.runaway])


def test_with_patience_a_runaway_in_one_task_hides_no_other(project, cache):
    card = project.write(DRIVEN_FROM_PYTHON.replace("bursts < 3", "bursts < steps - 2"))
    scene = next(batches(card)).scenes[0]
    tasks = [partial(rows_of, Run(scene, 0.01, steps)) for steps in (5, 1)]
    asked = [MutantRequest(project.mutant(card, "bursts += 1 → pass"), [0, 1])]

    def run(patience):
        runner = MutantRunner(card, SOURCE, tasks, cache, patience=patience)
        runner.baselines[1] = runner.baselines[0]  # as if the second ran the edit too
        return runner.run(asked)

    assert in_session(partial(run, None)) == [Lost.runaway]
    assert in_session(partial(run, 2)) == [{0: Lost.runaway, 1: 2}]


def rows_of(run, solver):
    return len(solver.solve(run).positions)
