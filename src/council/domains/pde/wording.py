"""What a report says of a PDE code."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from council.contract.parts import Sheet
from council.contract.reach import Reach
from council.domains.pde.card import Orders, PdeCard
from council.domains.pde.run import PdeRun, PdeSolution
from council.words import amount, listed

_EXCERPT_ROWS = 9


def facts(card: PdeCard) -> dict[str, str]:
    numbers: str = card.numbers
    if card.tolerance:
        numbers += f", to a tolerance of {amount(card.tolerance)}"
    box = [f"{axis} in [{low:g}, {high:g}]" for axis, (low, high) in card.box.items()]
    walls = [f"{axis}: {', '.join(card.kinds(axis))}" for axis in card.box]
    found = {"Domain": "a PDE code"}
    for field, text in card.equations.items():
        found[f"Equation of {field}"] = f"{text} = source"
    found |= {
        "Box": listed(box),
        "Walls": "; ".join(walls),
        "Scheme": f"{card.scheme or 'not named'}, of order {_order(card)}",
        "Numbers": numbers,
        "Further claims": _further(card),
    }
    if card.max_dt:
        found["Longest step"] = str(card.max_dt)
    return found


def claims(card: PdeCard) -> dict[str, str]:
    equations = "; ".join(card.equations.values())
    return {"declared order": _order(card), "equation": equations, "further claims": _further(card)}


def number_format(card: PdeCard) -> str:
    return card.numbers


def tested(card: PdeCard, reach: Reach) -> str:
    if "cells" not in reach:
        return "on no grid"
    return f"on smooth solutions, with up to {reach['cells'][1]:,.0f} cells along an axis"


def undeclared(card: PdeCard) -> list[str]:
    missing = []
    if not card.exact:
        missing.append("anything that holds to round-off")
    if not (card.steady or card.bounded):
        missing.append("bounds")
    return missing


def beyond(card: PdeCard, reach: Reach) -> Iterator[tuple[str, str]]:
    limits = []
    if "cells" in reach:
        limits.append(f"over {reach['cells'][1]:,.0f} cells along an axis")
        if not card.steady:
            limits.append(f"runs over {reach['steps'][1]:,.0f} steps")
    for name in card.parameters:
        if f"parameter {name}" in reach:
            low, high = reach[f"parameter {name}"]
            limits.append(f"{name} outside {amount(low)} to {amount(high)}")
    if limits:
        yield "Beyond the runs", f"{'; '.join(limits)}."
    yield "Other problems", "shocks, thin layers, rough data, and any shape but the card's box."


def excerpt(run: PdeRun, solution: PdeSolution) -> Sheet:
    table = whole(run, solution)
    rows = np.unique(np.linspace(0, len(table.rows) - 1, _EXCERPT_ROWS).astype(int))
    values = [f"{name} = {value:.4g}" for name, value in run.problem.parameters.items()]
    course = f"{run.steps:,} steps {run.where}" if run.dt else f"Steady, {run.where}"
    title = ", ".join([course, *values])
    if solution.refused:
        title += f". It refused: {solution.failure}"
    elif solution.failure:
        title += f". It broke: {solution.failure}"
    return Sheet(f"{title}.", table.header, table.rows[rows])


def whole(run: PdeRun, solution: PdeSolution) -> Sheet:
    """A row for each point of each field. The columns of the other fields are NaN in it."""
    problem = run.problem
    manufactured = problem.drive == 1 and not problem.sharp
    header, blocks = list(problem.box), []
    for place, (field, (points, values, _)) in enumerate(solution.fields.items()):
        columns = [values]
        header.append(field)
        if manufactured:
            timed = np.vstack([points, np.full(len(values), run.end)])
            columns.append(problem.waves[field].at(timed))
            header.append(f"exact {field}")
        block = np.full((len(values), len(solution.fields), len(columns)), np.nan)
        block[:, place] = np.transpose(columns)
        blocks.append(np.hstack([points.T, block.reshape(len(values), -1)]))
    return Sheet("Solution", header, np.vstack(blocks))


def _order(card: PdeCard) -> str:
    if not isinstance(card.order, Orders):
        return str(card.order)
    if card.time_order:
        return f"{card.space_order} in space and {card.time_order} in time"
    return f"{card.space_order} in space"


def _further(card: PdeCard) -> str:
    claimed = [f"exact {claim}" for claim in card.exact]
    if card.bounded:
        claimed.append("bounded")
    if card.values == "averages":
        claimed.append("cell averages")
    return ", ".join(claimed) or "none"
