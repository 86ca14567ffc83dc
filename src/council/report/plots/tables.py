"""The plots of a user's table."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from council.audit.table import TableResult
from council.report import statements, table_statements
from council.report.plots import laboratories, panels, refinement
from council.report.plots.laboratories import short
from council.report.plots.style import Plot, canvas, legend
from council.report.summary import in_unit
from council.stats.bland_altman import BlandAltman
from council.stats.mandel import Material, Statistic
from council.stats.panel import Panel
from council.stats.youden import Youden

MAX_PLOTS = 15  # pairs of methods, or series


def plots(result: TableResult) -> list[Plot]:
    unit = short(result.unit)
    if result.agreement:
        return [_bland_altman(pair, unit) for pair in result.agreement[:MAX_PLOTS]]
    if result.mandel:
        return [_mandel(result.mandel, "h"), _mandel(result.mandel, "k")]
    if result.youden:
        return [_youden(result.youden, unit)]
    if result.panel:
        return list(_panel(result.panel))
    studies = result.convergence or {}
    step_unit = short(result.step_unit)
    drawn = refinement.log_log(studies, unit, step_unit)
    for name, study in islice(studies.items(), MAX_PLOTS):
        drawn.append(refinement.values(name, study, unit, step_unit))
    return drawn


def _bland_altman(pair: BlandAltman, unit: str) -> Plot:
    with canvas() as (figure, axes):
        laboratories.bland_altman(axes, pair)
        axes.set_xlabel(in_unit("mean of the two", unit or "the table's unit"))
        axes.set_ylabel(in_unit(f"{short(pair.first, 14)} − {short(pair.second, 14)}", unit))
        legend(axes)
    caption = statements.bland_altman(pair, unit)
    return Plot(f"bland-altman-{pair.first}-{pair.second}", figure, caption)


def _mandel(materials: list[Material], statistic: Statistic) -> Plot:
    with canvas(height=3.8) as (figure, axes):
        laboratories.mandel(axes, materials, statistic, {})
        axes.set(xlabel="laboratory", ylabel=f"Mandel's {statistic} (no unit)")
        legend(axes, 4)
    return Plot(f"mandel-{statistic}", figure, statements.mandel(materials, statistic))


def _youden(study: Youden, unit: str) -> Plot:
    with canvas(height=4.6) as (figure, axes):
        laboratories.youden(axes, study, ("x", "y"), unit)
        legend(axes)
    caption = f"{statements.youden(study, unit)} {table_statements.blunders(study)}"
    return Plot("youden", figure, caption.strip())


def _panel(panel: Panel) -> Iterator[Plot]:
    if panel.pairs:
        yield _agreement_of_raters(panel)
    pooled = panel.pooled
    if not (pooled and pooled.null and pooled.accuracy and pooled.mean_error):
        return
    dependences, majorities = {}, {}
    for name, study in table_statements.named_studies(pooled, panel.by_class).items():
        dependences[name] = study.dependence
        if study.null:
            majorities[f"majority, {name}"] = study.null.majority
    yield from panels.effective_size("raters", dependences)
    yield panels.condorcet(majorities)
    yield from panels.correlation("raters", pooled)
    curves = {
        "majority": pooled.accuracy.majority,
        "best first, as ranked on these items": pooled.accuracy.best_first,
    }
    yield panels.accuracy("raters", curves)
    yield panels.mean_error("raters", pooled.mean_error, "a wrong vote is 1")


def _agreement_of_raters(panel: Panel) -> Plot:
    shares = {}
    for pair in panel.pairs:
        shares[pair.first, pair.second] = pair.kappa.agreement
        shares[pair.second, pair.first] = pair.kappa.agreement
    table = []
    for first in panel.raters:
        table.append([shares.get((first, second)) for second in panel.raters])
    caption = "The share of items on which each two raters agree, whether rightly or wrongly."
    return panels.pair_matrix(
        "agreement-of-raters", panel.raters, table, "agreement (share)", caption, lowest=0
    )
