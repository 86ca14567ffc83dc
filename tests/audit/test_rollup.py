from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from council.audit.grade import Grade, Graded, lowest
from council.audit.rollup import Vote, roll_up, vote
from council.contract.check import Check, Outcome

P, F, U, N = "pass", "fail", "inconclusive", "not-applicable"


def checks(*outcomes):
    return [Check(id=str(n), outcome=outcome, message="") for n, outcome in enumerate(outcomes)]


def council(**seats):
    return roll_up({name: vote(checks(own), "CALIBRATED") for name, own in seats.items()})


@pytest.mark.parametrize(
    ("seats", "outcome"),
    [
        ({"manufactured": P, "metamorphic": P, "validation": N}, P),
        ({"manufactured": P, "metamorphic": U}, U),
        ({"manufactured": U, "metamorphic": F, "conservation": P}, F),
        ({"manufactured": N, "validation": N}, U),
        ({}, U),
        ({"manufactured": N, "differential": P}, U),
        ({"manufactured": N, "differential": F}, F),
        ({"own": P, "differential": P}, P),
    ],
)
def test_the_worst_seat_decides_and_agreement_alone_passes_nothing(seats, outcome):
    assert council(**seats).outcome == outcome


def test_experiments_vote_but_lower_the_grade_only_if_they_were_measured_and_fell_short():
    votes = {
        "manufactured": Vote(outcome="pass", grade="CALIBRATED", counts=True),
        "validation": Vote(outcome="fail", grade="UNMEASURED", counts=True),
    }
    assert str(roll_up(votes)) == "fail (CALIBRATED)"
    assert roll_up(votes | {"mine": votes["validation"]}).grade == "UNMEASURED"
    blind = Vote(outcome="pass", grade="DETECTOR_INADEQUATE", counts=True)
    assert roll_up(votes | {"validation": blind}).grade == "DETECTOR_INADEQUATE"


def test_an_accepted_failure_passes_and_covers_no_other():
    assert vote(checks(P, F), "CALIBRATED", accepted={"1"}).outcome == P
    assert vote(checks(F, F), "CALIBRATED", accepted={"1"}).outcome == F
    assert vote(checks(P, U), "CALIBRATED", accepted={"1"}).outcome == U


def test_a_pass_counts_only_from_an_admitted_check():
    worthless = vote(checks(P, N), "HOLLOW", admitted={"1"})
    assert (worthless.outcome, worthless.counts) == (P, False)
    assert vote(checks(P, P), "HOLLOW", admitted={"1"}).counts
    agreement = vote(checks(P), "CALIBRATED")
    assert roll_up({"own": worthless, "differential": agreement}).outcome == U


def test_the_grade_is_the_worst_of_the_seats_that_apply():
    votes = {
        "manufactured": vote(checks(P), "CALIBRATED"),
        "validation": vote(checks(N), "CONTAMINATED"),
    }
    assert roll_up(votes).grade == "CALIBRATED"
    assert roll_up(votes | {"own": vote(checks(P), "HOLLOW", admitted=())}).grade == "HOLLOW"
    assert lowest(["UNMEASURED", "DETECTOR_INADEQUATE"]) == "DETECTOR_INADEQUATE"
    assert lowest(["HOLLOW", "CONTAMINATED"]) == "CONTAMINATED"
    assert lowest([]) == "UNMEASURED"


@settings(derandomize=True, max_examples=200)
@given(
    st.lists(st.sampled_from(get_args(Outcome)), max_size=4),
    st.sampled_from(get_args(Grade)),
    st.sets(st.sampled_from("0123")),
)
def test_neither_admission_nor_grade_removes_a_failure_or_a_doubt(outcomes, grade, admitted):
    sound = vote(checks(P), "CALIBRATED")
    result = roll_up({"a": vote(checks(*outcomes), grade, admitted=admitted), "b": sound})
    assert result.outcome == (F if F in outcomes else U if U in outcomes else P)


def test_an_outcome_cannot_be_built_or_printed_without_its_grade():
    with pytest.raises(ValidationError):
        Graded(outcome=P)
    assert str(Graded(outcome=P, grade="CALIBRATED")) == "pass (CALIBRATED)"
    assert str(Graded(outcome=P, grade="HOLLOW")) == "unproven pass (HOLLOW)"
