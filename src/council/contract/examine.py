"""Run a plan's trials on a solver, and keep any unsound run from becoming a pass."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from council.contract.card import Card
from council.contract.check import Check, Reason, decisive
from council.contract.particles.envelope import excess
from council.contract.particles.wire import to_json
from council.contract.seat import Run, Trial
from council.contract.solver import Solver, Trajectory
from council.errors import Runaway, SolverError, Unsupported

Answer = Trajectory | Unsupported | SolverError
Reference = Callable[[Run], Trajectory]


def examine(
    trials: Iterable[Trial],
    solver: Solver,
    reference: Reference | None = None,
    *,
    replays: bool = True,
    progress: Callable[[int], None] = lambda steps: None,
    decided: Callable[[Run, Trajectory], None] | None = None,
) -> list[Check]:
    """One check for each trial id, in the plan's order.

    `reference` answers the runs that name an engine. `progress` hears of the steps as they finish,
    and `decided` of each sound run of the solver that had a part in a pass or a failure.
    """
    pending = dict(enumerate(trials))
    ids = [trial.id for trial in pending.values()]
    judged: dict[int, tuple[Check, Trial]] = {}
    answers: dict[Run, Answer] = {}
    made: dict[int, list[Run]] = {index: [] for index in pending}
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
                    pending[index] = result
                else:
                    judged[index] = result, pending.pop(index)
    if decided:
        settled = [index for index in judged if judged[index][0].outcome in ("pass", "fail")]
        for run in dict.fromkeys(run for index in settled for run in made[index]):
            answer = answers[run]
            if isinstance(answer, Trajectory) and _is_sound(run, answer, solver.card):
                decided(run, answer)
    by_id: dict[str, list[tuple[Check, Trial]]] = {}
    for index, id in enumerate(ids):
        by_id.setdefault(id, []).append(judged[index])
    return [_merge(id, results, replays) for id, results in by_id.items()]


def _is_sound(run: Run, answer: Trajectory, card: Card) -> bool:
    return not (run.engine or _flaw(run, answer) or excess(card, run, answer))


def _batches(runs: Sequence[Run], solver: Solver) -> Iterable[list[Run]]:
    groups: dict[object, list[Run]] = {}
    for run in runs:
        joins = solver.batches and not (run.alone or run.engine or run.one_thread)
        key = (run.scene.topology, run.dt, run.steps, run.stride) if joins else run
        groups.setdefault(key, []).append(run)
    return groups.values()


def _answer(group: list[Run], solver: Solver, reference: Reference | None) -> Sequence[Answer]:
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
        if run.alone:
            return [solver.simulate(run.scene, run.dt, run.steps).every(run.stride)]
        scenes = [member.scene for member in group]
        return solver.simulate_batch(scenes, run.dt, run.steps, run.stride).split()
    except (Unsupported, SolverError) as error:
        if len(group) == 1 or isinstance(error, Runaway):
            return [error] * len(group)
        # Halves, not single runs, so that a fault of batches alone still has batches to show in.
        halves = group[: len(group) // 2], group[len(group) // 2 :]
        parts = [answer for half in halves for answer in _answer(half, solver, reference)]
        blamed = any(isinstance(part, type(error)) for part in parts)
        return parts if blamed or isinstance(error, Unsupported) else [error] * len(group)


def _judge(trial: Trial, answers: Sequence[Answer], card: Card) -> Check | Trial:
    trajectories, flaws, outside = [], [], ""
    for run, answer in zip(trial.runs, answers, strict=True):
        flaw = _flaw(run, answer)
        left = ""
        if isinstance(answer, Trajectory) and not (flaw or run.engine):
            left = excess(card, run, answer)
        if run.optional and isinstance(answer, SolverError):
            message = f"The solver broke at the coarse step dt = {run.dt:.3g} s: {answer}. "
            remedy = "If it is not meant for such steps, set the envelope's `max_dt`."
            flaws.append(_doubt("broke", message + remedy))
        elif run.optional and (flaw or left):
            blank = np.full((run.steps // run.stride + 1, len(run.scene.mass), 3), np.nan)
            trajectories.append(Trajectory(blank, blank))
        elif flaw:
            if trial.refusable and flaw.outcome != "fail" and not isinstance(answer, SolverError):
                flaw = Check(outcome="not-applicable", reason=flaw.reason, message=flaw.message)
            flaws.append(flaw.showing(dt=run.dt))
        elif isinstance(answer, Trajectory):
            trajectories.append(answer)
            outside = outside or left
    if flaws:
        return decisive(flaws)
    result = trial.judge(trajectories)
    # A plan keeps the true motion inside the envelope, so a failure outside it still stands.
    if outside and isinstance(result, Check) and result.outcome == "pass":
        return _doubt("outside-envelope", f"The motion left the envelope: {outside}.")
    return result


def _flaw(run: Run, answer: Answer) -> Check | None:
    """Why no judge may see this answer."""
    if isinstance(answer, Trajectory):
        return _flaw_of_motion(run, answer)
    if run.engine:
        return _doubt("no-reference", f"The reference {run.engine} broke: {answer}")
    if isinstance(answer, Unsupported):
        return _doubt("refused", f"The solver refused the scene: {answer}")
    if isinstance(answer, Runaway):
        return _doubt("stopped", f"The solver was stopped: {answer}")
    return Check(
        outcome="fail",
        reason="broke",
        message=f"The solver broke on a valid scene: {answer}",
        cause="a case that the solver or its adapter does not handle",
    )


def _flaw_of_motion(run: Run, motion: Trajectory) -> Check | None:
    if not motion.finite:
        message = f"{run.engine or 'The solver'} returned NaN or infinity at dt = {run.dt:.3g} s."
        if run.engine:
            return _doubt("no-reference", message)
        cause = "a division by zero, an overflow or an unstable step"
        return Check(outcome="fail", reason="not-finite", message=message, cause=cause)
    if motion.clamp_hits:
        return _doubt(
            "clamped",
            f"The solver's clamp was hit {motion.clamp_hits} times, and saturated output says "
            "nothing about an integrator. Narrow the card's envelope.",
        )
    return None


def _doubt(reason: Reason, message: str) -> Check:
    return Check(outcome="inconclusive", reason=reason, message=message)


def _merge(id: str, results: list[tuple[Check, Trial]], replays: bool) -> Check:
    check = decisive(check for check, _ in results)
    trial = next(trial for result, trial in results if result is check)
    update: dict[str, object] = {"id": id, "scene": trial.scene}
    if check.outcome == "fail":
        update["cause"] = check.cause or trial.cause
        update["others"] = [
            other.model_copy(update={"scene": its.scene, "figures": []})
            for other, its in results
            if other is not check and other.outcome in ("fail", "inconclusive")
        ]
        own = [run for run in trial.runs if not run.engine]
        if replays and own:
            run = next((run for run in own if run.dt == check.details.get("dt")), own[-1])
            update["replay"] = {"scene": to_json(run.scene), "dt": run.dt, "steps": run.steps}
    return check.model_copy(update=update)
