"""Compare a verified solver with each experiment, and say what no experiment covers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import get_args

import numpy as np

from council.contract.check import Check, Outcome, worst
from council.contract.particles.card import ParticleCard
from council.errors import InputError
from council.seats.runner import NoFigure, Runner, Simulate
from council.seats.validation.budget import GCI_DIVISOR
from council.seats.validation.compare import compare
from council.seats.validation.experiment import Experiment, IntendedUse, Level, Tier
from council.seats.validation.measurements import read_measurements
from council.seats.validation.result import Compared, Comparison, Coverage, Validation, check_id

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
    card: ParticleCard,
    simulate: Simulate,
    verified: Outcome,
) -> Validation:
    """`verified` is the manufactured seat's outcome. Without a pass there, no figure is given."""
    results, checks = [], []
    for name, experiment in experiments.items():
        try:
            with np.errstate(all="ignore"):
                result = _attempt(name, experiment, Runner(card, simulate), verified)
        except InputError as error:
            raise InputError(f"experiment {name}: {error}") from None
        own = _checks(result, experiment)
        if result.comparisons:
            summary = {
                "outcome": worst(c.outcome for c in own),
                "message": _tally(result.comparisons),
            }
            result = result.model_copy(update=summary)
        results.append(result)
        checks += own
    compared = [result for result in results if result.comparisons]
    pirt = _pirt(use, compared)
    return Validation(
        outcome=worst(check.outcome for check in checks),
        message=_message(results),
        checks=checks,
        experiments=results,
        pyramid={tier: [r.name for r in compared if r.tier == tier] for tier in get_args(Tier)},
        context=use.context,
        risk=use.risk,
        pirt=pirt,
        uncovered=[
            row.phenomenon for row in pirt if row.importance != "low" and not row.experiments
        ],
        notes=[_METHOD] if compared else [],
    )


def _attempt(name: str, experiment: Experiment, runner: Runner, verified: Outcome) -> Compared:
    def blank(outcome: Outcome, message: str) -> Compared:
        described = experiment.model_dump(
            include={"title", "credit", "provenance", "tier", "phenomena"}
        )
        return Compared(name=name, outcome=outcome, message=message, **described)

    readings = read_measurements(experiment)
    if lacking := sorted(experiment.scene.features - set(runner.card.features)):
        return blank("not-applicable", f"It needs {', '.join(lacking)}, which the card lacks.")
    if runner.card.planar and experiment.scene.leaves_plane:
        return blank("not-applicable", "It moves along z, and the solver is planar.")
    if verified != "pass":
        return blank(
            "inconclusive",
            "The manufactured seat did not pass, and unverified code gives no figure.",
        )
    try:
        return compare(blank("inconclusive", ""), experiment, readings, runner)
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


def _check(c: Comparison) -> Check:
    figures = (
        f"In case {c.case}, {c.measurand} is {c.simulated:.4g} {c.unit} against a measured "
        f"{c.measured:.4g}: E = {c.error:+.2g} ± {c.u_val:.2g}"
    )
    if c.trace:
        figures = (
            f"In case {c.case}, {c.measurand} misses a swing of {c.measured:.3g} {c.unit} RMS "
            f"by E = {c.error:.2g} ± {c.u_val:.2g}"
        )
    if not (rule := c.conformity):
        side = "within" if c.explained else "beyond"
        message = f"{figures}, {side} what the uncertainties explain; no requirement is stated."
        return Check(outcome="not-applicable", measured=abs(c.error), unit=c.unit, message=message)
    limit = f"{rule.limit:.2g} {c.unit}".strip()
    doubt = ", since S does not settle as dt shrinks" if c.convergence == "diverging" else ""
    return Check(
        outcome=_OUTCOMES[rule.decision],
        measured=abs(c.error),
        limit=rule.limit,
        unit=c.unit,
        limit_origin=rule.origin,
        message=f"{figures}; against a limit of {limit} the decision is {rule.decision}{doubt}.",
        cause="a model that lacks some of the experiment's physics"
        * (rule.decision == "not conform"),
        details={"u_val": c.u_val, "guard_band": rule.guard_band, "probability": rule.probability},
    )


def _tally(comparisons: list[Comparison]) -> str:
    sentences = []
    for intended, scope in ((True, "Within"), (False, "Beyond")):
        names: dict[str, list[str]] = {}
        for each in comparisons:
            if each.intended == intended:
                decision = each.conformity.decision if each.conformity else "with no requirement"
                names.setdefault(decision, []).append(each.measurand)
        counts = [
            f"{len(found)} {decision}"
            + f" ({', '.join(sorted(set(found)))})" * (decision in ("not conform", "undecided"))
            for decision, found in sorted(names.items())
        ]
        if counts:
            sentences.append(f"{scope} the intended use: {', '.join(counts)}.")
    return " ".join(sentences)


def _message(results: list[Compared]) -> str:
    comparisons = [each for result in results for each in result.comparisons]
    reasons = dict.fromkeys(result.message for result in results if not result.comparisons)
    if comparisons:
        idle = [f"{r.name} gave no figure. {r.message}" for r in results if not r.comparisons]
        opening = f"Measured figures compared: {len(comparisons)}. {_tally(comparisons)}"
        return " ".join([opening, *idle])
    state = worst(result.outcome for result in results).replace("-", " ")
    return " ".join(
        [f"{state}: nothing here was compared with reality{'.' * bool(reasons)}", *reasons]
    )


def _pirt(use: IntendedUse, compared: list[Compared]) -> list[Coverage]:
    """The most important first, and among those the least known."""
    rows = [
        Coverage(
            phenomenon=name,
            importance=ranked.importance,
            knowledge=ranked.knowledge,
            experiments=[result.name for result in compared if name in result.phenomena],
        )
        for name, ranked in use.phenomena.items()
    ]
    rank = get_args(Level).index
    return sorted(rows, key=lambda row: (rank(row.importance), -rank(row.knowledge)))
