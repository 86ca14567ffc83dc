"""What a report says of an integrator."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from council.contract.parts import Sheet
from council.contract.reach import Reach
from council.domains.ode.card import OdeCard
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.trees import ALL_UP_TO
from council.words import amount, count

_EXCERPT_ROWS, _EXCERPT_COMPONENTS = 9, 6


def facts(card: OdeCard) -> dict[str, str]:
    steps = "adaptive" if card.adaptive else "fixed"
    if card.hidden_state:
        steps += ", with a history"
    if card.dense_order:
        steps += f"; an interpolant of order {card.dense_order}"
    numbers: str = card.numbers
    if card.tolerance:
        numbers += f", to a tolerance of {amount(card.tolerance)}"
    return {
        "Domain": "an integrator of y' = f(t, y)",
        "Scheme": f"{card.scheme or 'not named'}, of order {card.order or 'that varies'}",
        "Steps": steps,
        "Numbers": numbers,
        "Further claims": _further(card),
    }


def claims(card: OdeCard) -> dict[str, str]:
    return {"declared order": str(card.order or "variable"), "further claims": _further(card)}


def number_format(card: OdeCard) -> str:
    return card.numbers


def tested(card: OdeCard, reach: Reach) -> str:
    systems = f"on systems of up to {count(round(reach['components'][1]), 'component')}"
    if "rtol" in reach:
        return f"{systems} and tolerances down to {reach['rtol'][0]:.2g}"
    return systems


def undeclared(card: OdeCard) -> list[str]:
    claimed = {"stiff problems": card.stability, "backward runs": card.backward}
    if card.adaptive:
        claimed["the order of an interpolant"] = bool(card.dense_order)
    else:
        claimed["symplecticity"] = card.symplectic
    return [name for name, claim in claimed.items() if not claim]


def beyond(card: OdeCard, reach: Reach) -> Iterator[tuple[str, str]]:
    limits = [
        f"over {count(round(reach['components'][1]), 'component')}",
        f"times outside {amount(reach['t'][0])} to {amount(reach['t'][1])}",
    ]
    if "steps" in reach:
        limits.append(f"runs over {reach['steps'][1]:,.0f} steps")
    if "rtol" in reach:
        limits.append(f"tolerances outside {reach['rtol'][0]:.2g} to {reach['rtol'][1]:.2g}")
    if (card.order or 0) > ALL_UP_TO:
        limits.append(f"most order conditions past order {ALL_UP_TO}")
    yield "Beyond the runs", f"{'; '.join(limits)}."
    yield "Other problems", "events, delays, mass matrices, complex states, and an f that jumps."
    if card.adaptive:
        yield "Step control", "what it does where f or its error estimate is NaN."


def excerpt(run: OdeRun, solution: OdeSolution) -> Sheet:
    rows = np.unique(np.linspace(0, len(run.times) - 1, _EXCERPT_ROWS).astype(int))
    table = whole(run, solution)
    title = f"{count(len(run.y0), 'component')} {run.where}; {solution.calls:,} calls of f."
    if solution.failure:
        title += f" It broke: {solution.failure}."
    shown = 1 + _EXCERPT_COMPONENTS
    return Sheet(title, table.header[:shown], table.rows[rows, :shown])


def whole(run: OdeRun, solution: OdeSolution) -> Sheet:
    header = ["t", *(f"y{component}" for component in range(len(run.y0)))]
    return Sheet("Solution", header, np.column_stack([run.times, solution.y]))


def _further(card: OdeCard) -> str:
    stability = {"stiff": "stable on stiff problems", "A": "A-stable", "L": "L-stable"}
    claimed = [stability[card.stability]] if card.stability else []
    if card.symplectic:
        claimed.append("symplectic")
    if card.backward:
        claimed.append("runs backward")
    return ", ".join(claimed) or "none"
