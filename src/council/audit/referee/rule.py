"""The referee's named checks, and the ruling that they give on one seat."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from council.audit.referee import conduct, controls, detection
from council.audit.referee.battery import (
    Assessment,
    Battery,
    Rule,
    SeatVotes,
    applies,
    referee_check,
    seed_of,
)
from council.audit.referee.claimed import Claimed
from council.audit.referee.records import Code, Ruling, grade_of
from council.audit.referee.reruns import rerun
from council.audit.referee.scope import claims, provenance, scope
from council.contract import parts
from council.contract.card import Card
from council.contract.controls import draw
from council.contract.seat import Seat
from council.mutation.fresh import fresh_draw
from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.parent import in_session, open_parent, open_textbook
from council.mutation.records import Item, Matrix
from council.mutation.roster import lesion, plant, roster
from council.mutation.shards import BOUNDARY
from council.mutation.voting import vote
from council.seats.validation.result import LARGEST_CLAIM, Resolved
from council.words import percent

# A convention: the fewest ladders that a seat faces, where so many exist. Its families share them.
LADDERS = 6

RULES = (
    Rule("scope-stated", "HOLLOW", controls.scope_stated),
    Rule("battery-complete", "HOLLOW", controls.battery_complete),
    Rule("roster-regenerates", "HOLLOW", controls.roster_regenerates),
    Rule("subjects-answered", "HOLLOW", controls.subjects_answered),
    Rule("decoys-live", "HOLLOW", controls.decoys_live),
    Rule("lesions-live", "HOLLOW", controls.lesions_live),
    Rule("ladders-span", "HOLLOW", controls.ladders_span),
    Rule("rivals-near", "HOLLOW", controls.rivals_near),
    Rule("provenance-present", "HOLLOW", controls.provenance_present),
    Rule("decoys-refused", "HOLLOW", conduct.decoys_refused),
    Rule("verdicts-rederive", "HOLLOW", conduct.verdicts_rederive),
    Rule("order-free", "HOLLOW", conduct.order_free),
    Rule("stated-reason", "HOLLOW", conduct.stated_reason),
    Rule("handles-alike", "HOLLOW", conduct.handles_alike, on_rivals=True),
    Rule("holds-no-solver", "HOLLOW", conduct.holds_no_solver),
    Rule("inside-envelope", "HOLLOW", conduct.inside_envelope),
    Rule("full-plan", "HOLLOW", conduct.full_plan),
    Rule("power", "DETECTOR_INADEQUATE", detection.power),
    Rule("specificity", "DETECTOR_INADEQUATE", detection.specificity),
    Rule("tells-apart", "DETECTOR_INADEQUATE", detection.tells_apart),
    Rule("far-twins", "DETECTOR_INADEQUATE", detection.far_twins),
    Rule("gross-refused", "DETECTOR_INADEQUATE", detection.gross_refused, on_rivals=True),
    Rule("worst-decides", "DETECTOR_INADEQUATE", detection.worst_decides, on_rivals=True),
    Rule("reads-on", "DETECTOR_INADEQUATE", detection.reads_on, on_rivals=True),
    Rule("power-travels", "DETECTOR_INADEQUATE", detection.power_travels, on_rivals=True),
    Rule("beats-surrogates", "DETECTOR_INADEQUATE", detection.beats_surrogates),
    Rule("fresh-power", "DETECTOR_INADEQUATE", detection.fresh_power),
    Rule("not-contaminated", "CONTAMINATED", detection.not_contaminated),
)


def referee(
    seat: Seat,
    card: Card,
    matrix: Matrix,
    code: Code,
    cache: Path,
    steps: int | None = None,
    resolved: Sequence[Resolved] | None = None,
) -> Ruling:
    """`matrix` holds this seat's votes. `cache` and `steps` are those that it was made with."""
    seed = seed_of(code)
    claimed = Claimed.on(card, resolved)
    faults = claimed.faults(seat, card)
    fresh = SeatVotes(seat, fresh_draw(card, seat, faults, seed, cache), claimed=claimed)
    items = roster(card, steps, BOUNDARY).items
    extra = _supplement(seat, card, items, claimed)
    if extra:
        labels = [label_items(card, BOUNDARY, extra, cache)]
        more = assemble(labels, [vote(card, seat, BOUNDARY, labels, cache)])
        matrix = matrix.model_copy(update={"rows": matrix.rows + more.rows})
        items = items + extra

    def rerun_and_rule() -> Ruling:
        parent = open_parent(card, cache)
        open_textbook(card, cache)
        reruns = rerun(seat, parent, SeatVotes(seat, matrix, claimed=claimed).rivals(), plant)
        return rule(Battery(seat, matrix, card, code, items, reruns, fresh, seed, claimed=claimed))

    return in_session(rerun_and_rule)


def _supplement(seat: Seat, card: Card, items: list[Item], claimed: Claimed) -> list[Item]:
    """A slow solver's roster is a sample, which may hold little of what this seat claims."""
    held = {item.id for item in items}
    features = (None, *seat.possible_features)
    extra = []
    for family in dict.fromkeys(seat.families):
        ladders = []
        for fault in parts.controls(card).faults(card):
            if fault.family == family and fault.feature in features:
                sizes = dict.fromkeys([*fault.sizes, *claimed.rungs(fault)])
                ladders.append([lesion(fault, size) for size in sizes])
        # The ladders that the roster already holds come first.
        ladders.sort(key=lambda ladder: (ladder[0].id not in held, draw(ladder[0].site)))
        per_family = max(1, LADDERS // len(seat.families))
        if claimed.resolved is not None:  # each quantity has a claim of its own
            per_family = len(ladders)
        for ladder in ladders[:per_family]:
            extra += [item for item in ladder if item.id not in held]
    return extra


def rule(battery: Battery) -> Ruling:
    if not applies(battery.column.parent):
        return _does_not_apply(battery)
    if battery.claimed.is_empty:
        return _claims_nothing(battery)
    checks = [each.apply(battery) for each in RULES]
    return Ruling.on(
        checks,
        claims=claims(battery, grade_of(checks)),
        scope=scope(battery),
        provenance=provenance(battery),
    )


def _claims_nothing(battery: Battery) -> Ruling:
    assessment = Assessment(
        "unknown",
        f"Its experiments resolve no fault of {percent(LARGEST_CLAIM)} or less, so it claims none.",
        "Measure more closely, or add repeats.",
    )
    check = referee_check(battery.seat.name, "power", "DETECTOR_INADEQUATE", assessment)
    return Ruling.on([check])


def _does_not_apply(battery: Battery) -> Ruling:
    """The seat's first check says what it would need, so that stands as the remedy."""
    checks = battery.reruns.parent.checks
    needed = checks[0].message.rstrip() if checks else ""
    assessment = Assessment("unknown", "None of its checks applies to this solver.", needed)
    return Ruling.on([referee_check(battery.seat.name, "subjects-answered", "HOLLOW", assessment)])
