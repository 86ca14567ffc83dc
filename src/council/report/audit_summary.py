"""The independence audit and the agreement of the engines, as sentences and grids."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from council.audit.agreement import Agreement
from council.audit.independence_records import Independence, Slice
from council.contract.seat import Channels
from council.report import grids, statements
from council.report.summary import Summary, TextGrid, estimate, grid
from council.report.table_statements import blunders
from council.stats.condorcet import Condorcet, Gap
from council.stats.dependence import Dependence
from council.words import amount, count, listed


def summarise_independence(record: Independence) -> Summary:
    """The sentences end in the advice."""
    accept, reject = record.false_accept, record.false_reject
    panels = {
        "seats, on faults": accept.seats.dependence,
        "seats, on twins": reject.seats.dependence,
        "checks, on faults": accept.checks.dependence,
        "checks, on twins": reject.checks.dependence,
    }
    nulls: dict[str, Condorcet] = {}
    rules: dict[str, Gap] = {}
    for name, null, on_faults in _nulls(record):
        if null:
            nulls[name] = null
            # Under a veto, a fault is missed only if all miss it, and any one can reject a twin.
            rules[f"{name}: veto"] = null.all_wrong if on_faults else null.any_wrong
            rules[f"{name}: majority"] = null.majority
    pairs = {f"{pair.first} and {pair.second}": pair.kappa for pair in record.channels}
    return Summary(
        [accept.sentence, reject.sentence, *record.advice],
        grids.effective_sizes(panels)
        + _channels(record)
        + grids.gaps(rules)
        + grids.coincidences(nulls)
        + grids.members("Seats on faults: an error is a miss", "Seat", accept.seats)
        + grids.members("Seats on twins: an error is a false alarm", "Seat", reject.seats)
        + _slices("Faults missed, by family", accept.by_family, record.seats)
        + _slices("Faults missed, by difficulty", accept.by_difficulty, record.seats)
        + _slices("Twins rejected, by family", reject.by_family, record.seats)
        + grids.kappas({"all seats": record.fleiss} | pairs),
    )


class _Null(NamedTuple):
    """What independent voters would give, where that could be worked out."""

    name: str
    null: Condorcet | None
    on_faults: bool


def _nulls(record: Independence) -> list[_Null]:
    accept, reject = record.false_accept, record.false_reject
    return [
        _Null("seats, on faults", accept.seats.null, on_faults=True),
        _Null(
            "seats, on faults, rates by difficulty", accept.seats.stratified_null, on_faults=True
        ),
        _Null("seats, on twins", reject.seats.null, on_faults=False),
        _Null("checks, on faults", accept.checks.null, on_faults=True),
        _Null(
            "checks, on faults, rates by difficulty", accept.checks.stratified_null, on_faults=True
        ),
        _Null("checks, on twins", reject.checks.null, on_faults=False),
    ]


def _channels(record: Independence) -> list[TextGrid]:
    declared = [name.capitalize() for name in Channels.model_fields]
    rows = []
    for pair in record.channels:
        seats = f"{pair.first} and {pair.second}"
        code = ", ".join(_shortened(module) for module in pair.code) or None
        in_common = [", ".join(shared) or None for _, shared in pair.declared]
        rows.append([seats, pair.phi_false_accept, pair.phi_false_reject, code, *in_common])
    header = ["Seats", "φ, faults", "φ, twins", "Code", *declared]
    return grid("Measured correlation, beside what each pair shares", header, rows)


def _shortened(module: str) -> str:
    for prefix in ("council.", "domains.", "seats."):
        module = module.removeprefix(prefix)
    return module


def _slices(title: str, slices: list[Slice], seats: list[str]) -> list[TextGrid]:
    def size(panel: Dependence) -> str:
        if panel.reason:
            return "not estimable"
        return f"{estimate(panel.n_eff, panel.n_eff_interval, '.2f')} of {panel.k}"

    rows = [(part.name, part.council, *part.seat_errors, size(part.dependence)) for part in slices]
    return grid(title, ["Items", "By the council", *seats, "n_eff"], rows)


def summarise_agreement(record: Agreement) -> Summary:
    sentences = [
        f"{count(len(record.engines), 'engine')} measured up to "
        f"{count(len(record.scenes), 'scene')} with known solutions, all "
        f"{record.conditions}. There is no pass line: a correct scheme of low order "
        "stands out here too.",
        centredness(record),
        *record.notes,
    ]
    tables = _lineages(record)
    for each in record.measurands:
        pairs = each.against_exact + each.against_peers
        tables += grids.limits(f"Bland–Altman, {each.name}", pairs, each.unit)
    rows = []
    for each in record.measurands:
        on_h = statements.mandel(each.mandel, "h")
        on_k = statements.mandel(each.mandel, "k")
        on_youden = None
        if each.youden:
            on_youden = (
                f"{statements.youden(each.youden, each.unit)} {blunders(each.youden)}".strip()
            )
        rows.append((each.name, on_h, on_k, on_youden))
    header = ["Measurand", "h", "k", "Youden"]
    return Summary(sentences, tables + grid("Mandel and Youden", header, rows))


def _lineages(record: Agreement) -> list[TextGrid]:
    def closest(engines: list[str]) -> float | None:
        pairs = combinations(map(record.engines.index, engines), 2)
        found = (record.dependence.phi[i][j] for i, j in pairs)
        return max((phi for phi in found if phi is not None), default=None)

    rows = ((line, listed(engines), closest(engines)) for line, engines in record.lineages.items())
    header = ["Line", "Engines", "Highest correlation of errors"]
    return grid("Lineage: agreement within a line proves little", header, rows)


def centredness(record: Agreement) -> str:
    """Both tests of whether the engines scatter round the truth."""
    curve, panel = record.mean_error, record.dependence
    if panel.reason:
        correlation = "not estimable"
    else:
        phi = estimate(panel.mean_phi, panel.mean_phi_interval, ".2f")
        correlation = f"{phi}, p = {amount(panel.p_value)} against 0"
    return (
        f"The mean of all engines has a relative RMS error of {amount(curve.observed[-1])}, and "
        f"would have {amount(curve.independent[-1])} if their errors were random about the truth; "
        f"the mean correlation of those errors is {correlation}."
    )
