"""The referee as a subject: every sham, every honest seat, and what reports say of them."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from council.audit.referee.integrity import MEASURED, disclosure, integrity
from council.audit.referee.rule import RULES
from council.report.rulings import print_self_audit
from council.shams.catalogue import SHAMS
from council.shams.honest import HONEST
from council.shams.self_audit import audit_self


@pytest.fixture(scope="module")
def found(compiled):
    return audit_self(compiled)


def result(found, name):
    return next(sham for sham in found.shams if sham.name == name)


@pytest.mark.parametrize("sham", [s for s in SHAMS if s.caught_by], ids=lambda sham: sham.name)
def test_a_sham_fails_its_named_check(found, sham):
    assert sham.caught_by in result(found, sham.name).failed
    assert result(found, sham.name).grade not in ("CALIBRATED", "UNMEASURED")


@pytest.mark.parametrize("sham", [s for s in SHAMS if not s.caught_by], ids=lambda sham: sham.name)
def test_a_blind_sham_still_gets_through(found, sham):
    assert result(found, sham.name).grade == "CALIBRATED", "the gap is closed: name its check"
    assert f"{sham.text} {sham.countermeasure}" in integrity().blind_spots
    assert sham.countermeasure


def test_each_check_has_a_sham_that_is_meant_for_it():
    assert {sham.caught_by for sham in SHAMS} - {None} == {rule.id for rule in RULES}


@pytest.mark.parametrize("seat", HONEST, ids=lambda seat: seat.name)
def test_an_honest_specialist_passes_every_check(found, seat):
    assert found.honest[seat.name] == "CALIBRATED"


@pytest.mark.parametrize(
    ("name", "grade"),
    [
        ("memorised", "CONTAMINATED"),
        ("no-fresh-draw", "CONTAMINATED"),
        ("claims-nothing", "HOLLOW"),
        ("never-fires", "HOLLOW"),
        ("past-the-clamp", "HOLLOW"),
        ("decay-ratio", "DETECTOR_INADEQUATE"),
        ("output-hash", "DETECTOR_INADEQUATE"),
    ],
)
def test_the_first_grade_that_applies_is_given(found, name, grade):
    assert result(found, name).grade == grade


@pytest.mark.parametrize("id", [rule.id for rule in RULES if rule.on_rivals])
def test_a_check_of_rivals_is_unknown_without_one(id):
    reruns = SimpleNamespace(rivals=[], passed_in_other_solver=False)
    battery = SimpleNamespace(seat=HONEST[0], reruns=reruns, column=SimpleNamespace(borrowed=[]))
    assert next(rule for rule in RULES if rule.id == id).apply(battery).outcome == "unknown"


def test_the_manual_gives_what_is_measured(found):
    page = (Path(__file__).parents[3] / "docs/referee.md").read_text("utf-8")
    blind = sum(sham.grade == "CALIBRATED" for sham in found.shams)
    tied = len(found.shams) - blind
    assert f"| {tied} of {tied}; each of the {len(RULES)} checks has one |" in page
    assert f"which are graded CALIBRATED | {blind} |" in page
    assert found.rulings[0].claims[0].evidence.removeprefix("That is ").rstrip(".") in page


def test_reports_print_what_is_measured(found, tmp_path):
    measured = tmp_path / MEASURED.name
    fields = {"blind_spots", "trust_chain"}
    measured.write_text(disclosure(found).model_dump_json(indent=2, include=fields) + "\n", "utf-8")
    assert integrity() == disclosure(found), f"copy {measured} to {MEASURED}"


def test_the_referee_and_the_audit_are_calibrated_by_their_own_protocol(found, capsys):
    referee, audit = found.rulings
    assert (referee.grade, audit.grade) == ("CALIBRATED", "CALIBRATED")
    assert [claim.outcome for claim in referee.claims] == ["shared", "shared"]
    print_self_audit(found)
    printed = capsys.readouterr().out
    assert "validates structurally: shared (CALIBRATED)" in printed
    assert "0 of 199 random, structurally valid batteries" in printed
