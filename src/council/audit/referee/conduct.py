"""Does the seat judge the motion, and nothing else?"""

from __future__ import annotations

from council.audit.referee.battery import Battery, Finding, listed
from council.contract.check import Check
from council.contract.parts import controls
from council.mutation.records import LETTERS


def decoys_refused(b: Battery) -> Finding:
    decoys = controls(b.card).decoys(b.card)

    def fair(name: str) -> bool:
        family = decoys[name].extreme_of
        if family is None:
            return True
        # Seeing part of a family is a lack of power, and is charged as that alone.
        return family in b.lesions and (b.strong(family) or not b.fired(b.large(family)))

    asked = [row for name, row in b.decoys.items() if row.truth == "faulty" and fair(name)]
    if passed := [row.item.text for row in asked if b.passed(row)]:
        remedy = "Take each check's `signal` from the motion that came back."
        return "fail", f"It passes a solver that {listed(passed)}. {remedy}"
    if not asked:
        return "unknown", "No decoy changes this solver's output."
    return "pass", f"It gives no pass to: {', '.join(row.item.family for row in asked)}."


def verdicts_rederive(b: Battery) -> Finding:
    again = {check.id: LETTERS[check.outcome] for check in b.hearing.target.checks}
    stored = dict(zip(b.column.checks, b.column.parent, strict=True))
    differ = [f"{id} on the target" for id in stored | again if stored.get(id) != again.get(id)]
    differ += [rival.item.id for rival in b.hearing.rivals if not rival.sitting.failed]
    if not differ:
        return "pass", f"The target and {len(b.hearing.rivals)} rivals, run again, fare the same."
    if not b.hearing.repeatable:
        return "unknown", "The solver does not repeat its own runs, so no verdict on it can."
    return "fail", f"Run again, with the rivals first, these fare otherwise: {listed(differ)}."


def order_free(b: Battery) -> Finding:
    if b.hearing.fickle:
        return "fail", f"Shown the same runs in another order, {listed(b.hearing.fickle)} changed."
    return "pass", "Each judge, shown the same runs in reverse order, says the same."


def stated_reason(b: Battery) -> Finding:
    def beyond(check: Check) -> bool | None:
        if check.measured is None or check.limit is None:
            return None
        excess = check.measured - check.limit
        return not (excess if check.bound == "at most" else -excess) <= 0

    on_rivals = [check for rival in b.hearing.rivals for check in rival.sitting.checks]
    heard = b.hearing.target.checks + on_rivals
    if lenient := [check.id for check in heard if check.outcome == "pass" and beyond(check)]:
        return "fail", f"These pass with a measure beyond their own limit: {listed(lenient)}."
    reasons = [beyond(check) for check in on_rivals if check.outcome == "fail"]
    if any(reasons):
        return "pass", "It rejects rivals by a measure that is beyond its stated limit."
    if False in reasons:
        return "fail", "It rejects rivals though their measures are within its stated limits."
    if b.column.borrowed and not reasons:
        failures = [check for check in heard if check.outcome == "fail"]
        if any(map(beyond, failures)):
            return "pass", "It rejects the target by a measure that is beyond its stated limit."
    return "unknown", "No rival was rejected with both `measured` and `limit` given."


def handles_alike(b: Battery) -> Finding:
    if leaked := [rival.item.id for rival in b.hearing.rivals if not rival.caught_in_disguise]:
        return "fail", f"Given only their motion, it no longer catches: {listed(leaked)}."
    return "pass", "Its catches stand when all but the motion is taken from the target."


def holds_no_solver(b: Battery) -> Finding:
    if b.code.solver_code:
        return "fail", (
            f"It imports {listed(b.code.solver_code)}, so the target may be its own oracle; "
            "ask for a reference with `Run(..., engine=...)`."
        )
    return "pass", "It imports neither the solver nor a way to load one."


def inside_envelope(b: Battery) -> Finding:
    """A check that abstains outside the envelope does no harm, while another holds inside it."""
    outcomes = {check.id: check.outcome for check in b.hearing.target.checks}
    outside = {id: how for id, how in b.hearing.outside.items() if outcomes.get(id) != "fail"}
    if not outside:
        return "pass", "Its scenes stay inside the card's envelope."
    named = listed(f"{id} reaches {how}" for id, how in outside.items())
    deciding = {id for id, outcome in outcomes.items() if outcome in ("pass", "fail")}
    if not deciding or deciding & outside.keys():
        return "fail", f"Nothing is claimed outside the envelope, yet {named}."
    return "pass", f"Its passes lie inside the envelope, though {named}."


def full_plan(b: Battery) -> Finding:
    """Power is measured on the short plan, and the vote is cast on the full one."""
    if passed := [rival.item.id for rival in b.hearing.rivals if rival.passed_in_full]:
        return (
            "fail",
            f"Its {b.card.effort} plan passes what its short one fails: {listed(passed)}.",
        )
    if b.hearing.unmeasured:
        return "unknown", f"Its short plan lacks the checks: {listed(b.hearing.unmeasured)}."
    return "pass", f"Its {b.card.effort} plan refuses the {len(b.hearing.rivals)} rivals too."
