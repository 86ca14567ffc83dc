"""The subjects that cast no vote: mutation, sensitivity and the independence audit."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from council.audit.referee.apart import grade_mutation, grade_sensitivity
from council.audit.referee.battery import Assessment, referee_check
from council.audit.referee.integrity import integrity
from council.audit.referee.records import Claim, Integrity, Ruling
from council.audit.referee.statistical import grade_audit, grade_panel
from council.mutation.records import Item, Matrix, Row
from council.seats.sensitivity.result import Locating, Planted
from council.stats.dependence import mean_phi


def matrix(switched_off=True, **changes):
    """A sound matrix, but for the changes to the rows of a kind."""

    def row(kind, n, truth, family="drag"):
        item = Item(id=f"{kind}{n}", kind=kind, family=family, site=f"{kind}{n}", text="", size=0.1)
        return Row(item=item, **{"truth": truth, "error": 0.1} | changes.get(kind, {}))

    rows = [row("source", 0, "faulty"), row("decoy", 0, "faulty", "frozen")]
    rows += [row("boundary", n, "faulty") for n in range(10)]
    rows += [row("twin", n, "correct") for n in range(10)]
    return Matrix(columns=[], rows=rows, population=11, switched_off=switched_off)


def doubts(ruling):
    return ruling.grade, [check.id for check in ruling.checks if check.outcome != "pass"]


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, ("CALIBRATED", [])),
        ({"switched_off": False}, ("HOLLOW", ["switch-off-identical"])),
        ({"switched_off": None}, ("UNMEASURED", ["switch-off-identical"])),
        ({"twin": {"error": 0.0}}, ("HOLLOW", ["twins-live"])),
        ({"decoy": {"truth": "identical"}}, ("HOLLOW", ["labels-live"])),
        ({"boundary": {"error": None}}, ("HOLLOW", ["labels-live"])),
        ({"boundary": {"truth": "grey"}}, ("DETECTOR_INADEQUATE", ["labels-power"])),
    ],
)
def test_mutation_is_graded_on_its_own_controls(changes, expected):
    assert doubts(grade_mutation(matrix(**changes))) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["mass"] * 9 + [None], ("CALIBRATED", [])),
        (["mass"] * 8 + [None] * 2, ("DETECTOR_INADEQUATE", ["power"])),
        (["mass"] * 8 + ["drag"] * 2, ("DETECTOR_INADEQUATE", ["power", "specificity"])),
        (["mass"], ("UNMEASURED", ["power", "specificity"])),
    ],
)
def test_sensitivity_is_graded_on_locating(names, expected):
    faults = [Planted(term="mass", size=0.1, above_floor=True, named=name) for name in names]
    counts = {"located": names.count("mass"), "above_floor": len(names)}
    assert doubts(grade_sensitivity(Locating(message="", faults=faults, **counts))) == expected


RATES = np.array([0.2, 0.3, 0.4])


def test_a_test_of_correlation_that_never_or_always_fires_is_inadequate():
    never, always = (grade_panel(200, RATES, lambda _, said=said: said) for said in (False, True))
    assert doubts(never) == ("DETECTOR_INADEQUATE", ["power"])
    assert doubts(always)[0] == "DETECTOR_INADEQUATE"
    assert [never.claims[0].outcome, always.claims[0].outcome] == ["does-not-fire", "shared"]


def test_the_smallest_detectable_correlation_follows_the_normal_theory():
    for sites in (200, 3200):
        error = (3 * sites) ** -0.5  # of the mean of three independent correlations
        ruling = grade_panel(sites, RATES, lambda e, error=error: mean_phi(e) > 1.96 * error)
        smallest = float(ruling.claims[0].evidence.split()[-1].rstrip("."))
        assert 0.75 < smallest / ((1.96 + 1.28) * error) < 1.6


def test_an_audit_with_no_erring_seats_is_unmeasured():
    assert grade_audit(matrix()).grade == "UNMEASURED"


def test_a_claim_cannot_be_built_or_shown_without_its_grade():
    with pytest.raises(ValidationError, match="grade"):
        Claim(statement="It holds", outcome="distinguishes", evidence="")
    shown = [
        str(Claim.weighed("It", holds, shared, "HOLLOW", ""))
        for holds, shared in ((None, False), (False, False), (True, True), (True, False))
    ]
    outcomes = ("inconclusive", "does-not-fire", "shared", "distinguishes")
    assert shown == [f"It: {outcome} (HOLLOW). " for outcome in outcomes]


FAILING = ["CONTAMINATED", "HOLLOW", "DETECTOR_INADEQUATE"]


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(FAILING), st.sampled_from(["pass", "fail", "unknown"])),
        min_size=1,
    )
)
def test_the_first_grade_that_applies_survives_the_verdict(findings):
    checks = [
        referee_check("s", "id", grade, Assessment(outcome, "")) for grade, outcome in findings
    ]
    stored = Integrity.model_validate_json(integrity([Ruling.on(checks)]).model_dump_json())
    applying = [grade for grade in FAILING if (grade, "fail") in findings]
    applying += ["UNMEASURED" for _, outcome in findings if outcome == "unknown"]
    assert stored.grade("s") == [*applying, "CALIBRATED"][0]
    assert (stored.checks, stored.grade("absent")) == (checks, "UNMEASURED")
