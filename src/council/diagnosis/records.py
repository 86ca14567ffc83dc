"""What a diagnosis stores, and what a verdict shows of it. Cheap to import."""

from __future__ import annotations

from typing import Literal

from pydantic import JsonValue

from council.contract.cases import Motion
from council.contract.check import Figure
from council.contract.record import Record

SELF_TEST = "self-test"  # stands for the seat in the ids of its findings
CASE = "case"  # stands for an id among the figures

# What speaks for a line.
Evidence = Literal[
    "all-checks",  # with its edit, the failed checks pass and no other fails
    "most-checks",  # the same, but for a few that still fail
    "failed-scenes",  # its edit passes the failing scenes that were tried; no more was run
    "bypassed",  # it seldom or never runs with the first suspect's edit
    "raised",  # the solver raises there
]


class Case(Record):
    """The smallest problem that was found to show the fault."""

    scene: str
    message: str
    vanishes: list[str] = []  # each was tested, and ends "The same test passes ..."
    parameters: dict[str, str]
    run: JsonValue


class Diagnosis(Record):
    lead: str  # the id of the finding that says most
    case: Case | None = None
    motion: Motion | None = None
    figures: dict[str, Figure] = {}  # for "case", and for findings that have no plot of their own
    unmended: list[str] = []  # the ids of the checks that still fail with the first suspect's edit
    search: str = ""  # why no edit is offered, in a sentence


class Lead(Record):
    """A suspect, named so that no comment or change of layout can move it."""

    file: str
    node: int  # its number in the file's syntax tree
    text: str | None = None  # the code that takes its place
    statements: int = 1  # that the text replaces, where the node is one
    evidence: Evidence


class Diagnosed(Record):
    """The result of the job."""

    diagnosis: Diagnosis | None = None
    leads: list[Lead] = []


class Suspect(Record):
    file: str
    line: int
    code: str  # that line
    edit: str | None  # the lines that go, each after "-", and those that come, each after "+"
    evidence: Evidence
