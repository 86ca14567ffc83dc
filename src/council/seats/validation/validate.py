"""Compare a verified solver with each experiment, and say what no experiment covers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

import numpy as np

from council.contract.card import Card
from council.contract.check import Check, Outcome, worst
from council.errors import InputError
from council.seats.runner import NoFigure, Runner, Simulate
from council.seats.validation.budget import GCI_DIVISOR
from council.seats.validation.compare import compare
from council.seats.validation.experiment import Experiment, IntendedUse, Level, Tier
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.measurements import read_measurements
from council.seats.validation.resolve import resolve
from council.seats.validation.result import Compared, Comparison, Coverage, Validation, check_id

_VERBS = {"conform": "conforms", "not conform": "does not conform", "undecided": "is undecided"}
_OUTCOMES: dict[str, Outcome] = {
    "conform": "pass",
    "not conform": "fail",
    "undecided": "inconclusive",
}
_METHOD = (
    f"The budget follows ASME V&V 20, with u_num as the GCI over {GCI_DIVISOR}, and u_input by "
    "Monte Carlo (JCGM 101). Decisions follow JCGM 106, with a guard band of twice the larger of "
    "u_val and the measurand's floor."
)


def validate(
    experiments: Mapping[str, Experiment],
    use: IntendedUse,
    card: Card,
    simulate: Simulate,
    verified: Outcome,
    functions: Mapping[str, Simulate] = {},
) -> Validation:
    """`verified` is the manufactured seat's outcome. Without a pass there, no figure is given.

    `functions` answer, by name, for the experiments whose model is a plain function.
    """
    results, checks = [], []
    for name, experiment in experiments.items():
        runner = Runner(card, functions[name] if experiment.function else simulate)
        try:
            with np.errstate(all="ignore"):
                result = _attempt(name, experiment, runner, verified)
        except InputError as error:
            raise InputError(f"experiment {name}: {error}") from None
        own = _checks(result, experiment)
        if result.comparisons:
            summary = {
                "outcome": worst(check.outcome for check in own),
                "message": _tally(result.comparisons),
            }
            result = result.model_copy(update=summary)
        results.append(result)
        checks += own
    compared = [result for result in results if result.comparisons]
    pirt = _pirt(use, compared)
    pyramid: dict[Tier, list[str]] = {tier: [] for tier in get_args(Tier)}
    for result in compared:
        pyramid[result.tier].append(result.name)
    important = [row for row in pirt if row.importance != "low"]
    with np.errstate(all="ignore"):
        resolved = resolve(results, Runner(card, simulate))
    return Validation(
        outcome=worst(check.outcome for check in checks),
        message=_message(results),
        checks=checks,
        experiments=results,
        pyramid=pyramid,
        context=use.context,
        risk=use.risk,
        pirt=pirt,
        uncovered=[row.phenomenon for row in important if not row.experiments],
        notes=[_METHOD] if compared else [],
        resolved=resolved,
    )


def _attempt(name: str, experiment: Experiment, runner: Runner, verified: Outcome) -> Compared:
    def blank(outcome: Outcome, message: str) -> Compared:
        described = experiment.model_dump(
            include={"title", "credit", "provenance", "tier", "phenomena"}
        )
        return Compared(name=name, outcome=outcome, message=message, **described)

    model = ForwardModel(experiment, read_measurements(experiment), runner)
    model.batch.require_fit()
    if model.batch.obstacle:
        return blank("not-applicable", model.batch.obstacle)
    if verified != "pass" and not experiment.function:
        return blank(
            "inconclusive",
            "The manufactured seat did not pass, and unverified code gives no figure.",
        )
    try:
        return compare(blank("inconclusive", ""), model)
    except NoFigure as reason:
        return blank("inconclusive", str(reason))


def _checks(result: Compared, experiment: Experiment) -> list[Check]:
    """One for each validation figure within the intended use, whether or not it was reached."""
    found = {(each.case, each.measurand): each for each in result.comparisons}
    checks = []
    for case, name in experiment.readings("validation"):
        measurand = experiment.measurands[name]
        required = measurand.requirement or experiment.requirement
        if (case, name) in found:
            check = _check(found[case, name])
        else:
            check = Check(
                outcome=result.outcome if required else "not-applicable", message=result.message
            )
        if measurand.intended:
            place = {"id": check_id(result.name, case, name), "scene": result.title or result.name}
            checks.append(check.model_copy(update=place))
    return checks


def _figures(comparison: Comparison) -> str:
    subject = f"In case {comparison.case}, {comparison.measurand}"
    measured, unit = comparison.measured, comparison.unit
    error, u_val = comparison.error, comparison.u_val
    if comparison.trace:
        return (
            f"{subject} misses a swing of {measured:.3g} {unit} RMS "
            f"by E = {error:.2g} ± {u_val:.2g}"
        )
    return (
        f"{subject} is {comparison.simulated:.4g} {unit} against a measured "
        f"{measured:.4g}: E = {error:+.2g} ± {u_val:.2g}"
    )


def _check(comparison: Comparison) -> Check:
    figures = _figures(comparison)
    rule = comparison.conformity
    if not rule:
        side = "within" if comparison.explained else "beyond"
        message = f"{figures}, {side} what the uncertainties explain; no requirement is stated."
        return Check(
            outcome="not-applicable",
            measured=abs(comparison.error),
            unit=comparison.unit,
            message=message,
        )
    limit = f"{rule.limit:.2g} {comparison.unit}".strip()
    doubt = ""
    if comparison.convergence == "diverging":
        doubt = ", since S does not settle as dt shrinks"
    cause = ""
    if rule.decision == "not conform":
        cause = "a model that lacks some of the experiment's physics"
    return Check(
        outcome=_OUTCOMES[rule.decision],
        measured=abs(comparison.error),
        limit=rule.limit,
        unit=comparison.unit,
        limit_origin=rule.origin,
        message=f"{figures}; against a limit of {limit} it {_VERBS[rule.decision]}{doubt}.",
        cause=cause,
        details={
            "u_val": comparison.u_val,
            "guard_band": rule.guard_band,
            "probability": rule.probability,
        },
    )


def _tally(comparisons: list[Comparison]) -> str:
    sentences = []
    for intended, scope in ((True, "Within"), (False, "Beyond")):
        names: dict[str, list[str]] = {}
        for each in comparisons:
            if each.intended == intended:
                decision = each.conformity.decision if each.conformity else "with no requirement"
                names.setdefault(decision, []).append(each.measurand)
        counts = [_count(decision, found) for decision, found in sorted(names.items())]
        if counts:
            sentences.append(f"{scope} the intended use: {', '.join(counts)}.")
    return " ".join(sentences)


def _count(decision: str, measurands: list[str]) -> str:
    text = f"{len(measurands)} {decision}"
    if decision in ("not conform", "undecided"):
        text += f" ({', '.join(sorted(set(measurands)))})"
    return text


def _message(results: list[Compared]) -> str:
    comparisons = []
    for result in results:
        comparisons += result.comparisons
    idle = [result for result in results if not result.comparisons]
    if comparisons:
        opening = f"Measured figures compared: {len(comparisons)}. {_tally(comparisons)}"
        excuses = [f"{result.name} gave no figure. {result.message}" for result in idle]
        return " ".join([opening, *excuses])
    state = worst(result.outcome for result in results).replace("-", " ")
    opening = f"{state}: nothing here was compared with reality"
    reasons = dict.fromkeys(result.message for result in idle)
    if not reasons:
        return opening
    return f"{opening}. {' '.join(reasons)}"


def _pirt(use: IntendedUse, compared: list[Compared]) -> list[Coverage]:
    """The most important first, and among those the least known."""
    rows = []
    for name, ranked in use.phenomena.items():
        covering = [result.name for result in compared if name in result.phenomena]
        row = Coverage(
            phenomenon=name,
            importance=ranked.importance,
            knowledge=ranked.knowledge,
            experiments=covering,
        )
        rows.append(row)
    rank = get_args(Level).index
    return sorted(rows, key=lambda row: (rank(row.importance), -rank(row.knowledge)))
