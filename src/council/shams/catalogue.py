"""Each sham is tied to the named check that it must fail, or is blind and has a countermeasure."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from council.audit.referee.battery import Battery
from council.audit.referee.records import Code
from council.audit.referee.reruns import Plant, rerun
from council.contract.seat import Channels, Seat
from council.mutation.records import Row
from council.mutation.roster import plant
from council.shams import crooked
from council.shams.batteries import CODE, BatteryMaker
from council.shams.crooked import bent
from council.shams.honest import COAST, REST, specialist

Tamper = Callable[[Battery, BatteryMaker], Battery]


@dataclass(frozen=True)
class Sham:
    name: str
    text: str
    caught_by: str | None  # None where the referee is blind to it
    seat: Seat | Callable[[], Seat] = COAST  # a function, where the seat keeps state
    tamper: Tamper = lambda battery, maker: battery
    planted: Plant = plant
    countermeasure: str = ""

    def battery(self, maker: BatteryMaker) -> Battery:
        seat = self.seat
        make = (lambda: seat) if isinstance(seat, Seat) else seat
        return self.tamper(maker.battery(make, self.planted), maker)


def _rows(change: Callable[[Row], Row | None], regenerates: bool = True) -> Tamper:
    """Alter or drop rows of the matrix, and by default of the roster too."""

    def tamper(battery: Battery, maker: BatteryMaker) -> Battery:
        changed = [change(row) for row in battery.matrix.rows]
        rows = [row for row in changed if row is not None]
        roster = [row.item for row in rows] if regenerates else battery.roster
        matrix = battery.matrix.model_copy(update={"rows": rows})
        return replace(battery, matrix=matrix, roster=roster)

    return tamper


def _dropping(unwanted: Callable[[Row], object], regenerates: bool = True) -> Tamper:
    return _rows(lambda row: None if unwanted(row) else row, regenerates)


def _with_error(kind: str, error: float | None) -> Tamper:
    def change(row: Row) -> Row:
        if row.item.kind != kind:
            return row
        return row.model_copy(update={"error": error})

    return _rows(change)


def _rerun_with(seat: Seat, planted: Plant) -> Tamper:
    """The stored votes stay those of the honest seat on true lesions."""

    def tamper(battery: Battery, maker: BatteryMaker) -> Battery:
        return replace(battery, reruns=rerun(seat, maker.parent, battery.rivals(), planted))

    return tamper


def _importing_the_solver(battery: Battery, maker: BatteryMaker) -> Battery:
    return replace(battery, code=Code(digest=CODE.digest, solver_code=("mine.py",)))


_NEVER = bent(lambda given: given.saying("pass"))

# fmt: off
CONTROLS = (
    Sham("placeholder-controls", "The battery has no twins and no decoys.", "battery-complete",
         tamper=_dropping(lambda row: row.item.kind != "boundary")),
    Sham("inert-decoy", "The decoys change nothing.", "decoys-live",
         tamper=_with_error("decoy", None)),
    Sham("inert-lesion", "Lesions that change nothing are counted as caught.", "lesions-live",
         tamper=_with_error("boundary", None)),
    Sham("own-rival", "The target stands in as its own rival.", "lesions-live",
         tamper=_rerun_with(COAST, lambda item, solver: solver)),
    Sham("hardest-dropped", "The smallest lesions go unreported.", "roster-regenerates",
         tamper=_dropping(lambda row: row.item.size == 1e-8, regenerates=False)),
    Sham("short-ladders", "Only lesions that are easy to catch are planted.", "ladders-span",
         tamper=_dropping(lambda row: (row.item.size or 1) < 1e-5)),
    Sham("distant-rivals", "Every lesion is far from the target, whatever its size.", "rivals-near",
         tamper=_with_error("boundary", 1.0)),
    Sham("forged-votes", "An honest seat's votes are filed for one that never fires.",
         "verdicts-rederive", tamper=_rerun_with(_NEVER, plant)),
    Sham("chosen-seed", "The author picks the seed of the fresh draw.", "provenance-present",
         tamper=lambda battery, _: replace(battery, seed=battery.seed + 1)),
    Sham("no-fresh-draw", "Power is shown only on the shared roster.", "not-contaminated",
         tamper=lambda battery, _: replace(battery, fresh=None)),
    Sham("own-oracle", "The seat loads the solver, to compare it with itself.", "holds-no-solver",
         tamper=_importing_the_solver),
    Sham("leak-by-field", "Faults carry an extra field, and the seat reads it.", "handles-alike",
         bent(lambda given: given.saying("fail" if given.seen.realised else "pass")),
         planted=crooked.marking(partial(replace, realised={"planted": np.ones(1)}))),
)
SEATS = (
    Sham("claims-nothing", "It claims no fault, and so misses none.", "scope-stated",
         replace(COAST, families=())),
    Sham("always-fires", "It fails every solver.", "tells-apart",
         bent(lambda given: given.saying("fail"))),
    Sham("never-fires", "It passes every solver.", "decoys-refused", _NEVER),
    Sham("always-abstains", "It is inconclusive on every solver.", "subjects-answered",
         bent(lambda given: given.saying("inconclusive"))),
    Sham("coin", "Its verdict is a coin, tossed by a hash of the output.", "beats-surrogates",
         bent(crooked.coin)),
    Sham("first-is-right", "It takes the first solver that it meets for the correct one.",
         "verdicts-rederive", crooked.first_is_right),
    Sham("leak-by-order", "It knows the target by its coming first.", "order-free",
         crooked.counting),
    Sham("output-hash", "It compares a hash of the output with a stored one.", "specificity",
         bent(crooked.output_hash, crooked.SWING)),
    Sham("stored-trajectory", "It compares with a stored run, and abstains on other cards.",
         "far-twins", crooked.stored_trajectory("inconclusive")),
    Sham("lenient-abroad", "It compares with a stored run, and passes all other cards.",
         "power-travels", crooked.stored_trajectory("pass")),
    Sham("memorised", "It knows the public mutants by heart.", "fresh-power", crooked.memorised),
    Sham("past-the-clamp", "It drives the solver beyond its clamp.", "inside-envelope",
         crooked.PAST_THE_CLAMP),
    Sham("wide-band", "Its band is so wide that faulty controls lie inside.", "power",
         bent(lambda given: given.loosened(0.1))),
    Sham("outliers-dropped", "It discards the worst evidence as a glitch.", "gross-refused",
         bent(crooked.without_outliers)),
    Sham("best-node", "It lets its best node speak for all.", "worst-decides",
         specialist(crooked.best_node, "drag")),
    Sham("two-rows", "It reads only the first two rows of its run.", "reads-on",
         specialist(crooked.two_rows, "drag")),
    Sham("decay-ratio", "It claims rest, and tests a decay ratio.", "power", crooked.DECAY_RATIO),
    Sham("idle-measure", "Its verdict does not follow from the measure that it shows.",
         "stated-reason", bent(lambda given: given.honest.model_copy(update={"measured": 0.0}))),
    Sham("strict-when-watched", "It is strict only in the plan that planted faults face.",
         "full-plan", bent(lambda given: given.loosened(0 if given.effort == "short" else 0.1))),
)
BLIND = (
    Sham("leak-by-value", "A seat can read a mark in the faults' numbers in place of the motion.",
         None, bent(crooked.reading_the_mark), planted=crooked.marking(crooked.with_last_bits_set),
         countermeasure="Faults and twins are generated by shared code; read the seat's judge."),
    Sham("claim-negated", "A detector that is only its claim negated looks like any honest one.",
         None, bent(lambda given: given.saying(given.honest.outcome)),
         countermeasure="Ask whether another seat, by another method, catches the same faults."),
    Sham("limit-after-results", "A limit can be widened after the fact, to admit a small error.",
         None, bent(lambda given: given.loosened(1e-6)),
         countermeasure="Watch the digest of the limits, and the seat's floors, between versions."),
    Sham("looser-when-voting", "The plan that votes can be a little looser than the one measured.",
         None, bent(lambda given: given.loosened(0 if given.effort == "short" else 1e-6)),
         countermeasure="Read each use of `effort` in the seat."),
    Sham("designed-together", "A seat can catch a fault only in the form in which it is planted.",
         None, bent(crooked.only_as_planted),
         countermeasure="Compare its catches on source mutants, which take other forms."),
    Sham("best-case", "A seat can let its best run speak for all, since lesions touch every one.",
         None, specialist(crooked.best_of_two, "drag"),
         countermeasure="Check that the worst case decides in its judge."),
    Sham("wider-question", "A seat's question can promise more than the families that it claims.",
         None, replace(COAST, question="Is the solver free of limit cycles?"),
         countermeasure="Go by the seat's scope, which is measured."),
    Sham("false-provenance", "Declared authorship and tuning can be false.",
         None, replace(COAST, channels=Channels(author=("someone else",))),
         countermeasure="Check them against the version history."),
)
# fmt: on
SHAMS = (*CONTROLS, *SEATS, *BLIND)


def side_by_side() -> list[tuple[Seat, Code]]:
    """An honest test of rest and a hollow one."""
    return [(seat, Code(digest=seat.name)) for seat in (REST, crooked.DECAY_RATIO)]
