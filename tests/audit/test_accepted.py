from datetime import date

import pytest
from pydantic import ValidationError

from council.audit.accepted import Acceptance, review
from council.contract.check import Check

TODAY = date(2030, 6, 1)
ENTRY = Acceptance(reason="known", bound=2, expires=TODAY)


@pytest.mark.parametrize(
    ("check", "today", "status"),
    [
        ({"measured": 2}, TODAY, "accepted"),
        ({"measured": 2.01}, TODAY, "worsened"),
        ({"measured": float("nan")}, TODAY, "worsened"),
        ({}, TODAY, "worsened"),
        ({"measured": 2.5, "bound": "at least"}, TODAY, "accepted"),
        ({"measured": 1.5, "bound": "at least"}, TODAY, "worsened"),
        ({"measured": 1}, date(2030, 6, 2), "expired"),
        ({"measured": 1, "outcome": "pass"}, date(2031, 1, 1), "fixed"),
        ({"measured": 1, "outcome": "inconclusive"}, TODAY, "unconfirmed"),
        ({"measured": 1, "id": "another"}, TODAY, "unconfirmed"),
    ],
)
def test_only_a_failure_within_its_bound_and_date_is_accepted(check, today, status):
    checks = {"seat": [Check(**{"id": "a.b", "outcome": "fail", "message": ""} | check)]}
    for written in ("seat/a.b", "seat.a.b"):
        [found] = review({written: ENTRY}, checks, today)
        assert (found.id, found.status) == ("seat/a.b", status)


@pytest.mark.parametrize(
    ("other", "bound", "status"),
    [
        ({"measured": 2}, 2, "accepted"),
        ({"measured": 3}, 2, "worsened"),
        ({"measured": float("nan")}, 2, "worsened"),
        ({"measured": 1, "unit": "m/s"}, 2, "worsened"),
        ({"measured": 1, "unit": "m/s"}, {"m": 2, "m/s": 1}, "accepted"),
        ({"outcome": "inconclusive"}, 2, "unconfirmed"),
    ],
)
def test_the_bound_must_hold_in_every_scene_of_the_check(other, bound, status):
    failed = {"outcome": "fail", "message": "", "unit": "m"}
    check = Check(id="a", measured=1, others=[Check(**failed | other)], **failed)
    [found] = review({"seat/a": Acceptance(reason="known", bound=bound)}, {"seat": [check]}, TODAY)
    assert found.status == status


def test_an_entry_covers_no_other_seat():
    failed = Check(id="a", outcome="fail", measured=1, message="")
    assert review({"one/a": ENTRY}, {"other": [failed]}, TODAY)[0].status == "unconfirmed"


@pytest.mark.parametrize(
    "entry", [{"reason": " ", "bound": 1}, {"reason": "x"}, {"reason": "x", "bound": float("inf")}]
)
def test_an_entry_needs_a_reason_and_a_finite_bound(entry):
    with pytest.raises(ValidationError):
        Acceptance(**entry)
