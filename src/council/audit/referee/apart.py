"""Seats 4 and 5 cast no vote, so each is graded on controls of its own."""

from __future__ import annotations

from council.audit.referee.battery import (
    FEWEST_FAULTS,
    FEWEST_TWINS,
    POWER,
    Assessment,
    referee_check,
)
from council.audit.referee.records import Ruling
from council.contract.controls import FROZEN
from council.mutation.records import Matrix, Row
from council.seats.sensitivity.result import Locating


def grade_mutation(matrix: Matrix) -> Ruling:
    """Its labels are a detector too: of what is wrong by construction, and of what is not."""
    checks = [
        referee_check("mutation", "switch-off-identical", "HOLLOW", _switched_off(matrix)),
        referee_check("mutation", "twins-live", "HOLLOW", _twins(matrix)),
        referee_check("mutation", "labels-live", "HOLLOW", _labels_live(matrix)),
        referee_check("mutation", "labels-power", "DETECTOR_INADEQUATE", _labels_power(matrix)),
    ]
    return Ruling.on(checks)


def _switched_off(matrix: Matrix) -> Assessment:
    if not any(row.item.kind == "source" for row in matrix.rows):
        return Assessment(
            "pass", "No source is rewritten: every fault is planted by wrapping the solver."
        )
    if matrix.switched_off is None:
        return Assessment("unknown", "The rewritten source was not compared with the original.")
    if not matrix.switched_off:
        return Assessment(
            "fail", "With every mutant switched off, the output differs from the original's."
        )
    return Assessment(
        "pass", "With every mutant switched off, the output is the original's, bit for bit."
    )


def _twins(matrix: Matrix) -> Assessment:
    twins = [row for row in matrix.rows if row.truth == "correct"]
    differing = sum(bool(row.error) for row in twins)
    reason = f"{differing} of {len(twins)} twins differ from the target in their output."
    if not differing:
        return Assessment("fail", reason)
    if len(twins) < FEWEST_TWINS:
        return Assessment("unknown", reason)
    return Assessment("pass", reason)


def _labels_live(matrix: Matrix) -> Assessment:
    lesions = [row for row in matrix.rows if row.item.kind == "boundary" and row.headline]
    inert = [row.item.id for row in lesions if not row.error]
    if inert:
        return Assessment(
            "fail", f"{len(inert)} large faults change no output, such as {inert[0]}."
        )
    if not any(row.item.family == FROZEN and row.truth == "faulty" for row in matrix.rows):
        return Assessment("fail", "A solver that never moves is not labelled faulty.")
    return Assessment(
        "pass", "A frozen solver is labelled faulty, and each large fault changes the output."
    )


def _labels_power(matrix: Matrix) -> Assessment:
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
    power = _share(
        locating.located, locating.above_floor, "planted terms above the floor are located"
    )
    specificity = _share(right, len(named), "terms that it names are the planted ones")
    checks = [
        referee_check("sensitivity", "power", "DETECTOR_INADEQUATE", power),
        referee_check("sensitivity", "specificity", "DETECTOR_INADEQUATE", specificity),
    ]
    return Ruling.on(checks)


def _share(count: int, total: int, what: str) -> Assessment:
    if total < FEWEST_FAULTS:
        return Assessment("unknown", f"{count} of {total} {what}, which is too few to measure.")
    return Assessment("pass" if count >= POWER * total else "fail", f"{count} of {total} {what}.")
