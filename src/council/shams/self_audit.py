"""The referee as a subject: shams are its lesions, and honest seats are its twins."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from council.audit.grade import Grade
from council.audit.referee.battery import Battery, Finding, SeatVotes, audited, digest, listed
from council.audit.referee.records import Claim, Ruling, SelfAudit, ShamResult, grade_of
from council.audit.referee.rule import RULES, rule
from council.audit.referee.statistical import grade_panel
from council.modules import PACKAGE
from council.mutation.parent import in_session
from council.shams.batteries import Workshop
from council.shams.catalogue import SHAMS, Sham
from council.shams.crooked import View, bent
from council.shams.honest import COAST, HONEST
from council.stats.rates import rate

STRUCTURAL = {"scope-stated", "battery-complete", "roster-regenerates", "subjects-answered"}
RANDOM_BATTERIES = 199
LUCK = 0.05  # a convention: the most that the top grade may owe to chance
FRESH_SHAMS = 6
PANEL = 400, np.array([0.1, 0.2, 0.4, 0.5])  # sites and error rates, of the order of a run's


def audit_self(cache: Path) -> SelfAudit:
    found = in_session(lambda: _measure(Workshop(cache)))
    return found.model_copy(update={"rulings": [*found.rulings, grade_panel(*PANEL)]})


def _measure(workshop: Workshop) -> SelfAudit:
    shams = [_result(sham, workshop) for sham in SHAMS]
    twins = [_result(Sham(seat.name, "", None, seat), workshop) for seat in HONEST]
    honest = {twin.name: twin.grade for twin in twins}
    findings: list[tuple[str, Grade, Finding]] = [
        ("each-check-can-fail", "HOLLOW", _each_can_fail(shams)),
        ("power", "DETECTOR_INADEQUATE", _power(shams)),
        ("specificity", "DETECTOR_INADEQUATE", _quiet(honest)),
        ("beats-surrogates", "DETECTOR_INADEQUATE", _luck_floor(workshop.battery(lambda: COAST))),
        ("fresh-power", "CONTAMINATED", _fresh_power(workshop)),
    ]
    checks = [audited("referee", *finding) for finding in findings]
    properties: dict[str, Callable[[ShamResult], bool]] = {
        "validates structurally": lambda result: STRUCTURAL.isdisjoint(result.failed),
        "is CALIBRATED": lambda result: result.grade == "CALIBRATED",
    }
    claims = [
        Claim.weighed(
            f"An honest battery {words}",
            all(map(holds, twins)),
            any(map(holds, shams)),
            grade_of(checks),
            f"That is true of {sum(map(holds, shams))} of {len(shams)} shams.",
        )
        for words, holds in properties.items()
    ]
    return SelfAudit(shams=shams, honest=honest, rulings=[Ruling.on(checks, claims=claims)])


def _result(sham: Sham, workshop: Workshop) -> ShamResult:
    ruling = rule(sham.battery(workshop))
    return ShamResult(
        name=sham.name,
        text=sham.text,
        countermeasure=sham.countermeasure,
        grade=ruling.grade,
        failed=[check.id for check in ruling.checks if check.outcome == "fail"],
    )


def _each_can_fail(results: Sequence[ShamResult]) -> Finding:
    failed = {id for result in results for id in result.failed}
    if never := [each.id for each in RULES if each.id not in failed]:
        return "fail", f"No sham fails: {listed(never)}."
    return "pass", f"Each of its {len(RULES)} checks fails on some sham."


def _power(results: Sequence[ShamResult]) -> Finding:
    tied = [(sham, result) for sham, result in zip(SHAMS, results, strict=True) if sham.caught_by]
    if missed := [sham.name for sham, result in tied if sham.caught_by not in result.failed]:
        return "fail", f"These pass the check that is meant for them: {listed(missed)}."
    return "pass", (
        f"Each of {len(tied)} shams fails the check that is meant for it. "
        f"{len(results) - len(tied)} more are outside its scope, as blind spots."
    )


def _quiet(honest: dict[str, Grade]) -> Finding:
    quiet = sum(grade == "CALIBRATED" for grade in honest.values())
    reason = f"{quiet} of {len(honest)} honest seats are CALIBRATED."
    return "pass" if quiet == len(honest) else "fail", reason


def _luck_floor(honest: Battery) -> Finding:
    """All is left as in an honest battery but the votes, which are cast at a random rate."""
    random = np.random.default_rng(0)

    def dealt(votes: SeatVotes, share: float) -> SeatVotes:
        rows = [
            row.model_copy(update={"votes": {COAST.name: "F" if random.random() < share else "P"}})
            for row in votes.matrix.rows
        ]
        return SeatVotes(COAST, votes.matrix.model_copy(update={"rows": rows}))

    lucky = 0
    for share in random.random(RANDOM_BATTERIES):
        fresh = honest.fresh and dealt(honest.fresh, share)
        battery = replace(honest, matrix=dealt(honest, share).matrix, fresh=fresh)
        lucky += rule(battery).grade == "CALIBRATED"
    floor = rate(lucky, RANDOM_BATTERIES).high
    return "pass" if floor <= LUCK else "fail", (
        f"{lucky} of {RANDOM_BATTERIES} random, structurally valid batteries are CALIBRATED: "
        f"a luck floor of at most {floor:.1%}."
    )


def _fresh_power(workshop: Workshop) -> Finding:
    """Bands of random width, each wide enough for a drag of size 10⁻³ to lie inside."""
    sources = [file.read_bytes() for file in sorted((PACKAGE / "audit" / "referee").glob("*.py"))]
    shares = 10 ** np.random.default_rng(int(digest(sources), 16)).uniform(-3, 0, FRESH_SHAMS)
    seats = (bent(partial(View.loosened, share=share)) for share in shares)
    caught = sum(_result(Sham("", "", None, s), workshop).grade != "CALIBRATED" for s in seats)
    return "pass" if caught == FRESH_SHAMS else "fail", (
        f"It catches {caught} of {FRESH_SHAMS} widened bands, drawn from its own digest."
    )
