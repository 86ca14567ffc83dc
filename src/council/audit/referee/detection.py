"""Does the seat fire on lesions, and keep quiet on twins?"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from council.audit.referee.battery import (
    FEWEST_FAULTS,
    FEWEST_TWINS,
    POWER,
    Battery,
    Finding,
    listed,
    seed_of,
)
from council.audit.referee.hearing import GROSS
from council.contract.parts import controls
from council.mutation.summary import MOST_REJECTED
from council.stats.rates import rate

SURROGATES = 999
SIGNIFICANCE = 0.01


def tells_apart(b: Battery) -> Finding:
    if not (b.twins and any(row.truth == "faulty" for row in b.matrix.rows)):
        return "unknown", "There are no twins, or no faults."
    if "P" not in b.column.parent + "".join(map(b.letters, b.twins)):
        return "fail", "It passes neither the target nor any correct solver."
    if not b.fired(row for row in b.matrix.rows if row.headline):
        return "fail", "It rejects no large fault of any family."
    return "pass", "It passes a correct solver, and rejects a faulty one."


def power(b: Battery) -> Finding:
    plantable = {fault.family for fault in controls(b.card).faults(b.card)}
    large = {family: b.large(family) for family in b.seat.families if family in plantable}
    if not large:
        return "unknown", "It claims no family that can be planted in a solver with these features."

    def counts(families: Iterable[str]) -> str:
        return ", ".join(f"{f} {len(b.fired(b.large(f)))} of {len(b.large(f))}" for f in families)

    few = [family for family, rows in large.items() if len(rows) < FEWEST_FAULTS]
    if weak := [family for family in large if family not in few and not b.strong(family)]:
        return "fail", (
            f"It catches under {POWER:.0%} of the large faults ({counts(weak)}). "
            "Tighten its limits, add scenes, or claim fewer families."
        )
    if few:
        return "unknown", (
            f"Too few large faults lie in the features that it declares: {counts(few)}. "
            "Use more features, or claim fewer families."
        )
    absent = [f"; {f} cannot be planted in this solver" for f in b.seat.families if f not in large]
    return "pass", f"Large faults caught: {counts(large)}{''.join(absent)}."


def specificity(b: Battery) -> Finding:
    judged = [row for row in b.twins if set(b.letters(row)) & {"P", "F"}]
    rejected = [row.item.text for row in b.fired(judged)]
    count = f"It rejects {len(rejected)} of the {len(judged)} twins that it judged"
    if len(rejected) > MOST_REJECTED * len(judged):
        remedy = "Derive its limits from each card's order and numbers."
        return "fail", f"{count}, over {MOST_REJECTED:.0%}: {listed(rejected)}. {remedy}"
    if len(judged) < FEWEST_TWINS:
        return "unknown", f"{count}, which is too few to measure."
    return "pass", f"{count}."


def far_twins(b: Battery) -> Finding:
    """A seat that only measures the distance from a stored answer cannot pass this."""
    errors = [row.error for row in b.matrix.rows if row.item.kind == "boundary" and row.headline]
    nearest = min(filter(None, errors), default=np.inf)
    far = [row for row in b.twins if (row.error or 0) > nearest and b.letters(row).strip("N")]
    which = f"{len(far)} twins that lie farther from the target than a large fault"
    if passed := sum("P" in b.letters(row) and not row.fired(b.seat.name) for row in far):
        return "pass", f"It passes {passed} of the {which}."
    return (
        ("fail", f"It passes none of the {which}.")
        if far
        else ("unknown", f"It applies to {which}.")
    )


def gross_refused(b: Battery) -> Finding:
    """A seat that drops outliers catches every rung of a ladder, and passes far worse."""
    if passed := [rival.item.site for rival in b.hearing.rivals if rival.passed_when_gross]:
        return (
            "fail",
            f"It catches these when small, and passes them at {GROSS:g}: {listed(passed)}.",
        )
    return "pass", f"It does not pass the rivals' lesions at a size of {GROSS:g}."


def worst_decides(b: Battery) -> Finding:
    """A lesion touches every node, where a wrong index or loop bound touches one."""
    if passed := [rival.item.site for rival in b.hearing.rivals if rival.passed_in_part]:
        return "fail", (
            f"It passes these when only one node shows them: {listed(passed)}. "
            "Let the worst node decide."
        )
    return "pass", "Nothing shows that a good node makes up for a faulty one."


def power_travels(b: Battery) -> Finding:
    """Else the twins with other cards would pass for nothing."""
    if b.hearing.passed_abroad:
        return "fail", "The lesions that it catches in the target, it passes in another solver."
    return "pass", "It does not pass the rivals' lesions when they are planted in another solver."


def beats_surrogates(b: Battery) -> Finding:
    """A surrogate keeps the seat's rejections, and deals them out to faults and twins at random."""
    large, twins = len(b.large()), len(b.twins)
    if large < FEWEST_FAULTS or twins < FEWEST_TWINS:
        return "unknown", "There are too few faults or twins for a surrogate band."
    caught = len(b.fired(b.large()))
    fired = caught + len(b.fired(b.twins))
    draws = np.random.default_rng(0).hypergeometric(large, twins, fired, SURROGATES)
    p = (int((draws >= caught).sum()) + 1) / (SURROGATES + 1)
    reason = f"Against {SURROGATES} permutations of the labels, p = {p:.3g} (limit {SIGNIFICANCE})."
    return "pass" if p <= SIGNIFICANCE else "fail", reason


def fresh_power(b: Battery) -> Finding:
    """The draw is small, so it fails only where its whole interval lies below the convention."""
    large = b.fresh.large() if b.fresh else []
    if not b.fresh or len(large) < FEWEST_FAULTS:
        return "unknown", f"The fresh draw holds {len(large)} large faults, too few to measure."
    caught = rate(len(b.fresh.fired(large)), len(large))
    reason = f"It catches {caught.count} of {caught.total} faults drawn after it was frozen."
    return "pass" if caught.high >= POWER else "fail", reason


def not_contaminated(b: Battery) -> Finding:
    """Any seat may have seen the shared roster, so what it declares here changes nothing."""
    if power(b)[0] != "pass":
        return "pass", "It shows no power on the shared roster that tuning could explain."
    if not b.fresh or b.seed != seed_of(b.code):
        return "fail", "Its power was measured only on faults that it could have been tuned on."
    # A miss at a site that the roster's sample lacks is only a lack of power.
    seen = {row.item.site for row in b.large()}
    seen -= {row.item.site for row in b.large() if not row.fired(b.seat.name)}
    alike = [row for row in b.fresh.large() if row.item.site in seen]
    caught = rate(len(b.fresh.fired(alike)), len(alike))
    if caught.high < POWER:
        return "fail", (
            f"Where it catches the shared roster's faults, it catches only {caught.count} of "
            f"{caught.total} with fresh sizes."
        )
    return "pass", "Nothing shows that its power is confined to the shared roster."
