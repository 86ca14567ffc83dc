"""An edit can pass by switching the faulty code off, so that a fallback does all the work."""

from __future__ import annotations

import ast
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from council.diagnosis.meter import Meter, Task
from council.diagnosis.records import Lead
from council.diagnosis.trees import Place, Repair, inner_statements

SELDOM = 0.5  # of a branch's runs: with fewer, the other branch has taken over; a convention


class Bypasses:
    """What an edit does to the lines that the `glimpses` run."""

    def __init__(
        self, meter: Meter, glimpses: Sequence[Task[Any]], places: Mapping[str, list[Place]]
    ) -> None:
        self._meter, self._glimpses, self._places = meter, glimpses, places
        self._known: dict[Repair, list[Lead]] = {}

    def of(self, repair: Repair) -> list[Lead]:
        """The statements that the edit switches off, in the order of their files."""
        if repair not in self._known:
            self._known[repair] = self._switched_off(repair)
        return self._known[repair]

    @cached_property
    def _before(self) -> Mapping[tuple[str, int], int]:
        return self._meter.watched(self._glimpses).lines

    def _switched_off(self, repair: Repair) -> list[Lead]:
        edited = self._places[repair.file][repair.node]
        is_switch = repair.text == "pass" or isinstance(edited.statement, ast.If | ast.While)
        after = self._meter.watched(self._glimpses, edit=repair).lines
        if not after:  # its process was lost
            return []
        moved = set(inner_statements(edited.node).values())
        rewritten = {edited.statement, *ast.walk(edited.node)} - moved
        leads = []
        for file, own in self._places.items():
            for number, place in enumerate(own):
                if place.node is place.statement and place.node not in rewritten:
                    line = file, place.node.lineno
                    is_idle = _is_idle(place, self._before[line], after[line])
                    # A better number may also leave a rare branch idle, as that of a rejected step.
                    if is_idle and (is_switch or self._is_usual_branch(file, place)):
                        leads.append(Lead(file=file, node=number, evidence="bypassed"))
        return leads

    def _is_usual_branch(self, file: str, place: Place) -> bool:
        if not isinstance(place.holder, ast.If):
            return False
        tests = self._before[file, place.holder.lineno]
        return self._before[file, place.node.lineno] > SELDOM * tests


def _is_idle(place: Place, before: int, after: int) -> bool:
    has_other_branch = isinstance(place.holder, ast.If) and place.holder.orelse
    return after < SELDOM * before if has_other_branch else after == 0 < before
