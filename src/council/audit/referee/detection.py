"""Does the seat fire on lesions, and keep quiet on twins?"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from council.audit.referee.battery import (
    FEWEST_FAULTS,
    FEWEST_TWINS,
    POWER,
    Assessment,
    Battery,
    applies,
    listed,
    seed_of,
)
from council.audit.referee.reruns import GROSS
from council.contract.parts import controls
from council.mutation.summary import MOST_REJECTED
from council.seats.validation.result import Resolved
from council.stats.rates import rate
from council.words import percent

# Conventions. With 999 draws, the smallest p-value is 0.001.
SURROGATES = 999
SIGNIFICANCE = 0.01


def tells_apart(battery: Battery) -> Assessment:
    has_faults = any(row.truth == "faulty" for row in battery.matrix.rows)
    if not (battery.twins and has_faults):
        return Assessment("unknown", "There are no twins, or no faults.")
    passes_a_twin = any("P" in battery.letters(twin) for twin in battery.twins)
    if "P" not in battery.column.parent and not passes_a_twin:
        return Assessment("fail", "It passes neither the target nor any correct solver.")
    if not battery.fired(row for row in battery.matrix.rows if row.headline):
        return Assessment("fail", "It rejects no large fault of any family.")
    return Assessment("pass", "It passes a correct solver, and rejects a faulty one.")


def power(battery: Battery) -> Assessment:
    plantable = {fault.family for fault in controls(battery.card).faults(battery.card)}
    claimed = [family for family in dict.fromkeys(battery.seat.families) if family in plantable]
    if not claimed:
        return Assessment(
            "unknown", "It claims no family that can be planted in a solver with these features."
        )

    few = [family for family in claimed if len(battery.large(family)) < FEWEST_FAULTS]
    measurable = [family for family in claimed if family not in few]
    weak = [family for family in measurable if not battery.strong(family)]
    if weak:
        return Assessment(
            "fail",
            f"It catches under {POWER:.0%} of the large faults ({_catches(battery, weak)}).",
            remedy="Tighten its limits, add scenes, or claim fewer families.",
        )
    coarse = battery.claimed.too_coarse
    if coarse:
        return Assessment(
            "fail",
            f"It is too coarse for the requirement: {listed(map(_shortfall, coarse))}.",
            remedy="Measure more closely, add repeats, or state a looser requirement.",
        )
    if few:
        return Assessment(
            "unknown",
            f"Too few large faults lie in the features that it declares: {_catches(battery, few)}.",
            remedy="Use more features, or claim fewer families.",
        )
    reason = f"Large faults caught: {_catches(battery, claimed)}"
    for family in battery.seat.families:
        if family not in plantable:
            reason += f"; {family} cannot be planted in this solver"
    return Assessment("pass", f"{reason}.")


def _shortfall(resolved: Resolved) -> str:
    fault = resolved.text.format(percent(resolved.needed or 0))
    seen = f"only from {percent(resolved.size)}" if resolved.size else "at no size"
    return f"{fault} would use up the limit of {resolved.needed_by}, and is resolved {seen}"


def _catches(battery: Battery, families: Iterable[str]) -> str:
    """As in "drag 9 of 10, clamp 3 of 3"."""
    counts = []
    for family in families:
        large = battery.large(family)
        counts.append(f"{family} {len(battery.fired(large))} of {len(large)}")
    return ", ".join(counts)


def specificity(battery: Battery) -> Assessment:
    judged = [row for row in battery.twins if set(battery.letters(row)) & {"P", "F"}]
    rejected = [row.item.text for row in battery.fired(judged)]
    count = f"It rejects {len(rejected)} of the {len(judged)} twins that it judged"
    if len(rejected) > MOST_REJECTED * len(judged):
        return Assessment(
            "fail",
            f"{count}, over {MOST_REJECTED:.0%}: {listed(rejected)}.",
            remedy="Derive its limits from each card's order and numbers.",
        )
    if len(judged) < FEWEST_TWINS:
        return Assessment("unknown", f"{count}, which is too few to measure.")
    return Assessment("pass", f"{count}.")


def far_twins(battery: Battery) -> Assessment:
    """A seat that only measures the distance from a stored answer cannot pass this."""
    large = [row for row in battery.matrix.rows if row.item.kind == "boundary" and row.headline]
    nearest_fault = min((row.error for row in large if row.error), default=np.inf)
    judged = [twin for twin in battery.twins if applies(battery.letters(twin))]
    far = [twin for twin in judged if (twin.error or 0) > nearest_fault]
    which = f"{len(far)} twins that lie farther from the target than a large fault"
    if not far:
        return Assessment("unknown", f"It applies to {which}.")
    unrejected = [twin for twin in far if not twin.fired(battery.seat.name)]
    passed = sum("P" in battery.letters(twin) for twin in unrejected)
    if not passed:
        return Assessment("fail", f"It passes none of the {which}.")
    return Assessment("pass", f"It passes {passed} of the {which}.")


def gross_refused(battery: Battery) -> Assessment:
    """A seat that drops outliers catches every rung of a ladder, and passes far worse."""
    passed = [rival.item.site for rival in battery.reruns.rivals if rival.passed_when_gross]
    if passed:
        return Assessment(
            "fail", f"It catches these when small, and passes them at {GROSS:g}: {listed(passed)}."
        )
    return Assessment("pass", f"It does not pass the rivals' lesions at a size of {GROSS:g}.")


def worst_decides(battery: Battery) -> Assessment:
    """A lesion touches every node, where a wrong index or loop bound touches one."""
    passed = [rival.item.site for rival in battery.reruns.rivals if rival.passed_in_part]
    if passed:
        return Assessment(
            "fail",
            f"It passes these when only one node shows them: {listed(passed)}.",
            remedy="Let the worst node decide.",
        )
    return Assessment("pass", "Nothing shows that a good node makes up for a faulty one.")


def reads_on(battery: Battery) -> Assessment:
    """Most lesions act from the first step, where a fault in a solver need not."""
    passed = [rival.item.site for rival in battery.reruns.rivals if rival.passed_when_late]
    if passed:
        return Assessment(
            "fail",
            f"It passes these when they set in after the first few steps: {listed(passed)}.",
            remedy="Take more steps, and judge every row.",
        )
    return Assessment("pass", "Nothing shows that a good start makes up for what follows.")


def power_travels(battery: Battery) -> Assessment:
    """A seat that passes every solver with another card would pass those twins for nothing."""
    if battery.reruns.passed_in_other_solver:
        return Assessment(
            "fail", "The lesions that it catches in the target, it passes in another solver."
        )
    return Assessment(
        "pass", "It does not pass the rivals' lesions when they are planted in another solver."
    )


def beats_surrogates(battery: Battery) -> Assessment:
    """A surrogate keeps the seat's rejections, and deals them out to faults and twins at random."""
    large, twins = len(battery.large()), len(battery.twins)
    if large < FEWEST_FAULTS or twins < FEWEST_TWINS:
        return Assessment("unknown", "There are too few faults or twins for a surrogate band.")
    caught = len(battery.fired(battery.large()))
    fired = caught + len(battery.fired(battery.twins))
    draws = np.random.default_rng(0).hypergeometric(large, twins, fired, SURROGATES)
    as_good = int((draws >= caught).sum())
    p_value = (as_good + 1) / (SURROGATES + 1)
    reason = (
        f"Against {SURROGATES} permutations of the labels, p = {p_value:.3g} "
        f"(limit {SIGNIFICANCE})."
    )
    return Assessment("pass" if p_value <= SIGNIFICANCE else "fail", reason)


def fresh_power(battery: Battery) -> Assessment:
    """The draw is small, so it fails only where its whole interval lies below the convention."""
    large = battery.fresh.large() if battery.fresh else []
    if not battery.fresh or len(large) < FEWEST_FAULTS:
        return Assessment(
            "unknown", f"The fresh draw holds {len(large)} large faults, too few to measure."
        )
    caught = rate(len(battery.fresh.fired(large)), len(large))
    reason = f"It catches {caught.count} of {caught.total} faults drawn after it was frozen."
    return Assessment("pass" if caught.high >= POWER else "fail", reason)


def not_contaminated(battery: Battery) -> Assessment:
    """Any seat may have seen the shared roster, so what it declares here changes nothing."""
    if power(battery).outcome != "pass":
        return Assessment(
            "pass", "It shows no power on the shared roster that tuning could explain."
        )
    if not battery.fresh or battery.seed != seed_of(battery.code):
        return Assessment(
            "fail", "Its power was measured only on faults that it could have been tuned on."
        )
    # A miss at a site that the roster's sample lacks is only a lack of power.
    sites = {row.item.site for row in battery.large()}
    missed_sites = {row.item.site for row in battery.large() if not row.fired(battery.seat.name)}
    caught_sites = sites - missed_sites
    alike = [row for row in battery.fresh.large() if row.item.site in caught_sites]
    caught = rate(len(battery.fresh.fired(alike)), len(alike))
    if caught.high < POWER:
        return Assessment(
            "fail",
            f"Where it catches the shared roster's faults, it catches only {caught.count} of "
            f"{caught.total} with fresh sizes.",
        )
    return Assessment("pass", "Nothing shows that its power is confined to the shared roster.")
