"""Are the controls whole, live and near enough to test anything?"""

from __future__ import annotations

from statistics import median

from council.audit.referee.battery import Assessment, Battery, listed, seed_of
from council.contract.controls import FROZEN, LADDER
from council.contract.parts import controls
from council.mutation.records import Row

# Conventions.
_NEAR = 0.01  # of the motion: how far a ladder's lowest rung may move the parent
_SPAN = 1e3  # from a family's smallest rung to its largest
_ROUND_OFF = 2 * LADDER[-1]  # a ladder with a rung this small has reached its end


def scope_stated(battery: Battery) -> Assessment:
    seat = battery.seat
    if not (seat.question.strip() and seat.blind_spot.strip()):
        return Assessment("fail", "It must state its question and its blind spot.")
    if not seat.families:
        return Assessment(
            "fail", "It claims no family of faults, so nothing could count against it."
        )
    unknown = set(seat.families) - set(battery.card.FAMILIES)
    if unknown:
        return Assessment(
            "fail", f"No fault can be planted for its claim of {listed(sorted(unknown))}."
        )
    extra = battery.reruns.features - set(seat.possible_features)
    if extra:
        return Assessment(
            "unknown", f"Its scenes use {listed(sorted(extra))}; add that to its `features`."
        )
    return Assessment("pass", f"It claims {', '.join(seat.families)}, and states its blind spot.")


def battery_complete(battery: Battery) -> Assessment:
    kinds = {row.item.kind for row in battery.matrix.rows}
    decoys = controls(battery.card).decoys(battery.card)
    lacking = [name for name in decoys if name not in battery.decoys]
    lacking += [f"{kind} items" for kind in ("boundary", "twin") if kind not in kinds]
    if lacking:
        return Assessment("fail", f"The battery lacks: {listed(lacking, 6)}.")
    lesions = sum(map(len, battery.lesions.values()))
    return Assessment(
        "pass", f"{lesions} lesions, {len(battery.twins)} twins and {len(decoys)} decoys."
    )


def roster_regenerates(battery: Battery) -> Assessment:
    held = {row.item for row in battery.matrix.rows if row.item.kind != "source"}
    again = set(battery.roster)
    parent_fails = any("F" in column.parent for column in battery.matrix.columns)
    if parent_fails:  # then its wrappers are no twins
        again = {item for item in again if not item.wraps_parent}
    differ = held ^ again
    if differ:
        ids = listed(sorted(item.id for item in differ))
        return Assessment("fail", f"The matrix and the roster, generated again, differ in: {ids}.")
    return Assessment(
        "pass", f"All {len(held)} lesions, twins and decoys regenerate from the card."
    )


def subjects_answered(battery: Battery) -> Assessment:
    due = [row for row in battery.matrix.rows if row.voted]
    checks = len(battery.column.checks)
    silent = [row.item.id for row in due if len(battery.letters(row)) != checks]
    if silent:
        return Assessment("fail", f"It has no vote on: {listed(silent)}.")
    abstentions = sum(set(battery.letters(row)) <= {"I", "N"} for row in due)
    decided = len(due) - abstentions
    if not decided:
        return Assessment("fail", f"It abstained on all {len(due)} subjects.")
    return Assessment("pass", f"It voted on all {len(due)} subjects, and decided {decided}.")


def decoys_live(battery: Battery) -> Assessment:
    """Only the frozen decoy must change every solver: another may find nothing to ignore."""
    if FROZEN not in battery.decoys:
        return Assessment("unknown", "There is no frozen decoy.")
    live = [name for name, row in battery.decoys.items() if row.truth == "faulty" and row.error]
    if FROZEN not in live:
        return Assessment("fail", "The frozen decoy moves as the target does.")
    return Assessment("pass", f"These decoys change the output: {', '.join(live)}.")


def lesions_live(battery: Battery) -> Assessment:
    """The labels are taken on the labeller's probes, and the rivals on the seat's own scenes."""
    inert = [row.item.id for row in battery.large() if not row.error]
    parent = battery.reruns.parent
    inert += [rival.item.id for rival in battery.reruns.rivals if rival.run.moved_as(parent)]
    if inert:
        return Assessment("fail", f"Counted as faults, yet they change no motion: {listed(inert)}.")
    if not battery.large():
        return Assessment("unknown", "No large fault of a claimed family could be planted.")
    return Assessment("pass", f"Each of {len(battery.large())} large faults changes the output.")


def _ladders(battery: Battery) -> dict[str, list[Row]]:
    laddered = controls(battery.card).laddered(battery.card)
    return {family: rows for family, rows in battery.lesions.items() if family in laddered}


def ladders_span(battery: Battery) -> Assessment:
    for family, rows in _ladders(battery).items():
        sizes = [row.item.size for row in rows if row.item.size]
        if not sizes or max(sizes) < _SPAN * min(sizes):
            return Assessment("fail", f"The {family} lesions span less than a factor of {_SPAN:g}.")
        caught = battery.fired(row for row in rows if row.truth == "faulty")
        if min(sizes) > _ROUND_OFF and len(caught) == len(rows):
            return Assessment("fail", f"The {family} ladders stop before a miss or round-off.")
    return Assessment(
        "pass", "The ladders span three decades or more, down to a miss or round-off."
    )


def rivals_near(battery: Battery) -> Assessment:
    """A rival that is wrong in many ways is told apart by any test. One that is a single edit
    away returns to the parent as that edit shrinks."""
    for family, rows in _ladders(battery).items():
        falling = sorted(rows, key=lambda row: -(row.item.size or 0))
        lowest = {row.item.site: row for row in falling}.values()
        distance = median(_distance_from_parent(row) for row in lowest)
        if distance > _NEAR:
            return Assessment(
                "fail",
                f"Even the smallest {family} lesions move the target by {distance:.2g} of its "
                "motion, so they are more than one edit away.",
            )
    return Assessment(
        "pass", f"As they shrink, the lesions come within {_NEAR} of the target's motion."
    )


def _distance_from_parent(row: Row) -> float:
    """A lesion that is not labelled faulty counts as no distance away."""
    if row.truth != "faulty":
        return 0
    return row.error or 0


def provenance_present(battery: Battery) -> Assessment:
    if not battery.code.digest or battery.seed != seed_of(battery.code):
        return Assessment(
            "fail", "The seat's code has no digest, or the fresh draw was not seeded from it."
        )
    if not battery.seat.channels.author:
        return Assessment("unknown", "It names no author; give `channels=Channels(author=(...,))`.")
    return Assessment(
        "pass", f"Code {battery.code.digest[:8]}, by {', '.join(battery.seat.channels.author)}."
    )
