"""Run a plan's trials on a solver, and keep any unsound run from becoming a pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from council.contract.card import Card
from council.contract.check import Check, decisive
from council.contract.run import BaseRun, Solution
from council.contract.seat import Trial
from council.contract.solver import Solver
from council.errors import Runaway, SolverError, Unsupported

Answer = Solution | Unsupported | SolverError
Reference = Callable[[Any], Any]  # from a run that names an engine to its solution


def examine(
    trials: Iterable[Trial],
    solver: Solver,
    reference: Reference | None = None,
    *,
    replays: bool = True,
    progress: Callable[[int], None] = lambda steps: None,
    decided: Callable[[Any, Any], None] | None = None,
) -> list[Check]:
    """One check for each trial id, in the plan's order.

    `reference` answers the runs that name an engine. `progress` hears of the steps as they finish,
    and `decided` of each sound run of the solver that had a part in a pass or a failure.
    """
    pending = dict(enumerate(trials))
    ids = [trial.id for trial in pending.values()]
    judged: dict[int, tuple[Check, Trial]] = {}
    answers: dict[BaseRun, Answer] = {}
    made: dict[int, list[BaseRun]] = {index: [] for index in pending}
    with np.errstate(all="ignore"):
        while pending:
            runs = dict.fromkeys(run for trial in pending.values() for run in trial.runs)
            for group in _batches([run for run in runs if run not in answers], solver):
                answers.update(zip(group, _answer(group, solver, reference), strict=True))
                progress(sum(run.steps for run in group if not run.engine))
            for index, trial in list(pending.items()):
                result = _judge(trial, [answers[run] for run in trial.runs], solver.card)
                made[index] += trial.runs
                if isinstance(result, Trial):
                    # It keeps the planned scene's name, by which a replay finds it in the plan.
                    pending[index] = replace(result, scene=trial.scene)
                else:
                    judged[index] = result, pending.pop(index)
    if decided:
        settled = [index for index in judged if judged[index][0].outcome in ("pass", "fail")]
        for run in dict.fromkeys(run for index in settled for run in made[index]):
            answer = answers[run]
            if isinstance(answer, Solution) and _is_sound(run, answer, solver.card):
                decided(run, answer)
    by_id: dict[str, list[tuple[Check, Trial]]] = {}
    for index, id in enumerate(ids):
        by_id.setdefault(id, []).append(judged[index])
    return [_merge(id, results, replays) for id, results in by_id.items()]


def _is_sound(run: BaseRun, answer: Solution, card: Card) -> bool:
    return not (run.engine or run.flaw(answer) or run.excess(card, answer))


def _batches(runs: Sequence[BaseRun], solver: Solver) -> Iterable[list[BaseRun]]:
    groups: dict[object, list[BaseRun]] = {}
    for run in runs:
        joins = solver.batches and not (run.alone or run.engine or run.one_thread)
        groups.setdefault(run.batch if joins else run, []).append(run)
    return groups.values()


def _answer(group: list[BaseRun], solver: Solver, reference: Reference | None) -> Sequence[Answer]:
    run = group[0]
    if run.engine:
        if reference is None:
            raise LookupError(f"the plan needs the reference engine {run.engine}")
        try:
            return [reference(run)]
        except (Unsupported, SolverError) as error:
            return [error]
    try:
        if run.one_thread:
            solver = solver.on_one_thread()
        if len(group) == 1:
            return [solver.solve(run)]
        return solver.solve_batch(group)
    except (Unsupported, SolverError) as error:
        if len(group) == 1 or isinstance(error, Runaway):
            return [error] * len(group)
        # Halves, not single runs, so that a fault of batches alone still has batches to show in.
        halves = group[: len(group) // 2], group[len(group) // 2 :]
        parts = [answer for half in halves for answer in _answer(half, solver, reference)]
        blamed = any(isinstance(part, type(error)) for part in parts)
        if blamed or isinstance(error, Unsupported):
            return parts
        return [error] * len(group)


def _judge(trial: Trial, answers: Sequence[Answer], card: Card) -> Check | Trial:
    solutions, flaws, outside = [], [], ""
    for run, answer in zip(trial.runs, answers, strict=True):
        flaw = _flaw(run, answer, card)
        left = ""
        if not (flaw or run.engine):
            left = run.excess(card, answer)
        if run.optional and isinstance(answer, SolverError):
            flaws.append(Check.doubt("broke", run.excuse(answer)))
        elif run.optional and (flaw or left):
            solutions.append(run.blank())
        elif flaw:
            if trial.refusable and flaw.outcome != "fail" and not isinstance(answer, SolverError):
                flaw = Check(outcome="not-applicable", reason=flaw.reason, message=flaw.message)
            flaws.append(flaw.showing(**run.details))
        else:
            solutions.append(answer)
            outside = outside or left
    if flaws:
        return decisive(flaws)
    result = trial.judge(solutions)
    # A plan keeps the true motion inside the envelope, so a failure outside it still stands.
    if outside and isinstance(result, Check) and result.outcome == "pass":
        return Check.doubt("outside-envelope", f"The motion left the envelope: {outside}.")
    return result


def _flaw(run: BaseRun, answer: Answer, card: Card) -> Check | None:
    """Why no judge may see this answer."""
    if isinstance(answer, Solution):
        return run.flaw(answer)
    if run.engine:
        return Check.doubt("no-reference", f"The reference {run.engine} broke: {answer}")
    if isinstance(answer, Unsupported):
        return run.refusal(card, str(answer))
    if isinstance(answer, Runaway):
        return Check.doubt("stopped", f"The solver was stopped: {answer}")
    return Check(
        outcome="fail",
        reason="broke",
        message=f"The solver broke on a valid scene: {answer}",
        cause="a case that the solver or its adapter does not handle",
        traceback=answer.traceback,
    )


def _merge(id: str, results: list[tuple[Check, Trial]], replays: bool) -> Check:
    check = decisive(check for check, _ in results)
    trial = next(trial for result, trial in results if result is check)
    update: dict[str, object] = {"id": id, "scene": trial.scene}
    others = []
    for other, its in results:
        adds_to_failure = check.outcome == "fail" and other.outcome in ("fail", "inconclusive")
        if other is not check and (adds_to_failure or other.reason == "waived"):
            bare: dict[str, object] = {"scene": its.scene, "figures": [], "traceback": ""}
            others.append(other.model_copy(update=bare))
    update["others"] = others
    if check.outcome == "fail":
        update["cause"] = check.cause or trial.cause
        own = [run for run in trial.runs if not run.engine]
        if replays and own:
            update["replay"] = _blamed(own, check).to_json()
    return check.model_copy(update=update)


def _blamed(runs: Sequence[BaseRun], check: Check) -> BaseRun:
    """The run that a check's details name, or else the last."""
    for run in runs:
        if run.details and run.details.items() <= check.details.items():
            return run
    return runs[-1]
