import json
import sys
from pathlib import Path

import pytest
import zoo

from council.contract.examine import examine
from council.errors import InputError
from council.jobs.examining import examined
from council.jobs.runner import _as_json
from council.jobs.seat_code import seat_code
from council.jobs.seat_file import load_seat, new_seat


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "dont_write_bytecode", False)


def written(*edits, name="own"):
    path = new_seat(name, Path("seats"))
    text = path.read_text()
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    path.write_text(text)
    return path


def checks(path):
    solver = zoo.solver(1)
    return examine(load_seat(path).plan(solver.card, "short"), solver)


WORDS = ("TODO: what", "What")
JUDGE = ("raise NotImplementedError", "return abs(trajectory.positions[..., 1]).max()")


@pytest.mark.parametrize("edits", [(), (WORDS,), (JUDGE,)])
def test_an_unfinished_seat_cannot_vote(edits):
    (check,) = checks(written(*edits))
    assert check.outcome == "not-applicable"
    assert "fill in each TODO in own.py" in check.message


def test_a_finished_seat_votes_under_the_name_of_its_file():
    path = written(WORDS, JUDGE).rename("other.py")
    assert load_seat(path).name == "other"
    assert [(check.id, check.outcome) for check in checks(path)] == [("my-check", "pass")]


@pytest.mark.parametrize("name", ["", "../up", "Upper", "9th", "mutation", "council", "a" * 42])
def test_a_bad_name_writes_nothing(name):
    with pytest.raises(InputError, match="cannot name a seat"):
        new_seat(name, Path("seats"))
    assert not Path("seats").exists()


def test_an_existing_seat_is_kept():
    before = written(WORDS).read_text()
    with pytest.raises(InputError, match=r"own\.py.*another name"):
        new_seat("own", Path("seats"))
    assert Path("seats/own.py").read_text() == before


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def error(", "def error((", r"own\.py:\d+: "),
        ("from council import", "import absent\nfrom council import", r"py:3: ModuleNotFound"),
        ("SEAT =", "CHAIR =", "must define SEAT"),
        ("families=()", 'families=("drag")', "`families` is 'drag'; give a tuple"),
        ("families=()", 'families=("friction",)', "`families` is"),
        ("point.mass,", "-1,", r"own\.py:\d+: mass\[0\] is -1"),
        ("steps=200", "steps=10**9", "plan at most 200,000"),
        ("steps=200", "steps=200.5", "whole numbers of steps"),
        ("scene, point.dt,", "scene, -1,", "a positive dt"),
        ("steps=200", 'steps=200, engine="mine"', "names the engine 'mine'"),
        ("yield Trial(", "Trial(", "must yield 1 to"),
        ("yield Trial(", "while True: yield Trial(", "must yield 1 to"),
        ('yield Trial("my-check", ', 'yield ("my-check", ', "must yield Trial"),
        ("channels=Channels(", "channels=dict(", "give `channels` as Channels"),
        ("yield Trial(", 'yield Trial("a", scene, [run], judge)\n    Trial(', "`scene`.* as text"),
        (
            "return Check.against",
            'return Check(outcome="pass", message="").showing(n="x") or Check.against',
            r"details\.n",
        ),
        ("[run], judge", "[scene], judge", "must each be a run"),
        ("return Check.against", "Check.against", "must return a Check, not None"),
        (
            "        measured =",
            '        return Trial("a", "", [], lambda _: judge([trajectory]))\n#',
            "rounds",
        ),
        ("error(trajectory)\n", "1 / 0\n", r"own\.py:\d+: ZeroDivisionError"),
        ("error(trajectory)\n", "__import__('sys').exit(0)\n", "SystemExit"),
    ],
)
def test_a_broken_seat_is_refused_with_its_place(old, new, message):
    with pytest.raises(InputError, match=message) as raised:
        checks(written(WORDS, JUDGE, (old, new)))
    assert "own.py" in str(raised.value)


FAILING = """
import numpy as np
from council import Check, Run, Scene, Seat, Trial

scene = Scene(1, np.zeros((1, 3)), 1)

def judge(motions):
    moved = any(motion.positions.any() for motion in motions)
    return Check(outcome="fail" if moved else "pass", message="")

SEAT = Seat("", "", "", lambda card, effort: [Trial("still", "a node", RUNS, judge)], ())
"""


@pytest.mark.parametrize(
    "runs", ["(Run(scene, 2**-7, n) for n in [4])", "[Run(scene, np.float32(2**-7), np.int64(4))]"]
)
def test_runs_from_a_generator_or_with_numpys_numbers_are_judged_and_stored(runs):
    Path("own.py").write_text(FAILING.replace("RUNS", runs))
    seat = load_seat(Path("own.py"))
    stored = json.loads(_as_json(lambda: examined(seat, zoo.solver(1), sets_threads=False)))
    (check,) = stored["checks"]
    assert check["outcome"] == "fail"
    assert (check["replay"]["dt"], check["replay"]["steps"], stored["steps"]) == (2**-7, 4, 4)


def test_a_missing_file_names_the_remedy():
    seat_code(Path("absent.py"), zoo.card(1))  # `council grade` asks this first
    with pytest.raises(InputError, match="council new-seat"):
        load_seat(Path("absent.py"))


def test_the_digest_follows_meaning_into_helpers_and_ignores_comments():
    path, card = written(("from council import", "import limits\nfrom council import")), zoo.card(1)
    digests = []
    for text in ("LIMIT = 1\n", "LIMIT = 1  # m\n", "LIMIT = 2\n"):
        Path("seats/limits.py").write_text(text)
        digests.append(seat_code(path, card).digest)
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.parametrize(
    ("line", "held"),
    [
        ("import numpy", ()),
        ("import mine", ("mine.py",)),
        ("from council import load_solver as oracle", ("load_solver",)),
        ("import council; council.load_solver", ("load_solver",)),
        ("from council.transports.load import open_solver", ("council.transports",)),
    ],
)
def test_a_seat_that_imports_a_solver_is_seen(line, held):
    Path("mine.py").write_text(zoo.source(1))
    path = written(("from council import", f"{line}\nfrom council import"))
    assert seat_code(path, zoo.card(1)).solver_code == held
