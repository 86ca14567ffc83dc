"""From a user's table to its analysis: one function for each kind."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pandas import DataFrame

from council.audit.table import TableResult
from council.errors import InputError
from council.jobs.table_config import Kind, TableConfig
from council.stats.ballots import Ballots
from council.stats.bland_altman import method_agreement
from council.stats.convergence import convergence
from council.stats.mandel import mandel
from council.stats.panel import panel
from council.stats.youden import youden
from council.tables import Column, Wide, read_table

Analysis = tuple[Any, list[str]]  # the kind's field of `TableResult`, and notes


def analyse(config: TableConfig) -> TableResult:
    """Raises an `InputError` that names the file, and the place in it where there is one."""
    kind = _KINDS[config.kind]
    table = read_table(
        config.file,
        kind.columns,
        wide=kind.wide,
        unique=kind.unique,
        rename=config.columns,
        sheet=config.sheet,
        decimal=config.decimal,
    )
    try:
        figures, notes = kind.analyse(table.frame, config)
    except InputError as error:
        raise InputError(" ".join([f"{config.file}: {error}.", *table.notes])) from None
    return TableResult(
        kind=config.kind,
        unit=config.unit or table.units.get("value") or table.units.get("x", ""),
        step_unit=table.units.get("h", ""),
        notes=table.notes + notes,
        **{str(config.kind): figures},
    )


def _agreement(frame: DataFrame, config: TableConfig) -> Analysis:
    pairs = method_agreement(frame, reference=config.reference, multiplier=config.multiplier)
    methods, notes = frame["method"].nunique(), []
    if absent := (methods - 1 if config.reference else math.comb(methods, 2)) - len(pairs):
        notes.append(f"{absent} pairs of methods share fewer than two subjects, and were left out.")
    if "replicate" not in frame and (again := frame.duplicated(["subject", "method"])).any():
        notes.append(
            f"Rows that repeat a subject and method were taken as replicates ({again.sum():,} of "
            f"them; the first is row {again.idxmax()})."
        )
    return pairs, notes


def _mandel(frame: DataFrame, config: TableConfig) -> Analysis:
    materials = mandel(frame)
    labs = min(len(material.labs) for material in materials)
    note = (
        f"With {labs} laboratories |h| cannot exceed {(labs - 1) / math.sqrt(labs):.2f}, "
        "so it can barely flag one; use six or more."
    )
    return materials, [note] if labs < 6 else []


def _youden(frame: DataFrame, config: TableConfig) -> Analysis:
    frame = frame.sort_values("lab")
    return youden(frame["x"], frame["y"], frame["lab"]), []


def _panel(frame: DataFrame, config: TableConfig) -> Analysis:
    result = panel(Ballots.from_long(frame, config.abstain))
    notes = [
        f"{count:,} votes of {word!r} were taken as abstentions; see the option `abstain`."
        for word, count in result.abstentions.items()
    ]
    if result.pooled is None:
        notes.append(
            "With no `gold` labels this is agreement only: raters who agree may be right together "
            "or wrong together, so errors, their correlation and the effective number of raters "
            "cannot be told."
        )
    elif unjudged := result.items - result.pooled.dependence.items:
        notes.append(
            f"{unjudged:,} items with no gold label or no vote are left out of the errors."
        )
    return result, notes


def _convergence(frame: DataFrame, config: TableConfig) -> Analysis:
    if (flat := frame["h"] <= 0).any():
        raise InputError(f"row {flat.idxmax()} has a step h of zero or less; give a positive one")
    if "series" not in frame:
        frame = frame.assign(series="value")
    studies, numbers = {}, frame[["h", "value"]].to_numpy()
    known = frame["value"].notna().to_numpy()
    for name, rows in frame.groupby("series", observed=True).indices.items():
        try:
            h, values = numbers[rows[known[rows]]].T
            studies[name] = convergence(h, values, formal_order=config.order)
        except InputError as error:
            raise InputError(f"series {name!r}: {error}") from None
    return studies, []


@dataclass(frozen=True)
class _Kind:
    analyse: Callable[[DataFrame, TableConfig], Analysis]
    columns: Sequence[Column]
    unique: Sequence[str]
    wide: Wide | None = None


_VALUE = Column("value", blanks=True)
_REPLICATE = Column("replicate", "label", optional=True)
_KINDS: dict[Kind, _Kind] = {
    "agreement": _Kind(
        _agreement,
        (Column("subject", "label"), Column("method", "label"), _VALUE, _REPLICATE),
        ("subject", "method", "replicate"),
        Wide(("method",), "value"),
    ),
    "mandel": _Kind(
        _mandel,
        (Column("material", "label"), Column("lab", "label"), _VALUE, _REPLICATE),
        ("material", "lab", "replicate"),
        Wide(("material", "lab", "replicate"), "value"),
    ),
    "youden": _Kind(
        _youden,
        (Column("lab", "label"), Column("x", blanks=True), Column("y", blanks=True)),
        ("lab",),
    ),
    "panel": _Kind(
        _panel,
        (
            *(Column("item", "label"), Column("rater", "label")),
            Column("label", "label", blanks=True),
            Column("gold", "label", optional=True, blanks=True),
        ),
        ("item", "rater"),
        Wide(("rater",), "label"),
    ),
    "convergence": _Kind(
        _convergence,
        (Column("h"), _VALUE, Column("series", "label", optional=True)),
        ("series", "h"),
        Wide(("series",), "value"),
    ),
}
