"""Seats 4 and 5 cast no vote, so each is graded on controls of its own."""

from __future__ import annotations

from council.audit.grade import Grade
from council.audit.referee.battery import FEWEST_FAULTS, FEWEST_TWINS, POWER, Finding, audited
from council.audit.referee.records import Ruling
from council.contract.controls import FROZEN
from council.mutation.records import Matrix, Row
from council.seats.sensitivity.result import Locating


def grade_mutation(matrix: Matrix) -> Ruling:
    """Its labels are a detector too: of what is wrong by construction, and of what is not."""
    findings: list[tuple[str, Grade, Finding]] = [
        ("switch-off-identical", "HOLLOW", _switched_off(matrix)),
        ("twins-live", "HOLLOW", _twins(matrix)),
        ("labels-live", "HOLLOW", _labels_live(matrix)),
        ("labels-power", "DETECTOR_INADEQUATE", _labels_power(matrix)),
    ]
    return Ruling.on([audited("mutation", *finding) for finding in findings])


def _switched_off(matrix: Matrix) -> Finding:
    if not any(row.item.kind == "source" for row in matrix.rows):
        return "pass", "No source is rewritten: every fault is planted by wrapping the solver."
    if matrix.switched_off is None:
        return "unknown", "The rewritten source was not compared with the original."
    if not matrix.switched_off:
        return "fail", "With every mutant switched off, the output differs from the original's."
    return "pass", "With every mutant switched off, the output is the original's, bit for bit."


def _twins(matrix: Matrix) -> Finding:
    twins = [row for row in matrix.rows if row.truth == "correct"]
    differing = sum(bool(row.error) for row in twins)
    reason = f"{differing} of {len(twins)} twins differ from the target in their output."
    return "fail" if not differing else "pass" if len(twins) >= FEWEST_TWINS else "unknown", reason


def _labels_live(matrix: Matrix) -> Finding:
    lesions = [row for row in matrix.rows if row.item.kind == "boundary" and row.headline]
    if inert := [row.item.id for row in lesions if not row.error]:
        return "fail", f"{len(inert)} large faults change no output, such as {inert[0]}."
    if not any(row.item.family == FROZEN and row.truth == "faulty" for row in matrix.rows):
        return "fail", "A solver that never moves is not labelled faulty."
    return "pass", "A frozen solver is labelled faulty, and each large fault changes the output."


def _labels_power(matrix: Matrix) -> Finding:
    ladders: dict[str, list[Row]] = {}
    for row in matrix.rows:
        if row.item.kind == "boundary":
            ladders.setdefault(row.item.site, []).append(row)
    tops = [max(rows, key=lambda row: row.item.size or 0) for rows in ladders.values()]
    faulty = sum(row.truth == "faulty" for row in tops)
    return _share(faulty, len(tops), "top rungs of the boundary ladders are labelled faulty")


def grade_sensitivity(locating: Locating) -> Ruling:
    """It names a term or keeps quiet, so a wrong name is its false alarm."""
    named = [fault for fault in locating.faults if fault.named]
    right = sum(fault.named == fault.term for fault in named)
    findings = {
        "power": _share(
            locating.located, locating.above_floor, "planted terms above the floor are located"
        ),
        "specificity": _share(right, len(named), "terms that it names are the planted ones"),
    }
    return Ruling.on(
        [audited("sensitivity", id, "DETECTOR_INADEQUATE", each) for id, each in findings.items()]
    )


def _share(count: int, total: int, what: str) -> Finding:
    if total < FEWEST_FAULTS:
        return "unknown", f"{count} of {total} {what}, which is too few to measure."
    return "pass" if count >= POWER * total else "fail", f"{count} of {total} {what}."
