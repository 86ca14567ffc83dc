import json

import pytest
from pytest import approx
from typer.testing import CliRunner

from council.cli import app
from council.errors import InputError

NORMS = """h,correct,upwind,low
0.125,9.31300146e-03,1.20558977e-01,1.85919295e-02
0.0625,2.32162311e-03,6.69278715e-02,1.18507828e-02
0.03125,5.79959785e-04,3.54258445e-02,1.02778961e-02
0.015625,1.44961592e-04,1.82515000e-02,9.89724650e-03
0.0078125,3.62386185e-05,9.26730278e-03,9.80302410e-03
"""
COUNTS = "100,17\n400,5\n1600,2\n"


@pytest.fixture
def run(tmp_path):
    def run(text, options=""):
        file = tmp_path / "data.csv"
        file.write_text(text)
        arguments = ["table", "convergence", str(file), "--json", *options.split()]
        done = CliRunner().invoke(app, arguments, catch_exceptions=False)
        result = json.loads(done.output)
        return done.exit_code, result["convergence"], " ".join(result["notes"])

    return run


def test_an_error_norm_that_stalls_is_found_against_zero(run):
    status, found, _ = run(NORMS, "--exact 0 --order 2")
    assert status == 1
    assert [found[name]["meets_order"] for name in ("correct", "upwind", "low")] == [1, 0, 0]
    assert (found["low"]["kind"], found["low"]["stalls_at"]) == ("stalled", approx(0.0098, 0.01))
    assert found["correct"]["orders"] == approx([2] * 4, abs=0.01)


def test_without_exact_a_stalled_norm_gets_a_note_and_an_ordinary_value_none(run):
    assert "low stalls at 0.0098" in run(NORMS, "--order 2")[2]
    assert "stalls at 10" in run("h,L2 error\n1,11\n2,14\n4,26")[2]
    assert "stalls" not in run("h,normal force\n1,11\n2,14\n4,26")[2]


@pytest.mark.parametrize(
    ("options", "status"),
    [("", 0), ("--order 1", 0), ("--order 2", 1), ("--order 2 --ignore upwind", 0)],
)
def test_only_a_missed_order_sets_the_exit_status(run, options, status):
    assert run(NORMS, options)[0] == status


@pytest.mark.parametrize(
    ("header", "options", "order"),
    [
        ("cells", "--dimension 2", 2),
        ("cells", "--dimension 3", 3),
        ("N", "--dimension 1 --column cells=N", 1),
        ("h", "--dimension 2 --column cells=h", 2),
        ("h (m)", "", -1),
    ],
)
def test_cells_give_the_step(run, header, options, order):
    assert run(f"{header},value\n{COUNTS}", options)[1]["value"]["order"] == approx(order)


@pytest.mark.parametrize(
    ("header", "options"), [("h", ""), ("h", "--exact 1"), ("cells", ""), ("N", "--column h=N")]
)
def test_counts_of_cells_are_not_taken_for_steps(run, header, options):
    with pytest.raises(InputError, match=r"data\.csv: .*counts of cells.*--dimension"):
        run(f"{header},value\n{COUNTS}", options)


def test_a_mark_in_a_count_of_cells_is_for_thousands(run):
    for text in (
        'cells,a\n400,2.6\n"1,600",1.4\n"6,400",1.1',
        "cells;a\n400;2,6\n1.600;1,4\n6.400;1,1",
    ):
        assert run(text, "--dimension 2")[1]["a"]["order"] == approx(2)
    with pytest.raises(InputError, match=r"row 3 .* not whole"):
        run("cells,a\n400,2.6\n1.600,1.4\n6.400,1.1", "--dimension 2")


def test_cells_beside_h_are_no_series(run):
    text = "cells,h,drag\n-,m,N\n100,0.4,17\n400,0.2,5\n1600,0.1,2"
    assert list(run(text)[1]) == list(run(text, "--dimension 2")[1]) == ["drag"]


@pytest.mark.parametrize("options", ["--dimension 0", "--exact nan", "--ignore lift"])
def test_a_bad_option_is_named(run, options):
    with pytest.raises(InputError, match=options.split()[0][2:]):
        run(NORMS, options)
