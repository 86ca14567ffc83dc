"""From a table of steps and values to a study of each series."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from pandas import DataFrame, Series

from council.errors import InputError
from council.jobs.table_config import TableConfig
from council.stats.convergence import Convergence, Refinement, convergences, fine_to_coarse
from council.tables import Column

MAX_STALLED = 5  # the stalled series that get a note each; a convention
_WHOLE_TOLERANCE = 1e-9  # relative; a convention, well above the rounding of a computed count

_AS_CELLS = "call the column `cells` (or give --column cells=THEIRS) and give --dimension"
_COUNTS = re.compile(r"n|n[xyz]|(n|num)?[_ ]?(cells|elements|nodes|points|dofs?)", re.IGNORECASE)
_ERRORS = re.compile(r"err|norm(?![a-z])|(?<![a-z])l_?(1|2|inf)(?![a-z0-9])", re.IGNORECASE)


def step_columns(config: TableConfig) -> list[Column]:
    """The step comes from `h` or from `cells`. The other is claimed, so that it is no series."""
    if config.dimension:
        advice = "For counts of cells under another name, give --column cells=THEIRS"
        return [
            Column("cells", "count", advice=advice),
            Column("h", "label", optional=True, blanks=True),
        ]
    advice = f"For counts of cells, {_AS_CELLS}"
    return [
        Column("h", "step", advice=advice),
        Column("cells", "label", optional=True, blanks=True),
    ]


def studies(
    frame: DataFrame, config: TableConfig, step_unit: str
) -> tuple[dict[str, Convergence], list[str]]:
    """Each series by its name, and notes."""
    if "series" not in frame:
        frame = frame.assign(series="value")
    steps = _steps(frame, config).to_numpy()
    series = _series(frame, steps, config.exact)
    each = convergences(list(series.values()), formal_order=config.order, exact=config.exact)
    found = dict(zip(series, each, strict=True))

    notes = _stalled_norms(found, config)
    if config.dimension:
        notes.append(f"The step h is cells to the power −1/{config.dimension}.")
    elif not step_unit:
        notes += _question_counts(found, steps, config)
    return found, notes


def _series(frame: DataFrame, steps: np.ndarray, exact: float | None) -> dict[str, Refinement]:
    values = frame["value"].to_numpy()
    series = {}
    grids: dict[tuple[float, ...], list[float]] = {}  # series with the same steps share one list
    for name, rows in frame.groupby("series", observed=True).indices.items():
        rows = rows[~np.isnan(values[rows])]
        try:
            h, f = fine_to_coarse(steps[rows], values[rows], exact)
        except InputError as error:
            raise InputError(f"series {name!r}: {error}") from None
        series[name] = grids.setdefault(tuple(h), h), f
    return series


def _steps(frame: DataFrame, config: TableConfig) -> Series:
    if not config.dimension:
        _require_positive(frame["h"], "step h")
        return frame["h"]
    cells = frame["cells"]
    _require_positive(cells, "count of cells")
    broken = ~np.isclose(cells, cells.round(), rtol=_WHOLE_TOLERANCE)
    if broken.any():
        raise InputError(
            f"row {frame.index[broken][0]} has a count of cells that is not whole; write it in "
            "full, with no mark for thousands"
        )
    return cells ** (-1 / config.dimension)


def _require_positive(column: Series, noun: str) -> None:
    wrong = column <= 0
    if wrong.any():
        raise InputError(f"row {wrong.idxmax()} has a {noun} of zero or less; give a positive one")


def _question_counts(
    found: dict[str, Convergence], steps: np.ndarray, config: TableConfig
) -> list[str]:
    """Counts of cells, taken for steps, turn a series round: it seems to diverge."""
    if (steps != steps.round()).any():
        return []
    moving = [study for study in found.values() if study.kind not in ("constant", "exact")]
    backward = sum(study.order is not None and study.order < 0 for study in moving)
    named = _COUNTS.fullmatch(config.columns.get("h", ""))
    mostly_backward = backward > len(moving) / 2
    if not (named or mostly_backward):
        return []
    question = f"h holds whole numbers: are they counts of cells? If so, {_AS_CELLS}"
    if steps.min() == 1 and not named:  # 1, 2, 4 is the usual way to give relative steps
        return [f"The column {question}."]
    raise InputError(f"{question}. If they are steps, give their unit in the header, as in 'h (m)'")


def _stalled_norms(found: dict[str, Convergence], config: TableConfig) -> list[str]:
    """An error norm that tends to a limit above zero has a fine order, and is still wrong."""
    if config.exact is not None:
        return []
    stalled = {}
    vanishing = False  # some series tends to zero, which suggests that all are error norms
    for name, study in found.items():
        limit, band = study.extrapolated, study.band
        if limit is None or band is None or min(study.values) <= 0:
            continue
        if limit > band:
            stalled[name] = limit
        elif abs(limit) <= band:
            vanishing = True
    titles = f"{Path(config.file).stem} {config.columns.get('value', '')}"
    notes = []
    for name, limit in stalled.items():
        if vanishing or _ERRORS.search(f"{titles} {name}"):
            notes.append(
                f"If these are error norms, {name} stalls at {limit:.2g} and does not reach zero; "
                "give --exact 0 for the orders of the error."
            )
    return notes[:MAX_STALLED]
