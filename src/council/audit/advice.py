"""The audit in sentences: what the agreement of the seats is worth, and where to add to it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import itemgetter

from council.audit.independence_records import ErrorType, SeatPair
from council.stats.dependence import Dependence
from council.stats.rates import TEST_LEVEL, Rate

OVERLAP = 0.5  # a convention: from this φ on, two seats are said to overlap
THIN = 0.5  # a convention: a seat or family with more of its faults missed is called out


def worth(panel: Dependence, members: str) -> str:
    """The effective size of a panel as a clause, with `members` as the plural noun."""
    if panel.n_eff is None or panel.n_eff_interval is None or panel.n_eff_eigen is None:
        return f"the effective number of {members} is not estimable, since {panel.reason}"
    low, high = panel.n_eff_interval
    if panel.k == panel.members:
        who = f"{panel.k} {members}"
    else:
        who = f"the {panel.k} of {panel.members} {members} with a φ"
    text = (
        f"{who} count as {panel.n_eff:.2f} independent ones (Kish; 95% interval {low:.2f} to "
        f"{high:.2f}; k/λ_max gives {panel.n_eff_eigen:.2f})"
    )
    if panel.complementary:
        significant = (panel.p_value or 1) < TEST_LEVEL
        doubt = "" if significant else ", or independent,"
        text += f"; they are complementary{doubt} and the figure is capped at {panel.k}"
    return text


def headline(dependence: Dependence, council: Rate, on_faults: bool) -> str:
    items, errs = ("faults", "missed") if on_faults else ("twins", "rejected")
    if not council.total:
        return f"No {items} were voted on, so the effective number of seats is not estimable."
    return (
        f"On {council.total} {items}, {worth(dependence, 'seats')}. The council {errs} "
        f"{council.count} of them (95% interval {council.low:.1%} to {council.high:.1%})."
    )


def advise(accept: ErrorType, reject: ErrorType, pairs: Sequence[SeatPair]) -> list[str]:
    if not accept.council.total:
        return ["No fault was voted on, so nothing is known of how the seats overlap."]
    return [*_overlaps(pairs), *_contributions(accept), *_coverage(accept), *_rejections(reject)]


def _rejections(reject: ErrorType) -> Iterator[str]:
    for seat in reject.seats.members:
        if seat.errors.count:
            yield (
                f"{seat.name} rejects {seat.errors.count} of {seat.errors.total} correct twins: "
                "look at its limits before trusting its findings."
            )


def _overlaps(pairs: Sequence[SeatPair]) -> Iterator[str]:
    measured = []
    for pair in pairs:
        if pair.phi_false_accept is not None:
            measured.append((pair.phi_false_accept, pair))
    if not measured:
        return
    measured.sort(key=itemgetter(0), reverse=True)
    phi, pair = measured[0]
    if phi < OVERLAP:
        yield (
            f"{pair.first} and {pair.second} overlap most (φ = {phi:.2f}), and "
            f"no pair reaches {OVERLAP}."
        )
    for phi, pair in measured:
        if phi >= OVERLAP:
            yield (
                f"{pair.first} and {pair.second} tend to miss the same faults "
                f"(φ = {phi:.2f}; shared: {_shared(pair)}): do not count their passes as two."
            )


def _shared(pair: SeatPair) -> str:
    channels = [name for name, items in pair.declared if items]
    if pair.code:
        channels.insert(0, "code")
    return ", ".join(channels) or "nothing known"


def _contributions(accept: ErrorType) -> Iterator[str]:
    seats = accept.seats.members
    alone = [f"{seat.name} {seat.alone_right}" for seat in seats if seat.alone_right]
    if alone:
        yield f"Faults that only one seat catches: {', '.join(alone)}. Keep those seats."
    spare = [seat.name for seat in seats if not seat.alone_right]
    if len(seats) > 1 and spare:
        yield f"No planted fault is caught by {' alone or by '.join(spare)} alone."
    weak = []
    for seat in seats:
        missed = seat.errors
        if missed.count > THIN * missed.total:
            weak.append(f"{seat.name} catches only {missed.total - missed.count}")
    if weak:
        yield (
            f"An independent vote may still be a weak one: of the {accept.items} faults, "
            f"{' and '.join(weak)}."
        )


def _coverage(accept: ErrorType) -> Iterator[str]:
    bare = []
    thin = []
    for family in accept.by_family:
        missed = family.council
        caught = f"{family.name} ({missed.total - missed.count} of {missed.total})"
        if missed.count == missed.total:
            bare.append(caught)
        elif missed.count > THIN * missed.total:
            thin.append(caught)
    if bare:
        yield f"Nothing covers these fault families: {', '.join(bare)}. Add a check for them."
    if thin:
        yield f"Under half of the faults are caught in: {', '.join(thin)}."
    if not bare:
        yield "Every planted family is caught at least once; of others nothing is known."
