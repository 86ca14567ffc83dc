"""How far the seats err together."""

from __future__ import annotations

from council.audit.independence_records import Independence
from council.report.plots import panels
from council.report.plots.style import Plot


def plots(record: Independence) -> list[Plot]:
    accept, reject = record.false_accept, record.false_reject
    faults, twins = accept.seats, reject.seats
    if not (faults.null and faults.stratified_null and faults.accuracy and faults.mean_error):
        return []
    sizes = {"all faults": faults.dependence, "all twins": twins.dependence}
    sizes |= {part.name: part.dependence for part in accept.by_difficulty + accept.by_family}
    rules = {
        "veto, on faults": faults.null.all_wrong,
        "the same, rates by difficulty": faults.stratified_null.all_wrong,
        "majority, on faults": faults.null.majority,
    }
    curves = {
        "veto, on faults": faults.accuracy.any_right,
        "majority, on faults": faults.accuracy.majority,
    }
    if twins.null and twins.accuracy:
        rules |= {"veto, on twins": twins.null.any_wrong, "majority, on twins": twins.null.majority}
        curves["veto, on twins"] = twins.accuracy.all_right
    return [
        *panels.effective_size("seats", sizes),
        panels.condorcet(rules),
        *panels.correlation("seats", faults),
        *panels.correlation("checks", accept.checks),
        panels.accuracy("seats", curves),
        panels.mean_error("seats", faults.mean_error, "a miss is 1"),
    ]
