"""The user's own tests, on the planted source faults."""

import pytest
from projects import files_in, write

from council.errors import InputError
from council.jobs.config import read_project
from council.launcher import inside
from council.launcher.launch import launch
from council.mutation.own_records import TestVotes
from council.mutation.own_summary import summarise_tests
from council.mutation.own_tests import _Scorer, vote_by_tests
from council.mutation.records import Label, Labels, Matrix, Row
from council.mutation.roster import mutants, source_item
from council.mutation.sources import Sources
from council.report.trust import own_tests

TESTS = """\
from pathlib import Path

import numpy as np
import pytest
from council import Scene, Tethers
from mine import simulate

SCENE = Scene(2, [[1, 0, 0]], tethers=Tethers(50, 0, 0))


def test_shape():
    Path("notes.txt").write_text("overwritten")
    assert simulate(SCENE, 0.01, 5)[0].shape[1:] == (1, 3)


def test_swing():
    x, _ = simulate(SCENE, 1e-3, 200)
    assert x[-1, 0, 0] == pytest.approx(np.cos(1), abs=5e-3)


def test_wrong():
    assert 1 == 2


@pytest.mark.skip
def test_later():
    pass
"""

COMPILED = """\
import numba
import numpy as np


@numba.njit
def swing(x, k, dt, steps):
    v = 0.0
    for _ in range(steps):
        v = v - dt * k * x
        x = x + dt * v
    return x


def simulate(scene, dt, steps):
    x = swing(1.0, 25.0, dt, steps)
    return np.full((1, 1, 3), x), None
"""


def scored(project, card, edits, files={}):  # noqa: B006
    """The seats are taken to catch every fault but the first."""
    write(".", {"test_mine.py": TESTS, "notes.txt": "mine"} | files)
    labels = [Label(item=item, truth="faulty") for item in project.items(card, *edits)]
    before = files_in(".")

    def vote():
        shard = Labels(shard="source", labels=labels)
        return vote_by_tests(card, [shard], inside.compiled(), lambda share: None)

    with launch(vote) as done:
        assert files_in(".") == before
        rows = [Row(**dict(label), votes={"a": "F"}) for label in labels]
        rows[0] = Row(**dict(labels[0]), votes={"a": "P"})
        return summarise_tests(done.value, Matrix(columns=[], rows=rows, population=0))


def test_a_sound_test_catches_faults_and_an_empty_one_catches_nothing(project):
    card = project.write(tests=["test_mine.py", "test_broken.py"])
    edits = ["x - dt * v", "rate(t) + v)", "step += 1 - 1"]
    files = {"test_broken.py": "import absent", "pytest.ini": "[pytest]\naddopts = -x -n 2"}
    found = scored(project, card, edits, files)
    assert (found.faulty, found.caught, found.raised) == (3, 1, 1)
    caught = {test.id: test.caught for test in found.tests}
    assert caught == {"test_mine.py::test_shape": 0, "test_mine.py::test_swing": 1}
    assert [fault.text[-12:] for fault in found.missed] == ["rate(t) + v)"]
    assert (len(found.only_council), len(found.only_tests), found.n_eff) == (1, 1, 1)
    reasons = {each.id.rpartition(":")[2]: each.reason for each in found.left_out}
    assert reasons.keys() == {"test_broken.py", "test_wrong", "test_later"}
    assert "assert 1 == 2" in reasons["test_wrong"] and "absent" in reasons["test_broken.py"]
    assert "Caught nothing: test_mine.py::test_shape." in own_tests(found)


def test_tests_that_never_meet_the_solver_are_told_so(project):
    card = project.write(tests="test_mine.py")
    found = scored(project, card, ["x - dt * v"], {"test_mine.py": "def test_a(): pass"})
    assert found.caught == 0 and "No test ran the solver" in found.notes[0]


def test_a_numba_solver_is_scored_through_one_compile(project, monkeypatch):

    plain = _Scorer._by_own_build
    monkeypatch.setattr(_Scorer, "_by_own_build", lambda self, edit: not edit and plain(self, edit))
    card = project.write(COMPILED, tests="test_mine.py")
    found = scored(project, card, ["x - dt * v", "v + dt * k * x"])
    assert [test.caught for test in found.tests] == [0, 2]


@pytest.mark.parametrize(
    ("card", "said"),
    [
        ("{python: mine.py, tests: [absent]", "line 2: solvers.mine.tests: there is no absent"),
        ("{command: [sh], tests: [.]", "scored on edits of a `python` solver"),
    ],
)
def test_a_card_with_unusable_tests_is_refused(project, card, said):
    write(".", {"config/config.yaml": f"solvers:\n  mine: {card}, order: 1, features: [force]}}"})
    with pytest.raises(InputError, match=said):
        read_project()


def test_copies_of_a_test_do_not_count_as_independent(project):
    items = [source_item(mutant) for mutant in mutants(Sources(project.write()))][:120]
    rows = [Row(item=item, truth="faulty") for item in items]
    catchers = [["a", "copy of a"], ["b"], ["c"]]
    failed = {item.id: catchers[number % 3] for number, item in enumerate(items)}
    votes = TestVotes(tests=["a", "copy of a", "b", "c"], failed=failed)
    found = summarise_tests(votes, Matrix(columns=[], rows=rows, population=0))
    assert 1.5 < found.n_eff <= 3
    assert [test.alone for test in found.tests] == [0, 0, 40, 40]
