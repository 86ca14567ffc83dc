"""From a user's table to its analysis: one function for each kind."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from pandas import DataFrame

from council.audit.table import TableResult
from council.errors import InputError
from council.jobs.table_config import Kind, TableConfig
from council.jobs.table_convergence import step_columns, studies
from council.stats.ballots import Ballots
from council.stats.bland_altman import method_agreement
from council.stats.mandel import ENOUGH_LABS, mandel
from council.stats.panel import panel
from council.stats.youden import youden
from council.tables import Column, Table, Wide, read_table

Analysis = tuple[Any, list[str]]  # the kind's field of `TableResult`, and notes

MAX_STRANGERS = 5  # the doubtful raters that get a note each; a convention


def analyse(config: TableConfig) -> TableResult:
    """Raises an `InputError` that names the file, and the place in it where there is one."""
    kind = _KINDS[config.kind]
    columns = list(kind.columns)
    if config.kind == "convergence":
        columns = step_columns(config) + columns
    table = read_table(
        config.file,
        columns,
        wide=kind.wide,
        unique=kind.unique,
        rename=config.columns,
        ignore=config.ignore,
        sheet=config.sheet,
        decimal=config.decimal,
    )
    try:
        figures, notes = kind.analyse(table, config)
    except InputError as error:
        raise InputError(" ".join([f"{config.file}: {error}.", *table.notes])) from None
    return TableResult(
        kind=config.kind,
        unit=config.unit or table.units.get("value") or table.units.get("x", ""),
        step_unit="" if config.dimension else table.units.get("h", ""),
        notes=table.notes + notes,
        **{str(config.kind): figures},
    )


def _agreement(table: Table, config: TableConfig) -> Analysis:
    frame = table.frame
    notes = _repeats(frame, "subject", "method")
    if "replicate" not in frame and frame.index.has_duplicates:
        frame = frame.assign(replicate=frame.index)  # a wide table's row may be taken together
    elif notes:
        notes.append("If readings were taken in pairs, number them in a column `replicate`.")
    pairs = method_agreement(
        frame, reference=config.reference, multiplier=config.multiplier, paired=config.paired
    )
    methods = frame["method"].nunique()
    possible = methods - 1 if config.reference else math.comb(methods, 2)
    absent = possible - len(pairs)
    if absent:
        notes.append(f"{absent} pairs of methods share fewer than two subjects, and were left out.")
    return pairs, notes


def _repeats(frame: DataFrame, first: str, second: str) -> list[str]:
    keys = [name for name in (first, second, "replicate") if name in frame]
    again = frame.index[frame.duplicated(keys)].unique()
    if again.empty:
        return []
    return [
        f"Rows that repeat a {first} and {second} were taken as replicates ({len(again):,} of "
        f"them; the first is row {again[0]})."
    ]


def _mandel(table: Table, config: TableConfig) -> Analysis:
    frame = table.frame
    notes = []
    if "material" not in frame:
        notes.append("With no column `material`, all rows are of one.")
    if frame.index.has_duplicates:  # a wide table, in which a repeat may be a slip
        notes += _repeats(frame, "material", "lab")
    materials = mandel(frame)
    labs = min(len(material.labs) for material in materials)
    if labs < ENOUGH_LABS:
        largest_h = (labs - 1) / math.sqrt(labs)
        notes.append(
            f"With {labs} laboratories |h| cannot exceed {largest_h:.2f}, "
            "so it can barely flag one; use six or more."
        )
    return materials, notes


def _youden(table: Table, config: TableConfig) -> Analysis:
    frame = table.frame.sort_values("lab")
    return youden(frame["x"], frame["y"], frame["lab"]), []


def _panel(table: Table, config: TableConfig) -> Analysis:
    ballots = Ballots.from_long(table.frame, config.abstain, config.vote)
    result = panel(ballots)
    notes = [
        f"Taken as no vote: {word!r} ({count:,}); see the options `abstain` and `vote`."
        for word, count in result.abstentions.items()
    ]
    notes += _strangers(ballots)
    if result.pooled is None:
        notes.append(
            "With no `gold` labels this is agreement only: raters who agree may be right together "
            "or wrong together, so errors, their correlation and the effective number of raters "
            "cannot be told."
        )
        return result, notes

    dependence = result.pooled.dependence
    unjudged = result.items - dependence.items
    if unjudged:
        notes.append(
            f"{unjudged:,} items with no gold label or no vote are left out of the errors."
        )
    if dependence.n_eff and not dependence.n_eff_eigen:
        notes.append("Most votes are missing: k/λ_max is not given, and a rater may rank by luck.")
    return result, notes


def _strangers(ballots: Ballots) -> list[str]:
    """A column of scores or times may pass for a rater by sharing one word with the votes."""
    size = len(ballots.labels) + 1
    columns = (*ballots.codes.T, ballots.gold)
    # How often each column uses each label. No vote has the code -1, and its count is dropped.
    uses = np.array([np.bincount(column + 1, minlength=size)[1:] for column in columns])
    is_private = (uses > 0).sum(axis=0) == 1
    private_votes = uses[:, is_private].sum(axis=1)
    votes = uses.sum(axis=1)

    notes = []
    for index, name in enumerate(ballots.raters):
        if private_votes[index] > votes[index] / 2:
            notes.append(
                f"Most votes of {name} are labels that no one else uses. If it is no rater, leave "
                "it out with the option `ignore`."
            )
    return notes[:MAX_STRANGERS]


def _convergence(table: Table, config: TableConfig) -> Analysis:
    return studies(table.frame, config, table.units.get("h", ""))


@dataclass(frozen=True)
class _Kind:
    analyse: Callable[[Table, TableConfig], Analysis]
    columns: Sequence[Column]
    unique: Sequence[str]
    wide: Wide | None = None


_VALUE = Column("value", blanks=True)
_REPLICATE = Column("replicate", "label", optional=True, counter=True)
_KINDS: dict[Kind, _Kind] = {
    "agreement": _Kind(
        _agreement,
        (Column("subject", "label"), Column("method", "label"), _VALUE, _REPLICATE),
        ("subject", "method", "replicate"),
        Wide(("method",), "value", ("difference", "diff", "mean", "average")),
    ),
    "mandel": _Kind(
        _mandel,
        (Column("material", "label", optional=True), Column("lab", "label"), _VALUE, _REPLICATE),
        ("material", "lab", "replicate"),
        Wide(("material", "lab", "replicate"), "value", ("mean", "average", "sd", "std", "stdev")),
    ),
    "youden": _Kind(
        _youden,
        (Column("lab", "label"), Column("x", blanks=True), Column("y", blanks=True)),
        ("lab",),
    ),
    "panel": _Kind(
        _panel,
        (
            Column("item", "label"),
            Column("rater", "label"),
            Column("label", "label", blanks=True),
            Column("gold", "label", optional=True, blanks=True),
        ),
        ("item", "rater"),
        Wide(("rater",), "label"),
    ),
    "convergence": _Kind(
        _convergence,
        (_VALUE, Column("series", "label", optional=True)),
        ("series", "h", "cells"),
        Wide(("series",), "value", ("order", "observed order", "eoc", "convergence rate")),
    ),
}
