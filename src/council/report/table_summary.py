"""The analysis of a user's table, as sentences and grids."""

from __future__ import annotations

from itertools import islice

from rich.console import Console

from council.audit.advice import worth
from council.audit.table import TableResult
from council.report import grids, statements, table_statements
from council.report.summary import Grid, Summary, cell, estimate, grid, in_unit, print_summary
from council.stats.bland_altman import BlandAltman
from council.stats.convergence import Convergence
from council.stats.dependence import Dependence
from council.stats.error_study import ErrorStudy
from council.stats.mandel import Material
from council.stats.panel import Panel
from council.stats.youden import Youden
from council.words import count, percent

SENTENCES = 10  # for as many pairs or series; the grids go on from there
ORDERS = 15  # of one series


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
    return Summary(sentences + [f"Note: {note}" for note in result.notes], summary.grids)


def _agreement(pairs: list[BlandAltman], unit: str) -> Summary:
    sentences = []
    for pair in pairs[:SENTENCES]:
        sentences += [statements.bland_altman(pair, unit), table_statements.replicates(pair)]
    sentences.append("There is no pass line: whether these limits are narrow enough is your call.")
    details = (
        (
            *(f"{p.first} − {p.second}", p.unpaired, ", ".join(map(cell, p.within_sd))),
            p.trend and estimate(p.trend.slope, p.trend.slope_interval, ".3g"),
        )
        for p in pairs
    )
    header = ["Difference", "Unpaired subjects", in_unit("SD of replicates", unit), "Slope (95%)"]
    return Summary(
        sentences,
        grids.limits("Bland–Altman", pairs, unit)
        + grid("Repeatability and proportional bias", header, details),
    )


def _mandel(materials: list[Material], unit: str) -> Summary:
    precision = (
        (
            *(m.name, len(m.labs), f"{m.mean:.7g}", m.repeatability, m.between_labs),
            *(m.reproducibility, m.critical[0].h, m.critical[0].k),
        )
        for m in materials
    )
    header = ["Material", "Labs", "Mean", "s_r", "s_L", "s_R", "Critical h", "Critical k"]
    cells = (
        (m.name, lab, n, cell(h) + " *" * (lab in m.beyond_h), cell(k) + " *" * (lab in m.beyond_k))
        for m in materials
        for lab, n, h, k in zip(m.labs, m.counts, m.h, m.k, strict=True)
    )
    return Summary(
        [statements.mandel(materials, "h"), statements.mandel(materials, "k")],
        grid(in_unit("Repeatability, between-lab and reproducibility SD", unit), header, precision)
        + grid(
            "Cells; * is beyond the 0.5% critical value", ["Material", "Lab", "n", "h", "k"], cells
        ),
    )


def _youden(study: Youden, unit: str) -> Summary:
    figures = {
        "Mean x": f"{study.centre[0]:.7g}",
        "Mean y": f"{study.centre[1]:.7g}",
        "Random SD": study.random_sd,
        "Systematic SD": study.systematic_sd,
        "Total SD": study.total_sd,
        "Radius, 95% of a bivariate normal (2.448 SD)": study.radius,
        "Radius, Student's t × SD": study.radius_t,
    }
    return Summary(
        [
            table_statements.blunders(study),
            statements.youden(study, unit),
            table_statements.outside(study),
        ],
        grid(
            f"Youden, {len(study.labs):,} labs", ["Figure", in_unit("Value", unit)], figures.items()
        ),
    )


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
        rows = ((name, s.kind, s.order, s.band) for name, s in studies.items())
        title = in_unit(f"Against {exact:g}, from the two finest steps", unit)
        finest = grid(title, ["Series", "Kind", "Order", "Error"], rows)
    return Summary(sentences, finest + _all_steps(studies, unit))


def _three_finest(studies: dict[str, Convergence], unit: str) -> list[Grid]:
    def share(value: float | None) -> str | None:
        return None if value is None else f"{100 * value:.3g}%"

    rows = (
        (
            *(name, s.kind, s.order, None if s.extrapolated is None else f"{s.extrapolated:.7g}"),
            *(share(s.relative_change), share(s.extrapolated_error), share(s.gci), s.band),
        )
        for name, s in studies.items()
    )
    header = ["Series", "Kind", "Order", "Limit", "e_a", "e_ext", "GCI", "Band"]
    return grid(in_unit("From the three finest steps", unit), header, rows)


def _all_steps(studies: dict[str, Convergence], unit: str) -> list[Grid]:
    def row(name: str, study: Convergence) -> list[object]:
        orders = ["–" if order is None else f"{order:z.2f}" for order in study.orders[:ORDERS]]
        if study.orders[ORDERS:]:
            orders.append("…")
        fitted: list[object] = [None, None]
        if study.fit:
            fitted = [study.fit.order, f"{study.fit.limit:.7g}"]
        return [name, ", ".join(orders), *fitted]

    rows = (row(name, study) for name, study in studies.items() if len(study.orders) > 1)
    header = ["Series", "Orders, finest first", "Order of the fit", "Limit of the fit"]
    return grid(in_unit("From all steps", unit), header, rows)


def _worth(d: Dependence) -> str:
    if d.reason or d.n_eff_eigen:
        return worth(d, "raters")
    size = estimate(d.n_eff, d.n_eff_interval, ".2f")
    return f"{d.k} raters count as {size} independent ones (Kish, with its 95% interval)"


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
    pooled = panel.pooled
    kappas = grids.kappas({"all raters": panel.fleiss} | (pairs if len(pairs) <= 28 else {}))
    if not (pooled and pooled.null and panel.accuracy is not None):
        return Summary(sentences, kappas)

    studies = {"all items": pooled} | {f"gold {c}": study for c, study in panel.by_class.items()}
    sentences += [f"On {name}, {_worth(s.dependence)}." for name, s in studies.items()]
    sentences.append(
        f"The commonest vote is right on {percent(panel.accuracy)} of the items, and "
        f"{_best_rater(pooled)}."
    )
    nulls = {name: study.null for name, study in studies.items() if study.null}
    if pooled.stratified_null:
        nulls["all items, rates by class"] = pooled.stratified_null
    for reason in {null.coincidence.reason for null in nulls.values()} - {""}:
        sentences.append(f"Where Knight and Leveson's test has no p, {reason}: go by the mean φ.")
    rules = {
        f"{name}: {rule}": gap
        for name, null in nulls.items()
        for rule, gap in (
            ("majority", null.majority),
            ("all", null.all_wrong),
            ("any", null.any_wrong),
        )
    }
    return Summary(
        sentences,
        grids.effective_sizes({name: study.dependence for name, study in studies.items()})
        + grids.gaps(rules)
        + grids.coincidences(nulls)
        + kappas
        + grids.members("Raters", "Rater", pooled),
    )
