"""The diagnosis as lines of plain text, for the terminal and for a failed test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from council.contract.check import Check
from council.report import account
from council.report.statements import some
from council.report.verdict import Verdict

SHOWN_DOUBTS = 3  # a convention; the report has them all


class TextLine(NamedTuple):
    """Code is never wrapped."""

    text: str
    kind: Literal["heading", "prose", "code", "gone", "come"] = "prose"


def what_is_wrong(verdict: Verdict) -> Iterator[TextLine]:
    fault = account.fault(verdict)
    if fault:
        yield TextLine("What is wrong", "heading")
        yield from _fault(verdict, fault)
    if verdict.outcome == "inconclusive" and verdict.doubts():
        yield TextLine("What could not be decided", "heading")
        for id, check in verdict.doubts()[:SHOWN_DOUBTS]:
            yield from _check(id, check)
    accepted = [(id, check) for id, check in verdict.findings() if verdict.accepts(id)]
    if accepted:
        yield TextLine("Accepted findings", "heading")
        for id, check in accepted:
            yield from _check(id, account.at_its_worst(check))


def _check(id: str, check: Check) -> Iterator[TextLine]:
    yield TextLine(check.message)
    yield TextLine(f"({id}, on {check.scene})" if check.scene else f"({id})")


def _fault(verdict: Verdict, fault: account.Failure) -> Iterator[TextLine]:
    yield from _check(fault.id, fault.check)
    if fault.aside:
        yield TextLine(fault.aside)
    yield from (TextLine(text, "code") for text in fault.traceback.splitlines())
    if fault.looks_for:
        yield TextLine(f"That check looks for: {fault.looks_for}.")
    if fault.case:
        yield TextLine(f"The smallest case found: {fault.case.scene}", "heading")
        yield TextLine(f"{fault.case.message} {account.vanishing(fault.case)}".strip())
    if fault.suspects or fault.search:
        yield TextLine("Where", "heading")
    for suspect in fault.suspects:
        yield TextLine(f"{suspect.file}:{suspect.line}. {account.evidence(verdict, suspect)}")
        if not suspect.edit:
            yield TextLine(suspect.code, "code")
        for sign, text in account.edit_lines(suspect):
            yield TextLine(f"{sign} {text}", "gone" if sign == "-" else "come")
    if fault.search:
        yield TextLine(fault.search)
    if fault.others or fault.probes:
        yield TextLine("Other findings", "heading")
    if fault.others:
        yield TextLine(f"{some(fault.others)}. {fault.kinship}")
    if fault.probes:
        yield TextLine(f"Not counted among the checks: {some(fault.probes)}.")
