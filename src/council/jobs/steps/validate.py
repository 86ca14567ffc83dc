"""One solver against its experiments, and what their figures depend on."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from council.contract.card import AnyCard, Card
from council.contract.check import worst
from council.errors import InputError
from council.seats.runner import Runner, Simulate
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.influence import influences
from council.seats.validation.result import Influences, Validation
from council.seats.validation.validate import validate
from council.transports.isolated import isolated


def validate_solver(
    card: AnyCard,
    experiments: dict[str, Experiment],
    use: IntendedUse,
    manufactured: dict[str, Any],
) -> Validation:
    verified = worst(check["outcome"] for check in manufactured["checks"])
    with isolated(card) as solver, _functions(card, experiments) as functions:
        return validate(experiments, use, card, solver.solve, verified, functions)


def find_influences(
    card: AnyCard, experiments: dict[str, Experiment], validation: Validation
) -> list[Influences]:
    found = []
    with isolated(card) as solver, _functions(card, experiments) as functions:
        for result in validation.experiments:
            if result.dt:
                runner = Runner(card, functions.get(result.name, solver.solve))
                found.append(influences(result.name, experiments[result.name], runner, result.dt))
    return found


@contextmanager
def _functions(card: Card, experiments: dict[str, Experiment]) -> Iterator[dict[str, Simulate]]:
    """Each plain function in a process of its own, under the limits of the solver's card."""
    with ExitStack() as processes:
        functions: dict[str, Simulate] = {}
        for name, experiment in experiments.items():
            if experiment.function:
                function = experiment.function
                if not Path(function.python).is_file():
                    raise InputError(
                        f"experiment {name}: there is no file {function.python}; "
                        "correct `function.python`"
                    )
                own = Card(domain=function.DOMAIN, python=function.python, limits=card.limits)
                functions[name] = processes.enter_context(isolated(own)).solve
        yield functions
