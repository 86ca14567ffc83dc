"""The contract that every seat keeps, whatever its method, on cards of every kind."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import pytest
from experiments import EXACT, bundled, run

from council.contract.check import Check
from council.contract.examine import examine
from council.contract.particles.card import Family
from council.contract.particles.wire import to_json
from council.jobs.seat_code import seat_code
from council.jobs.voters import module_of, open_seat
from council.seats.validation.voting import voting_seat
from council.shams.honest import HONEST
from council.solvers.schemes import scheme_card
from council.transports.load import bundled_card, open_solver, reference

BUILT_IN = ["manufactured", "metamorphic", "conservation", "differential"]
SPECIALISTS = {seat.name: seat for seat in HONEST}
CARDS = {
    "tissue": bundled_card("tissue"),
    "dead-zone": bundled_card("dead-zone"),
    "planar springs": scheme_card("heun", "float32", features=["springs"], planar=True),
    "force alone": scheme_card("rk4", features=["force"], drag=0.1, hidden_state=True),
}


@cache
def seat_named(name):
    if name == "validation":
        return voting_seat(run(EXACT, beam=bundled("silicone-beam")))
    return SPECIALISTS.get(name) or open_seat(name, "particles")


@pytest.fixture(params=[*BUILT_IN, "validation", *SPECIALISTS])
def seat(request):
    return seat_named(request.param)


def run_as_data(run):
    return to_json(run.scene), run.dt, run.steps, run.stride, run.engine


def as_data(trials):
    return [(trial.id, list(map(run_as_data, trial.runs))) for trial in trials]


def test_it_states_what_it_is(seat):
    assert seat.question.endswith("?") and seat.blind_spot.endswith(".")
    assert seat.families and set(seat.families) <= set(get_args(Family))
    assert seat.channels.author


@pytest.mark.parametrize("card", CARDS.values(), ids=CARDS)
def test_its_plans_repeat_keep_their_ids_and_fit_the_card(seat, card):
    short, again, standard = (list(seat.plan(card, e)) for e in ("short", "short", "standard"))
    assert as_data(short) == as_data(again)
    assert {trial.id for trial in short} == {trial.id for trial in standard} != set()
    for trial in short + standard:
        assert re.fullmatch(r"[\w./-]+", trial.id)
        for each in trial.runs:
            assert each.engine in (None, *card.REFERENCES)
            assert each.engine or each.scene.features <= set(seat.possible_features) & set(
                card.features
            )


def test_its_checks_repeat_and_show_their_evidence(seat):
    small = scheme_card("semi-implicit", features=EXACT.card.features)
    solver = EXACT if seat.name == "validation" else open_solver(small)
    plan = list(seat.plan(solver.card, "short"))
    first, second = (examine(plan, solver, reference) for _ in range(2))
    assert [check.model_dump_json() for check in first] == [c.model_dump_json() for c in second]
    assert any(check.outcome == "pass" for check in first)
    for check in first:
        assert Check.model_validate_json(check.model_dump_json()).message
        assert check.outcome not in ("pass", "fail") or None not in (check.measured, check.limit)


@pytest.mark.parametrize("name", [*BUILT_IN, "validation"])
def test_it_imports_no_solver(name):
    path = Path(find_spec(module_of(name, "particles")).origin)
    assert seat_code(path, CARDS["tissue"]).solver_code == ()
