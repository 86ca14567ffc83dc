"""What the user's own tests catch of the planted source faults. Cheap to import."""

from __future__ import annotations

from council.contract.record import Record
from council.mutation.power import Survivor


class OwnTest(Record):
    id: str  # pytest's
    caught: int  # faults on which it failed, though the solver raised nothing
    alone: int  # of those, how many no other test caught


class LeftOut(Record):
    id: str
    reason: str  # as in "fails on the unchanged solver: ..."


class TestVotes(Record):
    """The sound tests on each faulty source mutant."""

    __test__ = False  # it is no test itself

    tests: list[str] = []
    failed: dict[str, list[str]] = {}  # by mutant, the tests that caught it
    broke: list[str] = []  # the mutants that raised, crashed or were stopped under some test
    left_out: list[LeftOut] = []
    notes: list[str] = []


class OwnTests(Record):
    faulty: int  # the source mutants that count in the headline rate
    caught: int  # of those, by any test
    raised: int = 0  # of the rest, those that made the solver raise or hang under some test
    tests: list[OwnTest] = []
    left_out: list[LeftOut] = []
    n_eff: float | None = None  # how many independent tests those that catch some amount to
    missed: list[Survivor] = []  # the faults that no test noticed, largest error first
    only_council: list[str] = []  # the ids of those that a seat caught
    only_tests: list[str] = []  # the ids of the faults that a test caught, and no seat
    notes: list[str] = []
