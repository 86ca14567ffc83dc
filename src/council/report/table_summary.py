"""The analysis of a user's table, as sentences and grids."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from rich.console import Console

from council.audit.advice import worth
from council.audit.table import TableResult
from council.report import grids, statements, table_statements
from council.report.summary import Summary, TextGrid, cell, estimate, grid, in_unit, print_summary
from council.stats.bland_altman import BlandAltman
from council.stats.convergence import Convergence
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.mandel import Material
from council.stats.panel import Panel
from council.stats.youden import Youden
from council.words import count, percent

# Conventions that keep a summary short.
SENTENCES = 10  # for as many pairs or series; the grids go on from there
ORDERS = 15  # of one series
MAX_PAIRS = 28  # all the pairs of eight raters; with more, none is listed


def print_table(result: TableResult, console: Console) -> None:
    print_summary(summarise(result), console)


def summarise(result: TableResult) -> Summary:
    if result.agreement:
        summary = _agreement(result.agreement, result.unit)
    elif result.mandel:
        summary = _mandel(result.mandel, result.unit)
    elif result.youden:
        summary = _youden(result.youden, result.unit)
    elif result.panel:
        summary = _panel(result.panel)
    else:
        summary = _convergence(result.convergence or {}, result.unit)
    sentences = [sentence for sentence in summary.sentences if sentence]
    notes = [f"Note: {note}" for note in result.notes]
    return Summary(sentences + notes, summary.grids)


def _agreement(pairs: list[BlandAltman], unit: str) -> Summary:
    sentences = []
    for pair in pairs[:SENTENCES]:
        sentences += [statements.bland_altman(pair, unit), table_statements.replicates(pair)]
    sentences.append("There is no pass line: whether these limits are narrow enough is your call.")
    limits = grids.limits("Bland–Altman", pairs, unit)
    return Summary(sentences, limits + _repeatability(pairs, unit))


def _repeatability(pairs: list[BlandAltman], unit: str) -> list[TextGrid]:
    def row(pair: BlandAltman) -> list[object]:
        within_sds = ", ".join(map(cell, pair.within_sd))
        slope = None
        if pair.trend:
            slope = estimate(pair.trend.slope, pair.trend.slope_interval, ".3g")
        return [f"{pair.first} − {pair.second}", pair.unpaired, within_sds, slope]

    header = ["Difference", "Unpaired subjects", in_unit("SD of replicates", unit), "Slope (95%)"]
    return grid("Repeatability and proportional bias", header, map(row, pairs))


def _mandel(materials: list[Material], unit: str) -> Summary:
    sentences = [statements.mandel(materials, "h"), statements.mandel(materials, "k")]
    header = ["Material", "Lab", "n", "h", "k"]
    cells = grid("Cells; * is beyond the 0.5% critical value", header, _cell_rows(materials))
    return Summary(sentences, _precision(materials, unit) + cells)


def _precision(materials: list[Material], unit: str) -> list[TextGrid]:
    def row(material: Material) -> list[object]:
        return [
            material.name,
            len(material.labs),
            f"{material.mean:.7g}",
            material.repeatability,
            material.between_labs,
            material.reproducibility,
            material.critical[0].h,
            material.critical[0].k,
        ]

    title = in_unit("Repeatability, between-lab and reproducibility SD", unit)
    header = ["Material", "Labs", "Mean", "s_r", "s_L", "s_R", "Critical h", "Critical k"]
    return grid(title, header, map(row, materials))


def _cell_rows(materials: list[Material]) -> Iterator[list[object]]:
    for material in materials:
        for index, lab in enumerate(material.labs):
            h = _starred(material.h[index], lab in material.beyond_h)
            k = _starred(material.k[index], lab in material.beyond_k)
            yield [material.name, lab, material.counts[index], h, k]


def _starred(value: float | None, flagged: bool) -> str:
    return f"{cell(value)} *" if flagged else cell(value)


def _youden(study: Youden, unit: str) -> Summary:
    figures = {
        "Mean x": f"{study.centre[0]:.7g}",
        "Mean y": f"{study.centre[1]:.7g}",
        "Random SD": study.random_sd,
        "Systematic SD": study.systematic_sd,
        "Total SD": study.total_sd,
        "Radius of the circle, 95% of so many labs": study.radius_exact,
        "Radius, 95% of a bivariate normal (2.448 SD)": study.radius,
        "Radius, Student's t × SD": study.radius_t,
    }
    sentences = [
        table_statements.blunders(study),
        statements.youden(study, unit),
        table_statements.outside(study),
    ]
    header = ["Figure", in_unit("Value", unit)]
    return Summary(sentences, grid(f"Youden, {len(study.labs):,} labs", header, figures.items()))


def _convergence(studies: dict[str, Convergence], unit: str) -> Summary:
    sentences = [
        f"{table_statements.convergence(name, study, unit)} {study.policy}"
        for name, study in islice(studies.items(), SENTENCES)
    ]
    sentences += table_statements.formal_order(studies)
    exact = next(iter(studies.values())).exact
    if exact is None:
        finest = _three_finest(studies, unit)
    else:
        rows = ([name, study.kind, study.order, study.band] for name, study in studies.items())
        title = in_unit(f"Against {exact:g}, from the two finest steps", unit)
        finest = grid(title, ["Series", "Kind", "Order", "Error"], rows)
    return Summary(sentences, finest + _all_steps(studies, unit))


def _three_finest(studies: dict[str, Convergence], unit: str) -> list[TextGrid]:
    def share(value: float | None) -> str | None:
        return None if value is None else f"{100 * value:.3g}%"

    def row(name: str, study: Convergence) -> list[object]:
        limit = None if study.extrapolated is None else f"{study.extrapolated:.7g}"
        return [
            name,
            study.kind,
            study.order,
            limit,
            share(study.relative_change),
            share(study.extrapolated_error),
            share(study.gci),
            study.band,
        ]

    rows = (row(name, study) for name, study in studies.items())
    header = ["Series", "Kind", "Order", "Limit", "e_a", "e_ext", "GCI", "Band"]
    return grid(in_unit("From the three finest steps", unit), header, rows)


def _all_steps(studies: dict[str, Convergence], unit: str) -> list[TextGrid]:
    def row(name: str, study: Convergence) -> list[object]:
        orders = ["–" if order is None else f"{order:z.2f}" for order in study.orders[:ORDERS]]
        if len(study.orders) > ORDERS:
            orders.append("…")
        fitted: list[object] = [None, None]
        if study.fit:
            fitted = [study.fit.order, f"{study.fit.limit:.7g}"]
        return [name, ", ".join(orders), *fitted]

    rows = (row(name, study) for name, study in studies.items() if len(study.orders) > 1)
    header = ["Series", "Orders, finest first", "Order of the fit", "Limit of the fit"]
    return grid(in_unit("From all steps", unit), header, rows)


def _worth(dependence: Dependence) -> str:
    if dependence.reason or dependence.n_eff_eigen:
        return worth(dependence, "raters")
    size = estimate(dependence.n_eff, dependence.n_eff_interval, ".2f")
    return f"{dependence.k} raters count as {size} independent ones (Kish, with its 95% interval)"


def _best_rater(study: ErrorStudy) -> str:
    """By the bound on the error rate, so that a few lucky votes do not make a rater the best."""
    best = min(study.members, key=lambda member: member.errors.high).errors
    clause = f"the best rater on {percent(1 - (best.value or 0))}"
    if best.total < study.dependence.items:
        clause += f" of the {best.total:,} that it judged"
    return clause


def _panel(panel: Panel) -> Summary:
    sentences = [
        f"{count(len(panel.raters), 'rater')} cast {count(panel.votes, 'vote')} on "
        f"{count(panel.items, 'item')}, with {panel.missing:,} missing and "
        f"{count(sum(panel.abstentions.values()), 'abstention')}. "
        f"The labels are {statements.some(panel.labels)}."
    ]
    pairs = {f"{pair.first} and {pair.second}": pair.kappa for pair in panel.pairs}
    if len(pairs) > MAX_PAIRS:
        pairs = {}
    kappas = grids.kappas({"all raters": panel.fleiss} | pairs)
    pooled = panel.pooled
    if not (pooled and pooled.null and panel.accuracy is not None):
        return Summary(sentences, kappas)

    studies = table_statements.named_studies(pooled, panel.by_class)
    for name, study in studies.items():
        sentences.append(f"On {name}, {_worth(study.dependence)}.")
    sentences.append(
        f"The commonest vote is right on {percent(panel.accuracy)} of the items, and "
        f"{_best_rater(pooled)}."
    )
    nulls = {name: study.null for name, study in studies.items() if study.null}
    if pooled.stratified_null:
        nulls["all items, rates by class"] = pooled.stratified_null
    reasons = {null.coincidence.reason for null in nulls.values()}
    for reason in sorted(reasons - {""}):
        sentences.append(f"Where Knight and Leveson's test has no p, {reason}: go by the mean φ.")
    rules = {}
    for name, null in nulls.items():
        rules[f"{name}: majority"] = null.majority
        rules[f"{name}: all"] = null.all_wrong
        rules[f"{name}: any"] = null.any_wrong
    return Summary(
        sentences,
        grids.effective_sizes({name: study.dependence for name, study in studies.items()})
        + grids.gaps(rules)
        + grids.coincidences(nulls)
        + kappas
        + grids.members("Raters", "Rater", pooled),
    )
