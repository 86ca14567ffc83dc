"""The short summary that closes a run."""

from __future__ import annotations

from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from council.audit.grade import Graded
from council.contract.check import Check
from council.report.changes import changes
from council.report.verdict import Verdict, VotingSeat
from council.report.weakest import weakest
from council.report.wording import replay_command
from council.words import count, printable

# How many of each fit on a screen, by convention. The report has the rest.
_SHOWN_FINDINGS = 4
_SHOWN_CHANGES = 12
_SHOWN_PROBES = 2
_STYLES = {"pass": "green", "fail": "bold red", "inconclusive": "yellow", "not-applicable": "dim"}


def summarise(verdict: Verdict, report: Path, baseline: Verdict | None = None) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    console.print()
    console.print(Text.assemble((f"{printable(verdict.solver)}: ", "bold"), _graded(verdict)))
    console.print(printable(f"{verdict.claim} {weakest(verdict)}".strip()), end="\n\n")
    for sentence in verdict.reported():
        console.print(printable(sentence), end="\n\n")
    console.print(_seats(verdict))
    _findings(console, verdict)
    if baseline:
        found = changes(baseline, verdict)
        console.print(
            f"\nSince version {printable(baseline.version)}: {count(len(found), 'change')}"
        )
        for change in found[:_SHOWN_CHANGES]:
            console.print(printable(f"  {change.what}: {change.before} -> {change.after}"))
    if verdict.outcome == "pass" and not verdict.power:
        console.print("\n`council run` plants faults, to measure what this pass is worth.")
    console.print(f"\nReport: {report}", soft_wrap=True)


def _graded(result: Graded) -> Text:
    return Text(str(result), "italic yellow" if result.unproven else _STYLES[result.outcome])


def _seats(verdict: Verdict) -> Table:
    table = Table(box=None, show_header=False, padding=(0, 0, 0, 2))
    for name, seat in verdict.seats:
        if name == "mutation" and verdict.power:
            caught = f"{verdict.faults.caught:,} of {verdict.faults.faulty:,} planted faults caught"
            table.add_row(name, _graded(seat), caught)
        elif name != "mutation" and isinstance(seat, VotingSeat):
            table.add_row(printable(name), _graded(seat), seat.tally)
    return table


def _findings(console: Console, verdict: Verdict) -> None:
    findings = verdict.findings()
    for id, check in findings[:_SHOWN_FINDINGS]:
        _check(console, f"{id} (accepted)" if verdict.accepts(id) else id, check)
        if check.replay:
            console.print(printable(f"  $ {replay_command(verdict.solver, id)}"), soft_wrap=True)
    unshown = len(findings) - _SHOWN_FINDINGS
    if unshown > 0:
        console.print(f"\nThe report has {count(unshown, 'more finding')}.")
    if verdict.outcome == "inconclusive":
        for id, check in verdict.doubts()[:_SHOWN_FINDINGS]:
            _check(console, f"{id} (undecided)", check)
    for probe in verdict.failed_probes()[:_SHOWN_PROBES]:
        _check(console, f"self-test: {probe.id} (does not vote)", probe)
    for review in verdict.accepted:
        if review.status != "accepted":
            console.print(printable(f"\n{review.id} (in the accepted findings): {review.message}"))


def _check(console: Console, title: str, check: Check) -> None:
    labelled = {"": check.message, "Scene: ": check.scene, "Likely cause: ": check.cause}
    lines = "\n".join(label + text for label, text in labelled.items() if text)
    console.print(printable(f"\n{title}"), style="bold")
    console.print(Padding(Text(printable(lines)), (0, 0, 0, 2), expand=False))
