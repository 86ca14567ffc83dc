"""The short summary that closes a run."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import Console

from council.report import account, trust
from council.report.changes import changes
from council.report.plain import TextLine, what_is_wrong
from council.report.verdict import Verdict
from council.seats.validation.result import Validation
from council.words import amount, count, printable

_SHOWN_CHANGES = 12  # as many as fit on a screen, by convention. The report has the rest
_SHOWN_FIGURES = 6  # likewise
_OUTCOMES = {"pass": "bold green", "fail": "bold red"}
_CODE = {"code": "", "gone": "red", "come": "green"}


def summarise(verdict: Verdict, report: Path, baseline: Verdict | None = None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    headline = printable(f"\n{verdict.solver} {account.headline(verdict)}.")
    console.print(headline, style=_OUTCOMES.get(verdict.outcome, "bold yellow"))
    for line in _lines(verdict, baseline):
        text = printable(line.text)
        if line.kind == "heading":
            console.print(f"\n{text}", style="bold")
        elif line.kind in _CODE:
            console.print(f"    {text}", style=_CODE[line.kind], soft_wrap=True)
        elif "`council " in text:  # so that the command can be copied whole
            console.print(f"  {text}", soft_wrap=True)
        else:
            wrapped = textwrap.wrap(text, console.width - 2, break_on_hyphens=False)
            console.print(textwrap.indent("\n".join(wrapped), "  "), soft_wrap=True)
    console.print(f"\nReport, with what was not checked: {report}", soft_wrap=True)


def _lines(verdict: Verdict, baseline: Verdict | None) -> Iterator[TextLine]:
    yield from what_is_wrong(verdict)
    if verdict.validation.experiments:
        yield from _part("Against the experiments", _compared(verdict.validation))
    if verdict.reported() and verdict.outcome != "fail":  # a fault distorts these figures
        yield from _part("What its step costs", verdict.reported())
    yield from _part("What to do next", account.next_steps(verdict))
    if verdict.power:
        yield from _part("How far to trust this", trust.trust(verdict))
    if verdict.own_tests:
        yield from _part("Your own tests", trust.own_tests(verdict.own_tests))
    if baseline:
        found = changes(baseline, verdict)
        shown = [f"{each.what}: {each.before} -> {each.after}" for each in found[:_SHOWN_CHANGES]]
        yield from _part(f"Since version {baseline.version}: {count(len(found), 'change')}", shown)


def _compared(validation: Validation) -> Iterator[str]:
    """The figures and the fitted parameters, or their tally where they are many."""
    if len(validation.checks) > _SHOWN_FIGURES:
        yield validation.message
        return
    for experiment in validation.experiments:
        fitted = [
            f"{each.name} = {amount(each.value, each.unit)}" for each in experiment.parameters
        ]
        if fitted:
            yield f"{experiment.name} is calibrated to {', '.join(fitted)}."
    yield from dict.fromkeys(check.message for check in validation.checks)


def _part(heading: str, sentences: Iterable[str]) -> Iterator[TextLine]:
    yield TextLine(heading, "heading")
    yield from map(TextLine, sentences)
