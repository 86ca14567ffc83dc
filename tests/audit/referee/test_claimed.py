"""Validation is graded on the sizes that it resolves, through the real roster, votes and draw."""

from functools import cache

import pytest
from experiments import TRUE_ROWS, run, weighed

from council.audit.referee import detection
from council.audit.referee.battery import Battery
from council.audit.referee.claimed import Claimed
from council.audit.referee.records import Code
from council.audit.referee.rule import referee, rule
from council.contract.particles.card import FixedPoint
from council.domains.particles import twins
from council.domains.particles.boundary import decoys
from council.mutation.labeller import label, label_items
from council.mutation.matrix import assemble
from council.mutation.records import Column, Matrix
from council.mutation.roster import lesion
from council.mutation.shards import BOUNDARY
from council.mutation.voting import vote
from council.seats.validation.voting import voting_seat
from council.shams.parent import CARD
from council.transports.load import open_solver

STEPS = 200_000
CODE = Code(digest="test")


@pytest.fixture(scope="module")
def validated(tmp_path_factory):
    table = tmp_path_factory.mktemp("spring") / "rows.csv"

    @cache
    def validate(relative=0.1):
        spring = weighed(table, TRUE_ROWS, requirement={"relative": relative})
        return run(open_solver(CARD), spring=spring)

    return validate


def power(voter, claims, compiled):
    """That one check, on faults at the claimed sizes."""
    seat, claimed = voting_seat(voter), Claimed(resolved=claims.resolved)
    items = [lesion(f, size) for f in claimed.faults(seat, CARD) for size in claimed.rungs(f)]
    labels = [label_items(CARD, BOUNDARY, items, compiled)]
    matrix = assemble(labels, [vote(CARD, seat, BOUNDARY, labels, compiled)])
    return detection.power(Battery(seat, matrix, CARD, CODE, items, None, None, 0, claimed=claimed))


def test_the_claims_follow_from_the_uncertainties(validated):
    result = validated()
    sag = result.experiments[0].comparisons[2]
    force = next(each for each in result.resolved if each.name == "force")
    # The sag is proportional to the force, and nothing else depends on it.
    assert force.by == force.needed_by == "spring.heavy.sag"
    assert 1 <= force.size / (4 * sag.u_val / sag.simulated) < 1.1
    assert force.needed == pytest.approx(0.1, rel=0.01)


def test_an_honest_seat_is_calibrated_though_it_misses_a_thousandth(
    validated, compiled, monkeypatch
):
    monkeypatch.setattr(twins, "MEMBERS", 2)  # one twin of each order and format
    result = validated()
    seat, labels = voting_seat(result), [label(CARD, BOUNDARY, compiled, STEPS)]
    matrix = assemble(labels, [vote(CARD, seat, BOUNDARY, labels, compiled)])
    ruling = referee(seat, CARD, matrix, CODE, compiled, STEPS, result.resolved)
    assert ruling.grade == "CALIBRATED", ruling.sentence
    assert ruling.scope.floors == {f"parameter/{r.name}": r.size for r in result.resolved}
    assert min(ruling.scope.floors.values()) > 1e-3


def test_a_seat_that_is_blind_to_what_it_claims_is_marked_down(validated, compiled):
    result = validated()
    [spring] = result.experiments
    loose = [each.model_copy(update={"u_val": 3 * each.u_val}) for each in spring.comparisons]
    blunt = spring.model_copy(update={"comparisons": loose})
    found = power(result.model_copy(update={"experiments": [blunt]}), result, compiled)
    assert (found.outcome, found.reason[:20]) == ("fail", "It catches under 90%")


def test_experiments_that_resolve_nothing_are_unmeasured_and_not_inadequate(validated):
    result = validated()
    vague = [each.model_copy(update={"size": None, "needed": None}) for each in result.resolved]
    column = Column(seat="validation", checks=["sag"], parent="P")
    matrix = Matrix(columns=[column], rows=[], population=0)
    claimed = Claimed(resolved=vague)
    ruling = rule(
        Battery(voting_seat(result), matrix, CARD, CODE, [], None, None, 0, claimed=claimed)
    )
    assert ruling.grade == "UNMEASURED" and "resolve no fault of 50% or less" in ruling.sentence
    assert not Claimed(resolved=[vague[0].model_copy(update={"too_coarse": True})]).is_empty


def test_a_claim_too_coarse_for_the_requirement_is_inadequate(validated, compiled):
    sag = validated().experiments[0].comparisons[2]
    result = validated(3 * sag.u_val / sag.measured)
    assert result.checks[2].outcome == "pass"
    found = power(result, result, compiled)
    assert found.outcome == "fail"
    assert "too coarse for the requirement" in found.reason


@pytest.mark.parametrize(
    ("numbers", "smallest"),
    [
        ("float64", 1e-3),
        ("float32", 1e-3),
        (FixedPoint(position=2**-26, velocity=2**-26), 1e-3),
        (FixedPoint(position=2**-20, velocity=2**-20), 0.0086),
        (FixedPoint(position=2**-20, velocity=2**-20, must_resolve=0.002), 0.002),
        (FixedPoint(position=2**-8), 0.1),
    ],
)
def test_only_coarse_numbers_raise_a_claim(numbers, smallest):
    card = type(CARD)(python="a.py", order=1, features=["tethers"], numbers=numbers)
    assert Claimed.on(card).smallest == smallest


def test_only_a_seat_that_resolves_time_must_refuse_a_solver_that_ignores_it(validated):
    [deaf] = [decoy for decoy in decoys(CARD).values() if decoy.extreme_of == "parameter"]
    resolved = validated().resolved
    assert Claimed().covers(deaf)
    assert Claimed(resolved=resolved).covers(deaf)
    assert not Claimed(resolved=[each for each in resolved if each.name != "dt"]).covers(deaf)
