"""Put the user's own pytest tests to the faulty source mutants that the seats face."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from council.contract.card import Card
from council.errors import InputError
from council.launcher import inside
from council.mutation import clock, switch
from council.mutation.builds import importing
from council.mutation.isolation import Lost, allow, planted
from council.mutation.own_records import LeftOut, TestVotes
from council.mutation.parent import in_session, preload
from council.mutation.records import Labels, Row, merged
from council.mutation.roster import mutants
from council.mutation.runner import LOOPS, SPARE_LOOPS
from council.mutation.sources import FileSet, Mutant, Sources, file_of

if TYPE_CHECKING:
    from council.mutation.pytest_run import Result, Session

_NEVER_RAN = (
    "No test ran the solver's files in pytest's own process, so none met a planted fault. Import "
    "the solver that the card names; a copy of it, or one in a subprocess, is not edited."
)
_LOST = "pytest crashed or hung on the unchanged solver, so no test was scored."
_REFUSED = "pytest did not start; run it on the card's `tests` yourself to see why."


def vote_by_tests(
    card: Card, labels: Sequence[Labels], cache: Path, progress: Callable[[float], None]
) -> TestVotes:
    if find_spec("pytest") is None:
        raise InputError("the card has `tests`, but pytest is not installed; `pip install pytest`")
    rows = [Row(**dict(label)) for label in merged(labels)]
    faulty = [row.item.id for row in rows if row.headline and row.item.kind == "source"]
    sources = Sources(card)
    preload(sources)
    return in_session(partial(_Scorer(card, sources, cache).vote, faulty, progress))


class _Scorer:
    def __init__(self, card: Card, sources: Sources, cache: Path) -> None:
        self._card, self._sources, self._cache = card, sources, cache
        self._sound: Mapping[str, Result] = {}  # the tests that pass on the unchanged solver
        self._loops_to_collect = 0
        self._unswitchable: frozenset[int] = frozenset()  # the sites that run before any test

    def vote(self, faulty: Sequence[str], progress: Callable[[float], None]) -> TestVotes:
        import council.mutation.pytest_run  # noqa: F401  (once, for all the children)

        first, second = (self._in_child(partial(self._by_own_build, None)) for _ in range(2))
        if first is None or second is None:
            return TestVotes(notes=[_LOST])
        if not first.finished:
            return TestVotes(notes=[_REFUSED])
        left_out = _left_out(first, second)
        unsound = {each.id for each in left_out}
        self._sound = {id: result for id, result in first.results.items() if id not in unsound}
        if not self._sound:
            return TestVotes(left_out=left_out, notes=["No test is left to score."])
        self._loops_to_collect = first.loops_to_collect
        loops = first.loops_to_collect + sum(result.loops for result in self._sound.values())
        notes = [] if loops or self._sources.compiled else [_NEVER_RAN]

        by_id = {mutant.id: mutant for mutant in mutants(self._sources)}
        sessions = {}
        if self._sources.compiled:
            sessions = in_session(partial(self._all_by_switch, [by_id[id] for id in faulty]))
        failed, broke = {}, []
        for number, id in enumerate(faulty):
            session = sessions.get(id) or self._in_child(partial(self._by_own_build, by_id[id]))
            results = session.results if session else {}
            endings = {test: result.ending for test, result in results.items()}
            failed[id] = [test for test, ending in endings.items() if ending == "failed"]
            if "broke" in endings.values() or endings.keys() < self._sound.keys():
                broke.append(id)
            progress((number + 1) / len(faulty))
        return TestVotes(
            tests=list(self._sound), failed=failed, broke=broke, left_out=left_out, notes=notes
        )

    def _in_child(self, work: Callable[[], Session]) -> Session | None:
        (session,) = planted([work], clock.seconds_allowed(self._card))
        return None if isinstance(session, Lost) else session

    def _by_own_build(self, mutant: Mutant | None) -> Session:
        if mutant:
            inside.bar_programs()
        switch.SWITCH.stops_by_raising = not self._sources.compiled
        with importing(self._card, self._sources, self._sources.edited(mutant), self._cache):
            return self._run()

    def _all_by_switch(self, wanted: Sequence[Mutant]) -> dict[str, Session]:
        """Of those mutants that one compiled build can serve."""
        sources = self._sources
        switch.define([each.site.choice for each in sources.sites])
        switch.watch()
        with importing(self._card, sources, sources.switched(), self._cache):
            warm = self._run(on_collected=self._note_import_sites)
        switch.stop_watching()
        endings = [result.ending for result in warm.results.values()]
        if endings != ["passed"] * len(self._sound):
            return {}
        _forget_modules(warm.test_files)
        sessions = {}
        for mutant in wanted:
            if sources.numbers[mutant.place] not in self._unswitchable:
                session = self._in_child(partial(self._by_switch, mutant))
                if session:
                    sessions[mutant.id] = session
        return sessions

    def _note_import_sites(self) -> None:
        self._unswitchable = switch.stop_watching().reached

    def _by_switch(self, mutant: Mutant) -> Session:
        inside.bar_programs()
        switch.SWITCH.compiles_barred = True
        with switch.turned_on(self._sources.numbers[mutant.place], mutant.edit, mutant.factor):
            return self._run()

    def _run(self, on_collected: Callable[[], None] = lambda: None) -> Session:
        from council.mutation.pytest_run import Plugin, run_pytest

        allowed = switch.NO_LOOP_LIMIT

        def limit(parents_loops: int) -> None:
            nonlocal allowed
            if self._sound:
                allowed = LOOPS * parents_loops + SPARE_LOOPS
            switch.LOOPS_LEFT.value = allowed
            allow(clock.seconds_allowed(self._card))

        def start(test: str) -> None:
            if not plugin.session.results:
                plugin.session.loops_to_collect = allowed - switch.LOOPS_LEFT.value
                on_collected()
            limit(self._sound[test].loops if self._sound else 0)

        plugin = Plugin(
            FileSet(self._sources.text),
            start,
            loops=lambda: allowed - switch.LOOPS_LEFT.value,
            only=self._sound.keys() or None,
        )
        limit(self._loops_to_collect)
        return run_pytest(self._card.tests, plugin)


def _forget_modules(files: Sequence[Path]) -> None:
    """So that what a test file computes as it is imported is computed for each mutant."""
    forgotten = FileSet(files)
    for name, module in list(sys.modules.items()):
        if file_of(module) in forgotten:
            del sys.modules[name]


def _left_out(first: Session, second: Session) -> list[LeftOut]:
    reasons = {id: f"cannot be collected: {why}" for id, why in first.uncollected.items()}
    for id, result in first.results.items():
        again = second.results.get(id)
        if again is None or again.ending != result.ending:
            reasons[id] = "does not give the same result twice on the unchanged solver"
        elif result.ending == "skipped":
            reasons[id] = "is skipped, or is expected to fail"
        elif result.ending != "passed":
            reasons[id] = f"fails on the unchanged solver: {result.reason}"
    return [LeftOut(id=id, reason=reason) for id, reason in reasons.items()]
