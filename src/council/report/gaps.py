"""What nobody checked."""

from __future__ import annotations

from collections.abc import Iterator
from typing import get_args

from council.contract.card import Card, Feature
from council.contract.seat import Family
from council.mutation.power import Power
from council.report.verdict import Gap, Seats
from council.report.wording import count, envelope, listed
from council.seats.shared.reach import LONG_WAIT, MOST_NODES
from council.seats.validation.result import Validation

_NAMED = 5  # beyond this many, checks are counted and the seat's table names them


def unchecked(card: Card, seats: Seats, validation: Validation, power: Power | None) -> list[Gap]:
    gaps = [*_reality(validation), *_faults(power), *_card(card), *_checks(seats)]
    gaps.append(("Beyond the envelope", f"anything past {envelope(card)}; {_extremes(card)}."))
    gaps.append(("Long steps", _long_steps(card)))
    gaps.append(("Read-outs", "forces, impulses and all else but positions and velocities."))
    return [Gap(topic=topic, text=text) for topic, text in gaps]


def _extremes(card: Card) -> str:
    point = card.operating_point
    return (
        f"masses past {card.mass_range:g} times either side of "
        f"{point.mass:g} kg; runs over {LONG_WAIT[card.effort]:,} steps; over {MOST_NODES} nodes"
    )


def _long_steps(card: Card) -> str:
    return (
        f"how long a step is safe. The operating point's is {card.operating_point.dt:.3g} s; "
        "convergence series and a few scenes go longer, but none seeks the limit."
    )


def _reality(validation: Validation) -> Iterator[tuple[str, str]]:
    if not validation.experiments:
        yield "Validation", "not applicable: nothing here was compared with reality."
    elif not any(e.comparisons for e in validation.experiments):
        yield "Validation", "no experiment gave a figure: nothing here was compared with reality."
    if validation.uncovered:
        yield "Phenomena with no experiment", f"{listed(validation.uncovered)}."


def _faults(power: Power | None) -> Iterator[tuple[str, str]]:
    if power is None:
        yield "Power", "no faults were planted here. The full run measures what each seat catches."
        return
    tried = {each.family: each.caught for each in power.council.families if each.caught.of}
    if missed := [f"{name} (0 of {rate.of})" for name, rate in tried.items() if not rate.count]:
        yield "Fault families that no seat caught", f"{listed(missed)}."
    if untried := [name for name in get_args(Family) if name not in tried]:
        yield "Fault families with no measurable fault", f"{listed(untried)}."


def _card(card: Card) -> Iterator[tuple[str, str]]:
    undeclared = [feature for feature in get_args(Feature) if feature not in card.features]
    if card.planar:
        undeclared.append("motion out of the plane")
    if undeclared:
        yield "Not on the card", f"{listed(undeclared)}."


def _checks(seats: Seats) -> Iterator[tuple[str, str]]:
    voting = {name: seat for name, seat in seats.voting().items() if name != "validation"}
    if idle := [name for name, seat in voting.items() if not seat.checks]:
        yield "Seats that checked nothing", f"{listed(idle)}."
    for outcome, topic in (("inconclusive", "Undecided"), ("not-applicable", "Did not apply")):
        ids = {
            name: [check.id for check in seat.checks if check.outcome == outcome]
            for name, seat in voting.items()
        }
        total = sum(map(len, ids.values()))
        if total > _NAMED:
            shares = [f"{len(own)} in {name}" for name, own in ids.items() if own]
            yield topic, f"{count(total, 'check')}, {listed(shares)}."
        elif total:
            yield topic, f"{listed([f'{name}/{id}' for name, own in ids.items() for id in own])}."
