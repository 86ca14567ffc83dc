"""Are the controls whole, live and near enough to test anything?"""

from __future__ import annotations

from statistics import median

from council.audit.referee.battery import Battery, Finding, listed, seed_of
from council.contract.controls import FROZEN, LADDER
from council.contract.parts import controls
from council.mutation.records import Row

_NEAR = 0.01  # of the motion: how far a ladder's lowest rung may move the target
_SPAN = 1e3  # from a family's smallest rung to its largest


def scope_stated(b: Battery) -> Finding:
    seat = b.seat
    if not (seat.question.strip() and seat.blind_spot.strip()):
        return "fail", "It must state its question and its blind spot."
    if not seat.families:
        return "fail", "It claims no family of faults, so nothing could count against it."
    if unknown := set(seat.families) - set(b.card.FAMILIES):
        return "fail", f"No fault can be planted for its claim of {listed(sorted(unknown))}."
    if extra := b.hearing.features - set(seat.possible_features):
        return "unknown", f"Its scenes use {listed(sorted(extra))}; add that to its `features`."
    return "pass", f"It claims {', '.join(seat.families)}, and states its blind spot."


def battery_complete(b: Battery) -> Finding:
    kinds = {row.item.kind for row in b.matrix.rows}
    decoys = controls(b.card).decoys(b.card)
    lacking = [name for name in decoys if name not in b.decoys]
    lacking += [f"{kind} items" for kind in ("boundary", "twin") if kind not in kinds]
    if lacking:
        return "fail", f"The battery lacks: {listed(lacking, 6)}."
    lesions = sum(map(len, b.lesions.values()))
    return "pass", f"{lesions} lesions, {len(b.twins)} twins and {len(decoys)} decoys."


def roster_regenerates(b: Battery) -> Finding:
    held, again = {row.item for row in b.matrix.rows if row.item.kind != "source"}, set(b.roster)
    if any("F" in column.parent for column in b.matrix.columns):  # then its wrappers are no twins
        again = {item for item in again if not item.wraps_parent}
    if differ := held ^ again:
        ids = listed(sorted(item.id for item in differ))
        return "fail", f"The matrix and the roster, generated again, differ in: {ids}."
    return "pass", f"All {len(held)} lesions, twins and decoys regenerate from the card."


def subjects_answered(b: Battery) -> Finding:
    due = [row for row in b.matrix.rows if row.voted]
    if silent := [row.item.id for row in due if len(b.letters(row)) != len(b.column.checks)]:
        return "fail", f"It has no vote on: {listed(silent)}."
    decided = sum(bool(set(b.letters(row)) - {"I", "N"}) for row in due)
    if not decided:
        return "fail", f"It abstained on all {len(due)} subjects."
    return "pass", f"It voted on all {len(due)} subjects, and decided {decided}."


def decoys_live(b: Battery) -> Finding:
    """Only the frozen decoy must change every solver: another may find nothing to ignore."""
    if FROZEN not in b.decoys:
        return "unknown", "There is no frozen decoy."
    live = [name for name, row in b.decoys.items() if row.truth == "faulty" and row.error]
    if FROZEN not in live:
        return "fail", "The frozen decoy moves as the target does."
    return "pass", f"These decoys change the output: {', '.join(live)}."


def lesions_live(b: Battery) -> Finding:
    """The labels are taken on the labeller's probes, and the rivals on the seat's own scenes."""
    inert = [row.item.id for row in b.large() if not row.error]
    target = b.hearing.target
    inert += [each.item.id for each in b.hearing.rivals if each.sitting.moved_as(target)]
    if inert:
        return "fail", f"Counted as faults, yet they change no motion: {listed(inert)}."
    if not b.large():
        return "unknown", "No large fault of a claimed family could be planted."
    return "pass", f"Each of {len(b.large())} large faults changes the output."


def _ladders(b: Battery) -> dict[str, list[Row]]:
    laddered = controls(b.card).laddered(b.card)
    return {family: rows for family, rows in b.lesions.items() if family in laddered}


def ladders_span(b: Battery) -> Finding:
    for family, rows in _ladders(b).items():
        sizes = [row.item.size for row in rows if row.item.size]
        if not sizes or max(sizes) < _SPAN * min(sizes):
            return "fail", f"The {family} lesions span less than a factor of {_SPAN:g}."
        caught = b.fired(row for row in rows if row.truth == "faulty")
        if min(sizes) > 2 * LADDER[-1] and len(caught) == len(rows):
            return "fail", f"The {family} ladders stop before a miss or round-off."
    return "pass", "The ladders span three decades or more, down to a miss or round-off."


def rivals_near(b: Battery) -> Finding:
    """A rival that is wrong in many ways is told apart by any test. One that is a single edit
    away returns to the target as that edit shrinks."""
    for family, rows in _ladders(b).items():
        falling = sorted(rows, key=lambda row: -(row.item.size or 0))
        lowest = {row.item.site: row for row in falling}.values()
        distance = median((row.error or 0) * (row.truth == "faulty") for row in lowest)
        if distance > _NEAR:
            return "fail", (
                f"Even the smallest {family} lesions move the target by {distance:.2g} of its "
                "motion, so they are more than one edit away."
            )
    return "pass", f"As they shrink, the lesions come within {_NEAR} of the target's motion."


def provenance_present(b: Battery) -> Finding:
    if not b.code.digest or b.seed != seed_of(b.code):
        return "fail", "The seat's code has no digest, or the fresh draw was not seeded from it."
    if not b.seat.channels.author:
        return "unknown", "It names no author; give `channels=Channels(author=(...,))`."
    return "pass", f"Code {b.code.digest[:8]}, by {', '.join(b.seat.channels.author)}."
