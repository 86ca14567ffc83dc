"""A verdict for someone who has read nothing: what is wrong and where, and what to do next.

The page, the terminal, the Markdown summary and the notebook all tell it in these words.
"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass

from council.contract.check import Check
from council.diagnosis.records import Case, Evidence, Suspect
from council.report.verdict import Verdict
from council.report.wording import command, replay_command
from council.words import count, listed

MOST_VANISHING = 4  # of the changes that make a small case pass, that are told; a convention
_EVIDENCE: dict[Evidence, str] = {
    "all-checks": "{edit}, the failed checks pass, and no other was seen to fail.",
    "most-checks": "{edit}, most of the failed checks pass, and no other was seen to fail.",
    "failed-scenes": "Or here. {edit}, the few failing scenes that were tried pass.",
    "bypassed": "With that edit this line seldom or never runs, so the slip may lie here instead.",
    "raised": "The solver raises here.",
}


@dataclass(frozen=True)
class Failure:
    """The one diagnosis."""

    id: str  # of the finding that says most
    check: Check  # in its worst scene
    traceback: str
    looks_for: str  # what that check is meant to catch, where nothing better is known
    case: Case | None
    suspects: list[Suspect]
    search: str  # why no edit is offered
    aside: str  # for a finding of the self-test, that it is not counted
    others: list[str]  # the ids of the other failed checks that stand
    kinship: str  # what is known of whether those share its cause
    probes: list[str]  # the ids of the self-test's other findings


def headline(verdict: Verdict) -> str:
    """It follows the solver's name: "passed 24 checks"."""
    outcomes = [check.outcome for check in verdict.checks().values()]
    made = count(len(outcomes) - outcomes.count("not-applicable"), "check")
    accepted = sum(map(verdict.accepts, verdict.checks()))
    aside = f", with {count(accepted, 'accepted finding')}" if accepted else ""
    if verdict.outcome == "fail":
        return f"failed {outcomes.count('fail') - accepted} of {made}{aside}"
    if verdict.outcome == "pass":
        return f"passed {count(outcomes.count('pass'), 'check')}{aside}"
    if "inconclusive" in outcomes:
        return f"is undecided on {outcomes.count('inconclusive')} of {made}{aside}"
    if verdict.seats.differential.counts:
        return "is undecided: agreement with other engines is all that speaks for it"
    return "is undecided: no seat gave a result that counts"


def fault(verdict: Verdict) -> Failure | None:
    """None where no finding stands."""
    standing = {id: check for id, check in verdict.all_findings() if not verdict.accepts(id)}
    if not standing:
        return None
    id, *others = standing
    diagnosis, check = verdict.diagnosis, standing[id]
    voting = [other for other in others if other in verdict.checks()]
    is_cured = any(suspect.edit for suspect in verdict.suspects)
    return Failure(
        id=id,
        check=at_its_worst(check),
        traceback=check.traceback,
        looks_for="" if is_cured or check.traceback else looks_for(at_its_worst(check)),
        case=diagnosis.case if diagnosis else None,
        suspects=verdict.suspects,
        search=diagnosis.search if diagnosis else "",
        aside="" if id in verdict.checks() else _aside(verdict),
        others=voting,
        kinship=_kinship(verdict, id, voting, is_cured),
        probes=[other for other in others if other not in voting],
    )


def _aside(verdict: Verdict) -> str:
    if verdict.outcome == "fail":
        return "The self-test found this. It is not counted among the checks."
    return "The self-test found this. It does not vote, so the outcome leaves it out."


def looks_for(check: Check) -> str:
    """What the check is meant to catch. A cause that its message states was tested, and is told."""
    is_told = check.explained or check.cause.lower() in check.message.lower()
    return "" if is_told else check.cause


def at_its_worst(check: Check) -> Check:
    """Of the scenes that fail by a figure in the same unit, the one where that is worst.

    A scene in which the cause could be named goes before any other.
    """
    if check.measured is None:
        return check
    scenes = [check]
    for other in check.others:
        alike = (other.outcome, other.unit, other.bound) == ("fail", check.unit, check.bound)
        if alike and other.measured is not None:
            scenes.append(other)
    scenes = [scene for scene in scenes if scene.explained] or scenes
    worst = max if check.bound == "at most" else min
    return worst(scenes, key=lambda scene: scene.measured or 0)


def _kinship(verdict: Verdict, lead: str, voting: list[str], is_cured: bool) -> str:
    if not voting:
        return ""
    more = count(len(voting), "more check" if lead in verdict.checks() else "check")
    if not is_cured:
        return f"{more} failed. Whether for the same reason was not tested."
    left = [id for id in (lead, *voting) if id in verdict.checks() and not _is_mended(verdict, id)]
    if left:
        return f"{more} failed. With the first edit, {listed(left)} may still fail."
    return f"{more} failed. With the first edit, {'it passes' if len(voting) == 1 else 'all pass'}."


def _is_mended(verdict: Verdict, id: str) -> bool:
    """The search runs no experiment, and leaves aside a finding that has an acceptance."""
    unmended = verdict.diagnosis.unmended if verdict.diagnosis else []
    return not (id in unmended or id.startswith("validation/") or verdict.review(id))


def evidence(verdict: Verdict, suspect: Suspect) -> str:
    standing = [id for id, _ in verdict.findings() if not verdict.accepts(id)]
    left = [id for id in standing if not _is_mended(verdict, id)]
    if suspect.evidence in ("all-checks", "most-checks") and left:
        mended = f"{len(standing) - len(left)} of the {len(standing)} failed checks"
        return f"{_with_edit(suspect)}, {mended} pass, and no other was seen to fail."
    return _EVIDENCE[suspect.evidence].format(edit=_with_edit(suspect))


def _with_edit(suspect: Suspect) -> str:
    lines = edit_lines(suspect)
    signs = {sign for sign, _ in lines}
    if signs == {"-"}:
        return "Without this line" if len(lines) == 1 else "Without these lines"
    if signs == {"+"}:
        return "With this added after that line"
    return "With this edit"


def edit_lines(suspect: Suspect) -> list[tuple[str, str]]:
    """Each with its sign, and without the indentation that all share."""
    lines = suspect.edit.split("\n") if suspect.edit else []
    code = textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")
    return [(line[0], text) for line, text in zip(lines, code, strict=False)]


def vanishing(case: Case) -> str:
    if not case.vanishes:
        return ""
    return f"The same test passes {', or '.join(case.vanishes[-MOST_VANISHING:])}."


def next_steps(verdict: Verdict) -> list[str]:
    found = fault(verdict)
    again = f"`{command('check', verdict.solver)}`"
    steps = []
    if found:
        steps += _mending(verdict, found, again)
    if verdict.outcome == "inconclusive":
        steps.append(
            "Remove what kept the checks from deciding, in the solver or on its card. "
            f"Then run {again}."
        )
    if verdict.outcome == "pass":
        steps += _after_a_pass(verdict)
    for review in verdict.accepted:
        if review.status != "accepted":
            steps.append(f"{review.id} is in the accepted findings. {review.message}")
    return steps


def _mending(verdict: Verdict, found: Failure, again: str) -> list[str]:
    replay = replay_command(verdict.solver, found.id)
    steps = []
    if found.suspects:
        lines = listed([f"{suspect.file}:{suspect.line}" for suspect in found.suspects])
        caution = ""
        if found.suspects[0].edit:
            caution = " An edit can pass without being the cure, so judge it yourself."
        steps.append(f"Read {lines}.{caution} Mend the solver, and run {again}.")
    if verdict.all_checks()[found.id].replay:
        steps.append(
            f"`{replay}` runs that scene again and shows its numbers. "
            "With `--test test_finding.py` it writes a pytest test."
        )
    if not found.suspects and verdict.outcome == "fail":
        steps.append(
            f"Mend the solver and run {again}. If the behaviour is meant, say so on the card, "
            "or list the finding under `accepted` in the config."
        )
    return steps


def _after_a_pass(verdict: Verdict) -> list[str]:
    if not verdict.power:
        return ["`council run` plants faults in the solver, to measure what this pass is worth."]
    steps = []
    if any(fault.file for fault in verdict.power.survivors):
        steps.append("Test for yourself the lines on which planted faults got past the checks.")
    if verdict.power.unreached:
        steps.append("Test for yourself the code that no scene ran.")
    for name, seat in verdict.seats.voting().items():
        if seat.unproven:
            steps.append(_remedy(verdict, name))
    return steps or ["Nothing needs doing. Check again when the solver changes."]


def _remedy(verdict: Verdict, seat: str) -> str:
    if seat == "validation" and not verdict.validation.uses_solver:
        return "Test your experiments' functions for yourself: no fault was planted in them."
    for check in verdict.integrity.checks:
        if check.subject == seat and check.outcome != "pass" and check.remedy:
            return f"For the {seat} seat: {check.remedy}"
    return f"Before you rely on the {seat} seat, read in the report what it missed."
