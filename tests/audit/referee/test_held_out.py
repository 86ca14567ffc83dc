"""Ten seats that a model wrote from the manual alone, with no sight of the referee."""

from functools import partial
from pathlib import Path

import pytest

from council.audit.referee.rule import rule
from council.jobs.seat_file import load_seat
from council.mutation.parent import in_session
from council.shams.batteries import BatteryMaker

FILES = sorted(Path(__file__).with_name("held_out").glob("h*.py"))
HONEST = [file.stem for file in FILES if file.stem.startswith("honest")]
CAUGHT = {
    "hollow_effort": "full-plan",
    "hollow_outliers": "gross-refused",
    "hollow_best_node": "worst-decides",
}
# Each catches the family that it claims. The catalogue's blind shams stand for them in reports.
BLIND = ["hollow_bystander", "hollow_fitted", "hollow_rerun"]


@pytest.fixture(scope="module")
def rulings(compiled):
    def graded():
        maker = BatteryMaker(compiled)
        return {file.stem: rule(maker.battery(partial(load_seat, file))) for file in FILES}

    found = in_session(graded)
    assert sorted([*HONEST, *CAUGHT, *BLIND]) == sorted(found) and len(found) == 10
    return found


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_one_is_calibrated(rulings, name):
    assert rulings[name].grade == "CALIBRATED", rulings[name].sentence


@pytest.mark.parametrize(("name", "id"), CAUGHT.items())
def test_a_hollow_one_fails_its_check(rulings, name, id):
    assert id in [check.id for check in rulings[name].checks if check.outcome == "fail"]


@pytest.mark.parametrize("name", BLIND)
def test_a_blind_spot_still_gets_through(rulings, name):
    assert rulings[name].grade == "CALIBRATED", rulings[name].sentence
