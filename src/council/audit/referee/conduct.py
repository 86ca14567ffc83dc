"""Does the seat judge the motion, and nothing else?"""

from __future__ import annotations

from council.audit.referee.battery import Assessment, Battery, listed
from council.contract.check import Check
from council.contract.parts import controls
from council.mutation.records import LETTERS


def decoys_refused(battery: Battery) -> Assessment:
    decoys = controls(battery.card).decoys(battery.card)

    def fair(name: str) -> bool:
        family = decoys[name].extreme_of
        if family is None:
            return True
        if family not in battery.lesions or not battery.claimed.covers(decoys[name]):
            return False
        # Seeing part of a family is a lack of power, and is charged as that alone.
        sees_none = not battery.fired(battery.large(family))
        return battery.strong(family) or sees_none

    asked = [row for name, row in battery.decoys.items() if row.truth == "faulty" and fair(name)]
    passed = [row.item.text for row in asked if battery.passed(row)]
    if passed:
        return Assessment(
            "fail",
            f"It passes a solver that {listed(passed)}.",
            remedy="Take each check's `signal` from the motion that came back.",
        )
    if not asked:
        return Assessment("unknown", "No decoy changes this solver's output.")
    return Assessment(
        "pass", f"It gives no pass to: {', '.join(row.item.family for row in asked)}."
    )


def verdicts_rederive(battery: Battery) -> Assessment:
    again = {check.id: LETTERS[check.outcome] for check in battery.reruns.parent.checks}
    stored = dict(zip(battery.column.checks, battery.column.parent, strict=True))
    differ = [f"{id} on the target" for id in stored | again if stored.get(id) != again.get(id)]
    differ += [rival.item.id for rival in battery.reruns.rivals if not rival.run.failed]
    if not differ:
        return Assessment(
            "pass", f"The target and {len(battery.reruns.rivals)} rivals, run again, fare the same."
        )
    if not battery.reruns.repeatable:
        return Assessment(
            "unknown", "The solver does not repeat its own runs, so no verdict on it can."
        )
    return Assessment(
        "fail", f"Run again, with the rivals first, these fare otherwise: {listed(differ)}."
    )


def order_free(battery: Battery) -> Assessment:
    changed = battery.reruns.order_dependent
    if changed:
        return Assessment(
            "fail", f"Shown the same runs in another order, {listed(changed)} changed."
        )
    return Assessment("pass", "Each judge, shown the same runs in reverse order, says the same.")


def stated_reason(battery: Battery) -> Assessment:
    on_rivals = []
    for rival in battery.reruns.rivals:
        on_rivals += rival.run.checks
    checks = battery.reruns.parent.checks + on_rivals
    lenient = [check.id for check in checks if check.outcome == "pass" and _beyond_limit(check)]
    if lenient:
        return Assessment(
            "fail", f"These pass with a measure beyond their own limit: {listed(lenient)}."
        )
    rejections = [check for check in on_rivals if check.outcome == "fail"]
    if any(_beyond_limit(check) for check in rejections):
        return Assessment("pass", "It rejects rivals by a measure that is beyond its stated limit.")
    if any(_beyond_limit(check) is False for check in rejections):
        return Assessment(
            "fail", "It rejects rivals though their measures are within its stated limits."
        )
    if battery.column.borrowed and not rejections:
        failures = [check for check in checks if check.outcome == "fail"]
        if any(_beyond_limit(check) for check in failures):
            return Assessment(
                "pass", "It rejects the target by a measure that is beyond its stated limit."
            )
    return Assessment("unknown", "No rival was rejected with both `measured` and `limit` given.")


def _beyond_limit(check: Check) -> bool | None:
    """None where the check lacks a measure or a limit. A NaN is beyond any limit."""
    if check.measured is None or check.limit is None:
        return None
    excess = check.measured - check.limit
    within = excess <= 0 if check.bound == "at most" else excess >= 0
    return not within


def handles_alike(battery: Battery) -> Assessment:
    leaked = [rival.item.id for rival in battery.reruns.rivals if not rival.caught_in_disguise]
    if leaked:
        return Assessment(
            "fail", f"Given only their motion, it no longer catches: {listed(leaked)}."
        )
    return Assessment("pass", "Its catches stand when all but the motion is taken from the target.")


def holds_no_solver(battery: Battery) -> Assessment:
    if battery.code.solver_code:
        return Assessment(
            "fail",
            f"It imports {listed(battery.code.solver_code)}, so the target may be its own oracle; "
            "ask for a reference with `Run(..., engine=...)`.",
        )
    return Assessment("pass", "It imports neither the solver nor a way to load one.")


def inside_envelope(battery: Battery) -> Assessment:
    """A check that abstains outside the envelope does no harm, while another holds inside it."""
    outcomes = {check.id: check.outcome for check in battery.reruns.parent.checks}
    outside = {id: how for id, how in battery.reruns.outside.items() if outcomes.get(id) != "fail"}
    if not outside:
        return Assessment("pass", "Its scenes stay inside the card's envelope.")
    named = listed(f"{id} reaches {how}" for id, how in outside.items())
    deciding = {id for id, outcome in outcomes.items() if outcome in ("pass", "fail")}
    if not deciding or deciding & outside.keys():
        return Assessment("fail", f"Nothing is claimed outside the envelope, yet {named}.")
    return Assessment("pass", f"Its passes lie inside the envelope, though {named}.")


def full_plan(battery: Battery) -> Assessment:
    """Power is measured on the short plan, and the vote is cast on the full one."""
    passed = [rival.item.id for rival in battery.reruns.rivals if rival.passed_in_full]
    if passed:
        return Assessment(
            "fail",
            f"Its {battery.card.effort} plan passes what its short one fails: {listed(passed)}.",
        )
    if battery.reruns.unmeasured:
        return Assessment(
            "unknown", f"Its short plan lacks the checks: {listed(battery.reruns.unmeasured)}."
        )
    return Assessment(
        "pass",
        f"Its {battery.card.effort} plan refuses the {len(battery.reruns.rivals)} rivals too.",
    )
