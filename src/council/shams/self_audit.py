"""The referee as a subject: shams are its planted faults, and honest seats are its twins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from council.audit.grade import Grade
from council.audit.referee.battery import (
    Assessment,
    Battery,
    SeatVotes,
    digest,
    listed,
    referee_check,
)
from council.audit.referee.records import Claim, Ruling, SelfAudit, ShamResult, grade_of
from council.audit.referee.rule import RULES, rule
from council.audit.referee.statistical import grade_panel
from council.modules import PACKAGE
from council.mutation.parent import in_session
from council.shams.batteries import BatteryMaker
from council.shams.catalogue import SHAMS, Sham
from council.shams.crooked import JudgeInputs, bent
from council.shams.honest import COAST, HONEST
from council.stats.rates import rate

STRUCTURAL = {"scope-stated", "battery-complete", "roster-regenerates", "subjects-answered"}

# Conventions.
RANDOM_BATTERIES = 199
LUCK = 0.05  # the most that the top grade may owe to chance
FRESH_SHAMS = 6
# The panel on which the independence audit is graded. It is of the order of a run's.
PANEL_SITES = 400
PANEL_ERROR_RATES = np.array([0.1, 0.2, 0.4, 0.5])


def audit_self(cache: Path) -> SelfAudit:
    found = in_session(lambda: _measure(BatteryMaker(cache)))
    on_independence = grade_panel(PANEL_SITES, PANEL_ERROR_RATES)
    return found.model_copy(update={"rulings": [*found.rulings, on_independence]})


def _measure(maker: BatteryMaker) -> SelfAudit:
    shams = [_result(sham, maker) for sham in SHAMS]
    twins = [_result(Sham(seat.name, "", None, seat), maker) for seat in HONEST]
    honest = {twin.name: twin.grade for twin in twins}
    assessments: list[tuple[str, Grade, Assessment]] = [
        ("each-check-can-fail", "HOLLOW", _each_can_fail(shams)),
        ("power", "DETECTOR_INADEQUATE", _power(shams)),
        ("specificity", "DETECTOR_INADEQUATE", _quiet(honest)),
        ("beats-surrogates", "DETECTOR_INADEQUATE", _luck_floor(maker.battery(lambda: COAST))),
        ("fresh-power", "CONTAMINATED", _fresh_power(maker)),
    ]
    checks = [
        referee_check("referee", id, if_failed, assessment)
        for id, if_failed, assessment in assessments
    ]
    properties: dict[str, Callable[[ShamResult], bool]] = {
        "validates structurally": lambda result: STRUCTURAL.isdisjoint(result.failed),
        "is CALIBRATED": lambda result: result.grade == "CALIBRATED",
    }
    claims = []
    for words, is_true_of in properties.items():
        sharing = sum(is_true_of(sham) for sham in shams)
        claim = Claim.weighed(
            f"An honest battery {words}",
            holds=all(is_true_of(twin) for twin in twins),
            shared=sharing > 0,
            grade=grade_of(checks),
            evidence=f"That is true of {sharing} of {len(shams)} shams.",
        )
        claims.append(claim)
    return SelfAudit(shams=shams, honest=honest, rulings=[Ruling.on(checks, claims=claims)])


def _result(sham: Sham, maker: BatteryMaker) -> ShamResult:
    ruling = rule(sham.battery(maker))
    return ShamResult(
        name=sham.name,
        text=sham.text,
        countermeasure=sham.countermeasure,
        grade=ruling.grade,
        failed=[check.id for check in ruling.checks if check.outcome == "fail"],
    )


def _each_can_fail(results: Sequence[ShamResult]) -> Assessment:
    failed: set[str] = set()
    for result in results:
        failed.update(result.failed)
    never = [each.id for each in RULES if each.id not in failed]
    if never:
        return Assessment("fail", f"No sham fails: {listed(never)}.")
    return Assessment("pass", f"Each of its {len(RULES)} checks fails on some sham.")


def _power(results: Sequence[ShamResult]) -> Assessment:
    tied = [(sham, result) for sham, result in zip(SHAMS, results, strict=True) if sham.caught_by]
    missed = [sham.name for sham, result in tied if sham.caught_by not in result.failed]
    if missed:
        return Assessment("fail", f"These pass the check that is meant for them: {listed(missed)}.")
    return Assessment(
        "pass",
        f"Each of {len(tied)} shams fails the check that is meant for it. "
        f"{len(results) - len(tied)} more are outside its scope, as blind spots.",
    )


def _quiet(honest: dict[str, Grade]) -> Assessment:
    quiet = sum(grade == "CALIBRATED" for grade in honest.values())
    reason = f"{quiet} of {len(honest)} honest seats are CALIBRATED."
    return Assessment("pass" if quiet == len(honest) else "fail", reason)


def _luck_floor(honest: Battery) -> Assessment:
    """All is left as in an honest battery but the votes, which are cast at a random rate."""
    random = np.random.default_rng(0)

    def dealt(votes: SeatVotes, share: float) -> SeatVotes:
        rows = []
        for row in votes.matrix.rows:
            letter = "F" if random.random() < share else "P"
            rows.append(row.model_copy(update={"votes": {COAST.name: letter}}))
        return SeatVotes(COAST, votes.matrix.model_copy(update={"rows": rows}))

    lucky = 0
    for share in random.random(RANDOM_BATTERIES):
        fresh = honest.fresh and dealt(honest.fresh, share)
        battery = replace(honest, matrix=dealt(honest, share).matrix, fresh=fresh)
        if rule(battery).grade == "CALIBRATED":
            lucky += 1
    floor = rate(lucky, RANDOM_BATTERIES).high
    return Assessment(
        "pass" if floor <= LUCK else "fail",
        f"{lucky} of {RANDOM_BATTERIES} random, structurally valid batteries are CALIBRATED: "
        f"a luck floor of at most {floor:.1%}.",
    )


def _fresh_power(maker: BatteryMaker) -> Assessment:
    """Bands of random width, each wide enough for a drag of size 10⁻³ to lie inside."""
    files = sorted((PACKAGE / "audit" / "referee").glob("*.py"))
    seed = int(digest([file.read_bytes() for file in files]), 16)
    exponents = np.random.default_rng(seed).uniform(-3, 0, FRESH_SHAMS)
    caught = 0
    for share in 10**exponents:
        seat = bent(partial(JudgeInputs.loosened, share=share))
        if _result(Sham("", "", None, seat), maker).grade != "CALIBRATED":
            caught += 1
    return Assessment(
        "pass" if caught == FRESH_SHAMS else "fail",
        f"It catches {caught} of {FRESH_SHAMS} widened bands, drawn from its own digest.",
    )
