"""The grids that the council's own audit and users' tables have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from council.report.summary import TextGrid, estimate, grid, in_unit
from council.stats.bland_altman import BlandAltman
from council.stats.condorcet import Condorcet, Gap
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.kappa import Kappa
from council.words import percent


def limits(title: str, pairs: Iterable[BlandAltman], unit: str) -> list[TextGrid]:
    def row(pair: BlandAltman) -> list[object]:
        lower, upper = pair.limits
        return [
            f"{pair.first} − {pair.second}",
            pair.subjects,
            estimate(pair.bias, pair.bias_interval),
            pair.sd,
            estimate(lower, pair.lower_interval),
            estimate(upper, pair.upper_interval),
        ]

    header = ["Difference", "n", "Bias", "SD", "Lower limit", "Upper limit"]
    return grid(f"{in_unit(title, unit)}, with 95% intervals", header, map(row, pairs))


def effective_sizes(panels: Mapping[str, Dependence]) -> list[TextGrid]:
    def row(name: str, panel: Dependence) -> list[object]:
        kish = estimate(panel.n_eff, panel.n_eff_interval, ".2f")
        return [
            name,
            panel.items,
            f"{panel.k} of {panel.members}",
            estimate(panel.mean_phi, panel.mean_phi_interval, ".2f"),
            panel.p_value,
            "not estimable" if panel.reason else kish,
            estimate(panel.n_eff_eigen, panel.n_eff_eigen_interval, ".2f"),
        ]

    header = ["Errors", "Items", "k", "Mean φ", "p (φ = 0)", "n_eff, Kish", "k/λ_max"]
    rows = (row(name, panel) for name, panel in panels.items())
    return grid("Effective size, with 95% bootstrap intervals", header, rows)


def gaps(rules: Mapping[str, Gap]) -> list[TextGrid]:
    rows = []
    for name, gap in rules.items():
        low, high = gap.gap_interval
        points = estimate(100 * gap.gap, (100 * low, 100 * high), ".1f")
        rows.append([name, percent(gap.observed), percent(gap.independent), points])
    header = ["Rule", "Errs on", "If independent", "Gap, points (95%)"]
    return grid("Against independent voters with the same error rates (Condorcet)", header, rows)


def coincidences(nulls: Mapping[str, Condorcet]) -> list[TextGrid]:
    rows = []
    for name, null in nulls.items():
        test = null.coincidence
        rows.append([name, test.observed, test.expected, test.z, test.p_value])
    header = ["Errors", "Observed", "If independent", "z", "p, for fitted rates"]
    return grid("Items on which two or more err (Knight–Leveson)", header, rows)


def members(title: str, noun: str, study: ErrorStudy) -> list[TextGrid]:
    rows = (
        [member.name, member.errors, member.alone_right, member.alone_wrong]
        for member in study.members
    )
    return grid(title, [noun, "Errors (95% interval)", "Alone right", "Alone wrong"], rows)


def kappas(found: Mapping[str, Kappa | None]) -> list[TextGrid]:
    def row(name: str, kappa: Kappa) -> list[object]:
        return [
            name,
            kappa.items,
            percent(kappa.agreement),
            "undefined" if kappa.kappa is None else kappa.kappa,
            kappa.prevalence_index,
            kappa.bias_index,
            kappa.pabak,
        ]

    header = ["Between", "Items", "Agreement", "Kappa", "Prevalence index", "Bias index", "PABAK"]
    rows = (row(name, kappa) for name, kappa in found.items() if kappa)
    return grid("Agreement: Fleiss's kappa for all, Cohen's for a pair", header, rows)
