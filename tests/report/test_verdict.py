import json
import math
from datetime import date

import jsonschema
import pytest
from verdicts import CARD, STORED, VOTING, check, graded, verdict

from council.audit.accepted import Acceptance, review
from council.errors import InputError
from council.report.assemble import assemble
from council.report.changes import changes
from council.report.verdict import Verdict
from council.seats.validation.result import Validation

SEVEN = [*VOTING[:2], "validation", "mutation", "sensitivity", *VOTING[2:]]


def strict(text):
    return json.loads(text, parse_constant=lambda name: pytest.fail(f"{name} is not JSON"))


def topics(made):
    return {gap.topic: gap.text for gap in made.unchecked}


@pytest.mark.parametrize("made", [verdict(), assemble(solver="s", version="", card=CARD, seats={})])
def test_the_public_keys_are_there_when_nothing_was_measured(made):
    data = strict(made.model_dump_json())
    jsonschema.validate(data, Verdict.model_json_schema())
    assert {"format", "solver", "outcome", "grade", "claim"} <= data.keys()
    assert (data["format"], data["grade"], list(data["seats"])) == (1, "UNMEASURED", SEVEN)
    for name, seat in data["seats"].items():
        assert {"grade", "checks"} <= seat.keys()
        assert ("outcome" in seat) == (name != "sensitivity")
    nothing = {"items": 0, "n_eff": None}
    assert data["independence"] == {"false_accept": nothing, "false_reject": nothing}
    assert data["faults"] == {"generated": 0, "faulty": 0, "caught": 0}
    assert {"checks", "blind_spots"} <= data["integrity"].keys()


def test_what_is_not_finite_is_stored_as_null_and_read_back():
    broken = check(outcome="fail", measured=math.inf, limit=math.nan, details={"d": math.nan})
    text = verdict({"own": [broken]}).model_dump_json()
    assert strict(text)["seats"]["own"]["checks"][0]["measured"] is None
    assert Verdict.model_validate_json(text).outcome == "fail"


def as_far_as(stored, opened):
    """What was opened, less the keys that later releases have added."""
    if isinstance(stored, dict):
        return {key: as_far_as(stored[key], opened[key]) for key in stored}
    if isinstance(stored, list):
        return [as_far_as(*pair) for pair in zip(stored, opened, strict=True)]
    return opened


def test_a_stored_verdict_of_format_1_opens_whole():
    stored = strict(STORED.read_text(encoding="utf-8"))
    jsonschema.validate(stored, Verdict.model_json_schema())
    assert as_far_as(stored, strict(Verdict.read(STORED).model_dump_json())) == stored
    later = {"diagnosis", "suspects", "own_tests"}
    assert all(stored[part] for part in Verdict.model_fields.keys() - later)


@pytest.mark.parametrize("content", [None, b"", b"\xff{", b"[]", b'{"format": 2}'])
def test_a_file_that_is_no_verdict_is_refused_by_name(tmp_path, content):
    path = tmp_path / "old.json"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"old\.json.*give a run's verdict\.json"):
        Verdict.read(path)


def test_a_users_seat_votes_and_is_graded_like_the_rest():
    made = verdict({"own": [check(outcome="fail")]}, integrity=graded(own="HOLLOW"))
    assert (made.outcome, made.grade) == ("fail", "HOLLOW")
    assert [name for name, _ in made.seats] == [*SEVEN, "own"]
    assert made.claim == (
        "Tested up to ±90 m and 95 m/s, mine (version abc) fails 1 of 5 checks (grade HOLLOW)."
    )


def test_seats_4_and_5_and_validation_without_a_requirement_stay_out_of_the_roll_up():
    power = Verdict.read(STORED).power.model_copy(update={"outcome": "fail", "seats": []})
    validation = Validation(
        outcome="not-applicable", message="", checks=[check(outcome="not-applicable")]
    )
    integrity = graded(mutation="HOLLOW", sensitivity="HOLLOW", validation="HOLLOW")
    made = verdict(mutation=power, validation=validation, integrity=integrity)
    assert (made.outcome, made.grade) == ("pass", "CALIBRATED")
    assert (made.seats.mutation.outcome, made.seats.sensitivity.grade) == ("fail", "HOLLOW")


def test_passes_of_checks_that_were_not_admitted_are_worthless():
    power = Verdict.read(STORED).power  # it admits no check by the id "a"
    made = verdict(mutation=power)
    assert made.outcome == "inconclusive"
    assert made.seats.metamorphic.worthless == ["a"]
    assert verdict({"metamorphic": [check(outcome="fail")]}, mutation=power).outcome == "fail"


@pytest.mark.parametrize(("bound", "outcome"), [(5, "pass"), (2.5, "fail")])
def test_an_accepted_finding_stays_on_show_and_fails_again_past_its_bound(bound, outcome):
    checks = {"conservation": [check("rest", "fail", measured=3)]}
    entries = {"conservation/rest": Acceptance(reason="known", bound=bound)}
    made = verdict(checks, accepted=review(entries, checks, date(2000, 1, 1)))
    assert made.outcome == made.seats.conservation.outcome == outcome
    assert [id for id, _ in made.findings()] == ["conservation/rest"]


def test_the_first_findings_are_each_seats_worst():
    made = verdict(
        {
            "manufactured": [check("a", "fail", measured=3), check("b", "fail", measured=300)],
            "conservation": [check("c", "fail", measured=9), check("d", "fail", measured=None)],
        }
    )
    assert [check.id for _, check in made.findings()] == ["b", "d", "a", "c"]


def test_what_nobody_checked_is_listed():
    found = topics(verdict({"conservation": [check(), check("ring", "not-applicable")]}))
    assert found["Validation"] == "not applicable: nothing here was compared with reality."
    assert (
        found["Not on the card"] == "cubic, force, area, contact, gravity, pins, links and plane."
    )
    assert found["Did not apply"] == "conservation/ring."
    assert found["Beyond the envelope"] == (
        "anything past ±90 m and 95 m/s; masses outside 0.5 to 2 kg; runs over 2,048 steps; "
        "over 70 nodes; springs that start outside 0.25 to 4 m long."
    )
    assert {"Read-outs", "Power"} <= found.keys()
    stored = topics(Verdict.read(STORED))
    assert "Phenomena with no experiment" in stored
    assert not {"Validation", "Power"} & stored.keys()


def test_changes_name_what_broke_healed_grew_and_vanished():
    def with_checks(*checks, **records):
        return verdict({"conservation": list(checks)}, **records)

    before = with_checks(*map(check, "abc"), *(check(id, "fail", measured=3) for id in "def"))
    after = with_checks(
        check("a", measured=1.5),
        check("b", "fail", measured=4),
        check("d"),
        check("e", "fail", measured=7),
        check("f", "fail", measured=3),
        integrity=graded(),
    )
    found = {change.what: (change.before, change.after) for change in changes(before, after)}
    assert {what: both for what, both in found.items() if "/" in what} == {
        "conservation/b": ("unproven pass (UNMEASURED)", "fail (CALIBRATED), 4 m"),
        "conservation/c": ("unproven pass (UNMEASURED)", "absent"),
        "conservation/d": ("fail (UNMEASURED), 3 m", "pass (CALIBRATED)"),
        "conservation/e": ("fail (UNMEASURED), 3 m", "fail (CALIBRATED), 7 m"),
    }
    assert found["council"] == ("fail (UNMEASURED)", "fail (CALIBRATED)")
    assert changes(after, after) == []
