import subprocess
import sys
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import psutil
import pytest
from adapters import NODE, busy_scene, card, command, isolated, python, write
from projects import eventually, gone

from council.contract.card import Limits
from council.errors import InputError, Runaway, SolverError, Unsupported
from council.transports import budget
from council.transports.load import bundled_card, open_solver

BRIEF = {"seconds": 1.5}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def value(solver, steps=1):
    return solver.simulate(NODE, 0.1, steps).positions[0, 0, 0]


def test_the_answer_is_the_same_as_in_process():
    rk4, scene = bundled_card("rk4"), busy_scene()
    with isolated(rk4) as solver:
        assert not solver.batches
        there = solver.simulate(scene, 0.01, 50)
    assert np.array_equal(list(there), list(open_solver(rk4).simulate(scene, 0.01, 50)))


def test_batches_options_and_reports_cross_over():
    write(
        "mine.py",
        """
        import numpy as np
        from council import Trajectory, Unsupported
        class Refusal(Unsupported): ...
        def simulate(scene, dt, steps, fill):
            raise Refusal("only batches")
        def simulate_batch(scenes, dt, steps, stride, fill):
            x = np.full((len(scenes), steps // stride + 1, 1, 3), fill)
            return Trajectory(x, x, np.array([0, 3]), {"mass": np.ones((2, 1))})
        """,
    )
    with isolated(card(python="mine.py", options={"fill": 5})) as solver:
        _, second = solver.simulate_batch([NODE, NODE], 0.1, 4, stride=2).split()
        with pytest.raises(Unsupported, match="only batches"):
            value(solver)
    assert second.positions.tolist() == [[[5, 5, 5]]] * 3
    assert (second.clamp_hits, second.realised["mass"]) == (3, [1])


def test_one_process_serves_until_it_crashes_and_is_then_replaced():
    body = """
        calls.append(steps)
        x = len(calls)
        if steps == 2: raise KeyError("lost")
        if steps == 3: print("about to fall"); ctypes.string_at(0)
        if steps == 4: os._exit(0)
    """
    with isolated(python(body, "import ctypes, os; calls = []")) as solver:
        assert value(solver) == 1
        with pytest.raises(SolverError, match=r"KeyError at .*mine.py:\d+: 'lost'"):
            value(solver, 2)
        assert value(solver) == 3
        with pytest.raises(SolverError, match=r"crashed \(Segmentation fault.*about to fall"):
            value(solver, 3)
        assert value(solver) == 1
        with pytest.raises(SolverError, match="exited with status 0"):
            value(solver, 4)


def test_prints_and_reads_stay_out_of_the_protocol(capsys):
    body = "print('step'); os.write(1, b'x' * 10**6); x = len(sys.stdin.read())"
    with isolated(python(body, "import os, sys; print('hello')")) as solver:
        assert [value(solver), value(solver)] == [0, 0]
    printed = capsys.readouterr()
    assert printed.err.startswith("hello\nstep\nxxx")
    assert len(printed.err) < 10**5
    assert not printed.out


def arrays(part, name="scene"):
    if is_dataclass(part):
        for field in fields(part):
            yield from arrays(getattr(part, field.name), f"{name}.{field.name}")
    elif isinstance(part, tuple):
        yield from (f"{name}[{index}]" for index in range(len(part)))
    elif isinstance(part, np.ndarray):
        yield name


def test_every_array_of_the_scene_stays_read_only():
    scene = busy_scene()
    names = list(arrays(scene))
    with isolated(python(f"x = sum(a.flags.writeable for a in [{', '.join(names)}])")) as solver:
        assert len(names) > 20
        assert not solver.simulate(scene, 0.1, 1).positions.any()


def test_faults_on_import_are_raised_on_entry():
    with pytest.raises(InputError, match="no file absent"), isolated(card(python="absent.py")):
        pass
    with pytest.raises(SolverError, match="Abort"), isolated(python("", "import os; os.abort()")):
        pass


@pytest.mark.parametrize(
    ("hang", "message"),
    [
        ("while True: pass", "no answer within its time"),
        ("time.sleep(1e6)", "was asleep"),
        ("while True: time.sleep(0.01)", "no answer within its time"),
        ("os.system('while :; do :; done')", "no answer within its time"),
    ],
)
def test_a_hang_ends_and_the_next_scene_runs(hang, message):
    mine = python(f"if steps == 2:\n    {hang}", "import os, time", limits=BRIEF)
    with isolated(mine) as solver:
        with pytest.raises(Runaway, match=message):
            value(solver, 2)
        assert value(solver) == 1


def test_memory_is_limited():
    mine = python("held = np.ones(50_000_000); time.sleep(1e6)", "import time")
    small = mine.model_copy(update={"limits": Limits(memory=200)})
    with isolated(small) as solver, pytest.raises(Runaway, match="more than 200 MiB"):
        value(solver)


def test_a_hundred_hanging_scenes_cost_few_launches(tmp_path):
    note = f"open({str(tmp_path / 'launches')!r}, 'a').write('x'); time.sleep(1e6)"
    with isolated(command(note, limits=BRIEF)) as solver:
        for _ in range(100):
            with pytest.raises(Runaway):
                value(solver)
    assert len(Path("launches").read_text()) <= budget.MOST_STOPS


@pytest.fixture
def looks(monkeypatch):
    """Charge a call for a series of looks, a wall-clock second apart, at (seconds used, asleep)."""
    clock = iter(range(10**6))
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(clock))

    def charge(account, series, steps=1):
        with account.call(steps):
            for seconds, asleep in series:
                monkeypatch.setattr(
                    budget, "_usage", lambda _, u=(seconds, 0, asleep): budget.Usage(*u)
                )
                account.charge(0)

    return charge


def test_waiting_for_a_core_is_free_and_a_long_run_gets_more_time(looks):
    account = budget.Budget(Limits(seconds=1))
    looks(account, [(n / 1000, False) for n in range(900)])
    looks(account, [(0, False), (9, False)], steps=100_000)
    with pytest.raises(Runaway):
        looks(account, [(0, False), (9, False)], steps=10_000)


def test_after_a_stop_a_call_gets_little_more_than_earlier_answers_took(looks):
    account = budget.Budget(Limits(seconds=100))
    looks(account, [(0, False), (5, False)])
    for seconds in (101, 31):
        with pytest.raises(Runaway):
            looks(account, [(0, False), (seconds, False)])
    looks(account, [(0, False), (20, False)])


def test_a_thread_at_work_keeps_a_process_awake():
    work = "target=hashlib.pbkdf2_hmac, args=('sha1', b'', b'', 10**9)"
    code = f"import hashlib, threading; threading.Thread({work}).start(); print(flush=True)"
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as process:
        try:
            process.stdout.readline()
            eventually(lambda: psutil.Process(process.pid).status() == psutil.STATUS_SLEEPING)
            eventually(lambda: not budget._usage(process.pid).asleep)
        finally:
            process.kill()


@pytest.mark.parametrize("transport", [python, command])
def test_nothing_is_left_when_the_parent_is_killed(transport, tmp_path):
    body = f"""
        import os, subprocess
        helper = subprocess.Popen(["sleep", "1000"])
        note = open({str(tmp_path / "left")!r}, "w", buffering=1)
        note.write(f"{{os.getpid()}} {{helper.pid}}\\n")
        sum(range(10**15))
    """
    write(
        "parent.py",
        f"""
        from council.contract.particles.card import ParticleCard
        from council import Run, Scene
        from council.transports.isolated import isolated
        card = ParticleCard.model_validate_json({transport(body).model_dump_json()!r})
        with isolated(card) as solver:
            solver.solve(Run(Scene(1, [(0, 0, 0)]), 0.1, 1))
        """,
    )
    with subprocess.Popen([sys.executable, "parent.py"]) as parent:
        try:
            eventually(lambda: Path("left").exists() and Path("left").read_text().endswith("\n"))
        finally:
            parent.kill()
    pids = Path("left").read_text().split()
    eventually(lambda: all(gone(int(pid)) for pid in pids))
    assert Path("parent.py").exists()
