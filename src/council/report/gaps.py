"""What nobody checked."""

from __future__ import annotations

from collections.abc import Iterator

from council.contract.card import Card
from council.contract.parts import wording
from council.contract.reach import Reach, farthest
from council.mutation.power import Power
from council.report.verdict import Seats, Unchecked
from council.report.waived import waived
from council.seats.sensitivity.result import Sensitivity
from council.seats.validation.result import Validation
from council.words import count, listed

_NAMED = 5  # beyond this many, checks are counted and the seat's table names them
_UNCONFINED = (
    "this system has neither Landlock nor private mounts, so it could not refuse the solver's "
    "writes outside its copy of the project. Python's own writes were refused, and no source "
    "mutant was run that could get round that; compiled code and programs were not confined."
)


def unchecked(
    card: Card,
    seats: Seats,
    validation: Validation,
    power: Power | None,
    sensitivity: Sensitivity | None,
    system_confined: bool,
) -> list[Unchecked]:
    gaps = [*_reality(validation), *_faults(card, power), *_card(card), *_checks(seats)]
    gaps += waived(seats)
    if sensitivity and not sensitivity.conditions.influences:
        gaps.append(("What the error depends on", sensitivity.conditions.message))
    gaps += _beyond(farthest(seat.reach for seat in seats.voting().values()), card)
    if not system_confined:
        gaps.append(("Protection of your files", _UNCONFINED))
    return [Unchecked(topic=topic, text=text) for topic, text in gaps]


def _beyond(reach: Reach, card: Card) -> Iterator[tuple[str, str]]:
    """From the runs that decided a check, and not from what the seats meant to run."""
    if not reach:
        yield "Beyond the envelope", "everything: no run of the solver decided a check."
        return
    yield from wording(card).beyond(card, reach)
    if "threads" not in reach:
        yield "Threads", "their number was not set, and no run was repeated on one."
        return
    threads = [f"{number:.0f}" for number in sorted(set(reach["threads"]))]
    yield "Threads", f"any number but {listed(threads)}."


def _reality(validation: Validation) -> Iterator[tuple[str, str]]:
    if not validation.experiments:
        yield "Validation", "not applicable: nothing here was compared with reality."
    elif not any(experiment.comparisons for experiment in validation.experiments):
        yield "Validation", "no experiment gave a figure: nothing here was compared with reality."
    if validation.uncovered:
        yield "Phenomena with no experiment", f"{listed(validation.uncovered)}."


def _faults(card: Card, power: Power | None) -> Iterator[tuple[str, str]]:
    if power is None:
        yield "Power", "no faults were planted here. The full run measures what each seat catches."
        return
    tried = {each.family: each.caught for each in power.council.families if each.caught.total}
    missed = [f"{name} (0 of {rate.total})" for name, rate in tried.items() if not rate.count]
    if missed:
        yield "Fault families that no seat caught", f"{listed(missed)}."
    untried = [name for name in card.FAMILIES if name not in tried]
    if untried:
        yield "Fault families with no measurable fault", f"{listed(untried)}."


def _card(card: Card) -> Iterator[tuple[str, str]]:
    undeclared = wording(card).undeclared(card)
    if undeclared:
        yield "Not on the card", f"{listed(undeclared)}."


def _checks(seats: Seats) -> Iterator[tuple[str, str]]:
    voting = {name: seat for name, seat in seats.voting().items() if name != "validation"}
    idle = [name for name, seat in voting.items() if not seat.checks]
    if idle:
        yield "Seats that checked nothing", f"{listed(idle)}."
    for outcome, topic in (("inconclusive", "Undecided"), ("not-applicable", "Did not apply")):
        ids = []
        shares = []
        for name, seat in voting.items():
            own = [check for check in seat.checks if check.outcome == outcome]
            ids += [f"{name}/{check.id}" for check in own]
            if own:
                shares.append(f"{len(own)} in {name}")
        if len(ids) > _NAMED:
            yield topic, f"{count(len(ids), 'check')}, {listed(shares)}."
        elif ids:
            yield topic, f"{listed(ids)}."
