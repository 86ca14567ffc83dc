"""The independence audit and the agreement of the engines, as sentences and grids."""

from __future__ import annotations

from itertools import combinations

from council.audit.agreement import Agreement
from council.audit.independence_records import Independence, Slice
from council.contract.seat import Channels
from council.report import grids, statements
from council.report.summary import Grid, Summary, estimate, grid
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
    nulls = _nulls(record)
    rules: dict[str, Gap] = {}
    for name, null in nulls.items():
        rules[f"{name}: veto"] = null.any_wrong if "twins" in name else null.all_wrong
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


def _nulls(record: Independence) -> dict[str, Condorcet]:
    accept, reject = record.false_accept, record.false_reject
    nulls = {
        "seats, on faults": accept.seats.null,
        "seats, on faults, rates by difficulty": accept.seats.stratified_null,
        "seats, on twins": reject.seats.null,
        "checks, on faults": accept.checks.null,
        "checks, on faults, rates by difficulty": accept.checks.stratified_null,
        "checks, on twins": reject.checks.null,
    }
    return {name: null for name, null in nulls.items() if null}


def _channels(record: Independence) -> list[Grid]:
    declared = [name.capitalize() for name in Channels.model_fields]
    rows = (
        (
            *(f"{pair.first} and {pair.second}", pair.phi_false_accept, pair.phi_false_reject),
            ", ".join(_shortened(module) for module in pair.code) or None,
            *(", ".join(shared) or None for _, shared in pair.declared),
        )
        for pair in record.channels
    )
    header = ["Seats", "φ, faults", "φ, twins", "Code", *declared]
    return grid("Measured correlation, beside what each pair shares", header, rows)


def _shortened(module: str) -> str:
    for prefix in ("council.", "domains.", "seats."):
        module = module.removeprefix(prefix)
    return module


def _slices(title: str, slices: list[Slice], seats: list[str]) -> list[Grid]:
    def size(d: Dependence) -> str:
        return (
            "not estimable"
            if d.reason
            else f"{estimate(d.n_eff, d.n_eff_interval, '.2f')} of {d.k}"
        )

    rows = ((s.name, s.council, *s.seat_errors, size(s.dependence)) for s in slices)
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
    found = (
        (
            m.name,
            statements.mandel(m.mandel, "h"),
            statements.mandel(m.mandel, "k"),
            m.youden and f"{statements.youden(m.youden, m.unit)} {blunders(m.youden)}".strip(),
        )
        for m in record.measurands
    )
    header = ["Measurand", "h", "k", "Youden"]
    return Summary(sentences, tables + grid("Mandel and Youden", header, found))


def _lineages(record: Agreement) -> list[Grid]:
    def closest(engines: list[str]) -> float | None:
        pairs = combinations(map(record.engines.index, engines), 2)
        found = (record.dependence.phi[i][j] for i, j in pairs)
        return max((phi for phi in found if phi is not None), default=None)

    rows = ((line, listed(engines), closest(engines)) for line, engines in record.lineages.items())
    header = ["Line", "Engines", "Highest correlation of errors"]
    return grid("Lineage: agreement within a line proves little", header, rows)


def centredness(record: Agreement) -> str:
    """Both tests of whether the engines scatter round the truth."""
    curve, d = record.mean_error, record.dependence
    phi = f"{estimate(d.mean_phi, d.mean_phi_interval, '.2f')}, p = {amount(d.p_value)} against 0"
    return (
        f"The mean of all engines has a relative RMS error of {amount(curve.observed[-1])}, and "
        f"would have {amount(curve.independent[-1])} if their errors were random about the truth; "
        f"the mean correlation of those errors is {'not estimable' if d.reason else phi}."
    )
