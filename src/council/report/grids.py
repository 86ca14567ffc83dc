"""The grids that the council's own audit and users' tables have in common."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from council.report.summary import Grid, estimate, grid, in_unit
from council.stats.bland_altman import BlandAltman
from council.stats.condorcet import Condorcet, Gap
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.kappa import Kappa
from council.words import percent


def limits(title: str, pairs: Iterable[BlandAltman], unit: str) -> list[Grid]:
    header = ["Difference", "n", "Bias", "SD", "Lower limit", "Upper limit"]
    rows = (
        (
            *(f"{p.first} − {p.second}", p.subjects, estimate(p.bias, p.bias_interval), p.sd),
            *(estimate(p.limits[0], p.lower_interval), estimate(p.limits[1], p.upper_interval)),
        )
        for p in pairs
    )
    return grid(f"{in_unit(title, unit)}, with 95% intervals", header, rows)


def effective_sizes(panels: Mapping[str, Dependence]) -> list[Grid]:
    header = ["Errors", "Items", "k", "Mean φ", "p (φ = 0)", "n_eff, Kish", "k/λ_max"]
    rows = (
        (
            *(name, d.items, f"{d.k} of {d.members}"),
            *(estimate(d.mean_phi, d.mean_phi_interval, ".2f"), d.p_value),
            "not estimable" if d.reason else estimate(d.n_eff, d.n_eff_interval, ".2f"),
            estimate(d.n_eff_eigen, d.n_eff_eigen_interval, ".2f"),
        )
        for name, d in panels.items()
    )
    return grid("Effective size, with 95% bootstrap intervals", header, rows)


def gaps(rules: Mapping[str, Gap]) -> list[Grid]:
    header = ["Rule", "Errs on", "If independent", "Gap, points (95%)"]
    rows = (
        (
            *(name, percent(gap.observed), percent(gap.independent)),
            estimate(100 * gap.gap, (100 * gap.gap_interval[0], 100 * gap.gap_interval[1]), ".1f"),
        )
        for name, gap in rules.items()
    )
    return grid("Against independent voters with the same error rates (Condorcet)", header, rows)


def coincidences(nulls: Mapping[str, Condorcet]) -> list[Grid]:
    tests = {name: null.coincidence for name, null in nulls.items()}
    rows = ((name, t.observed, t.expected, t.z, t.p_value) for name, t in tests.items())
    header = ["Errors", "Observed", "If independent", "z", "Exact p"]
    return grid("Items on which two or more err (Knight–Leveson)", header, rows)


def members(title: str, noun: str, study: ErrorStudy) -> list[Grid]:
    rows = ((m.name, m.errors, m.alone_right, m.alone_wrong) for m in study.members)
    return grid(title, [noun, "Errors (95% interval)", "Alone right", "Alone wrong"], rows)


def kappas(found: Mapping[str, Kappa | None]) -> list[Grid]:
    header = ["Between", "Items", "Agreement", "Kappa", "Prevalence index", "Bias index", "PABAK"]
    rows = (
        (
            *(name, k.items, percent(k.agreement), "undefined" if k.kappa is None else k.kappa),
            *(k.prevalence_index, k.bias_index, k.pabak),
        )
        for name, k in found.items()
        if k
    )
    return grid("Agreement: Fleiss's kappa for all, Cohen's for a pair", header, rows)
