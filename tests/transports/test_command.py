import json
import os
import sys
from pathlib import Path

import numpy as np
import pytest
from adapters import NODE, busy_scene, card, command, isolated, write
from hypothesis import given, settings
from hypothesis import strategies as st

from council.contract.particles.scene import Scene
from council.contract.particles.wire import to_json
from council.domains.particles.command import Motion, trajectory
from council.errors import InputError, Runaway, SolverError, Unsupported
from council.transports.command import read_reply
from council.transports.load import open_solver

COUNT = "answer['clamp_hits'] = count"
GOOD = b'{"positions": [[[1, 2.5, -3e-2]]], "velocities": [[[0, null, 0]]], "clamp_hits": 1}'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def count(solver, steps=1):
    return solver.simulate(NODE, 0.1, steps).clamp_hits


def test_one_launch_serves_many_scenes():
    with isolated(command(COUNT)) as solver:
        assert [count(solver) for _ in range(3)] == [0, 1, 2]


def test_the_request_holds_the_whole_scene_and_the_options(tmp_path):
    scene, keep = busy_scene(), f"open({str(tmp_path / 'request')!r}, 'w').write(line)"
    with isolated(command(keep, options={"mode": "é"})) as solver:
        solver.simulate(scene, np.float64(0.1), np.int64(2))
    expected = {"scene": to_json(scene), "dt": 0.1, "steps": 2, "options": {"mode": "é"}}
    assert json.loads(Path("request").read_text()) == expected


def test_every_double_survives_both_ways_in_messages_larger_than_a_pipe():
    x = np.random.default_rng(0).integers(2**64, size=(9000, 3), dtype=np.uint64).view(float)
    x[0], x[1] = (-0.0, 5e-324, sys.float_info.max), (0.1, 1e22, 2.0**63)
    x[~np.isfinite(x)] = 1
    with isolated(command("")) as solver:
        assert solver.simulate(Scene(1, x), 0.1, 1).positions[1].tobytes() == x.tobytes()


def test_a_fork_launches_its_own_program_and_leaves_its_parents_alone():
    solver = open_solver(command(COUNT))
    assert [count(solver), count(solver)] == [0, 1]
    if not (pid := os.fork()):
        try:
            os._exit(10 + count(solver) + count(solver))
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == 11
    assert count(solver) == 2


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("print('step 1 of 9')", SolverError, "printed 'step 1 of 9' on stdout.*stderr"),
        ("print('Ready', end='')", SolverError, "printed 'Ready.*on stdout"),
        ("print(json.dumps(answer, indent=1))", SolverError, "not one line of JSON"),
        ("print('{\"positions\": [[[nan, 0, 0]]]}')", SolverError, "NaN and infinity as null"),
        ("while True: print('1' * 999, end='')", SolverError, "bytes in one line"),
        ("answer = {'positions': rows}", SolverError, "no `velocities`"),
        ("answer['positions'] = [[['1', 2, 3]]]", SolverError, "positions.0.0.0: .* valid number"),
        ("answer['positions'] = [rows[0], []]", SolverError, "positions.1 holds 0 nodes, not 1"),
        ("answer['positions'] = rows[1:]", SolverError, "with the start as row 0"),
        ("answer['clamps'] = 1", SolverError, "clamps: Extra inputs"),
        ("answer = {'error': 'singular'}", SolverError, "^singular$"),
        ("answer = {'unsupported': 'too stiff'}", Unsupported, "^too stiff$"),
        ("sys.exit('no licence')", SolverError, "status 1 .* last printed 'no licence'"),
        ("print('{\"pos', end=''); sys.exit()", SolverError, "unfinished '{\"pos'"),
        ("os.system('sleep 1000 &'); os.abort()", SolverError, "crashed"),
        ("os.kill(os.getpid(), 9)", Runaway, "the system killed it"),
        ("print(json.dumps(answer), end=''); continue", Runaway, "newline, and flush"),
        ("os.close(1); time.sleep(1e6)", Runaway, "no answer within its time"),
    ],
)
def test_a_fault_is_named_and_does_not_spoil_the_next_answer(body, error, message):
    limits = {"seconds": 1} if error is Runaway else {}
    with isolated(command(f"if request['steps'] == 2:\n    {body}", limits=limits)) as solver:
        with pytest.raises(error, match=message):
            count(solver, 2)
        assert solver.simulate(NODE, 0.1, 1).positions.tolist() == [[[1, 2, 3]]] * 2


def test_blank_lines_nan_and_realised_masses_are_understood():
    body = """
        print(end="\\r\\n")
        answer["positions"] = [[[None, float("nan"), -float("inf")]]]
        answer["realised"] = {"mass": [1.5]}
    """
    with isolated(command(body)) as solver:
        answer = solver.simulate(NODE, 0.1, 0)
    np.testing.assert_equal(answer.positions, [[[np.nan, np.nan, -np.inf]]])
    assert answer.realised["mass"] == [1.5]


@pytest.mark.parametrize("line", ["./run 'a b'", "sh run 'a b'", "../project/run 'a b'"])
def test_a_program_is_found_relative_to_the_project(line, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    command("answer['clamp_hits'] = len(sys.argv[1])")
    write("run", '#!/bin/sh\nexec python program.py "$1"')
    Path("run").chmod(0o755)
    with isolated(card(command=line)) as solver:
        assert count(solver) == 3


@pytest.mark.parametrize(
    ("line", "message"),
    [("./absent", "cannot start ./absent"), ("", "is empty"), ("a 'b", "No closing quotation")],
)
def test_a_command_that_cannot_start_is_explained(line, message):
    with (
        pytest.raises((InputError, SolverError), match=message),
        isolated(card(command=line)) as solver,
    ):
        count(solver)


VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-(10**400), 10**400)
    | st.floats()
    | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.just("mass"), inner),
    max_leaves=8,
)
KEYS = st.sampled_from(["positions", "velocities", "clamp_hits", "realised", "error", "other"])
EDITED = st.builds(
    lambda at, cut, new: GOOD[:at] + new + GOOD[at + cut :],
    st.integers(0, len(GOOD)),
    st.integers(0, 6),
    st.binary(max_size=3)
    | st.sampled_from([b"[" * 9999, b"9" * 9999, b"e999", b"],[", b"\\ud800"]),
)
REFILLED = st.dictionaries(KEYS, VALUES).map(lambda d: json.dumps(json.loads(GOOD) | d).encode())


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(st.binary() | EDITED | REFILLED)
def test_any_line_gives_its_own_numbers_or_a_short_error(line):
    try:
        answer = trajectory(read_reply(line, Motion), nodes=1)
    except SolverError as error:
        assert len(str(error)) < 600
    else:
        sent = json.loads(line, parse_int=float)
        for name, numbers in zip(("positions", "velocities"), answer, strict=True):
            np.testing.assert_equal(numbers, np.array(sent[name], float).reshape(-1, 1, 3))
