"""What a domain brings to measure its seats with: faults, twins, decoys and labelling probes."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from council.contract.card import Card
from council.contract.run import BaseRun, Solution
from council.contract.solver import Solver
from council.contract.wrapper import Wrapper

LADDER = tuple(10.0**-n for n in range(1, 9))  # the relative sizes at which a fault is planted
MARGIN = 10  # a convention: so many times what rounding explains, and a difference is a fault
FROZEN = "frozen"  # the decoy that never leaves its start. Every domain has one


def draw(name: str) -> float:
    """A number in [0, 1) that is as good as random, and depends on nothing but `name`."""
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:6]) / 2**48


@dataclass(frozen=True)
class Fault:
    """One that can be planted in any solver of the domain, by wrapping it."""

    family: str
    name: str
    text: str  # with {} for the size
    make: Callable[[Any, float], Wrapper]  # from the card and a size
    sizes: tuple[float, ...] = LADDER
    feature: str | None = None  # that it needs


class Decoy(NamedTuple):
    """A solver of the right shape with the content taken out."""

    text: str
    wrapper: Wrapper
    # Only a seat that claims this family need refuse it. None where every seat must.
    extreme_of: str | None = None
    fault: str | None = None  # the name of the one fault in that family that it exaggerates


@dataclass(frozen=True)
class Twin:
    """A correct solver that every seat must pass, with a true card of its own."""

    family: str
    name: str
    card: Card
    make: Callable[[Any], Solver]  # from the parent, which only a wrapped twin uses
    # For one that is generated, and may not be correct: the labeller's own test of it.
    vetted: Callable[[Solver], bool] | None = None


class Difference(NamedTuple):
    """Between a planted item's answers and the parent's."""

    error: float  # the largest, over the size of the solution
    faulty: bool


Comparison = Callable[[Sequence[Any]], Difference]  # of an item's solutions


@dataclass(frozen=True, eq=False)
class Probe:
    """A problem on which the labeller compares each item with the parent."""

    runs: tuple[BaseRun, ...]  # several make a batch
    against: Callable[[Sequence[Any]], Comparison | None]  # None if the parent's are unusable

    @property
    def features(self) -> frozenset[str]:
        return features_of(self.runs)


class Promise(NamedTuple):
    """The labeller's own test of a claim on the card. To break it is a fault of any size."""

    holds: Callable[[Solver], bool]
    features: frozenset[str] = frozenset()  # of its problem


@dataclass(frozen=True)
class Controls:
    """Each function takes the card of the solver under test."""

    faults: Callable[[Any], list[Fault]]
    decoys: Callable[[Any], dict[str, Decoy]]
    wrapped_twins: Callable[[Any], Iterable[Twin]]  # the parent in disguise, most distant first
    textbook_twins: Callable[[Any, bool], Iterable[Twin]]  # all of them, or else fewer
    stand_in: Callable[[Any], Solver]  # a correct solver with a like card
    stranger: Callable[[Any], Solver]  # a correct solver with an unlike card
    probes: Callable[[Any], Iterable[Probe]]
    promises: Callable[[Any], Iterable[Promise]]
    warm_up: Callable[[Any], Iterable[Sequence[BaseRun]]]  # batches that make numba compile
    item_steps: int  # what one item costs, on the probes and all the short plans
    kernels: tuple[Path, ...] = ()  # the twins' files that numba compiles
    # The smallest size of fault that the card's numbers let a seat claim.
    resolves: Callable[[Any], float] = lambda card: 0.0
    # Large and long probes; longer still for a solver that is fast.
    costly_probes: Callable[[Any, bool], Iterable[Probe]] = lambda card, fast: ()
    # For a fast solver's mutants that broke on some probe, and have been faulty on none.
    further_probes: Callable[[Any], Iterable[Probe]] = lambda card: ()
    # Series of ever larger probes, for code that all the others leave unreached.
    growing_probes: Callable[[Any], Iterable[Iterable[Probe]]] = lambda card: ()

    def laddered(self, card: Card) -> set[str]:
        """The families whose sizes go down to rounding. A clamp's, for one, do not."""
        return {fault.family for fault in self.faults(card) if fault.sizes == LADDER}


def features_of(runs: Iterable[BaseRun]) -> frozenset[str]:
    return frozenset().union(*(run.features for run in runs))


def solve_together(solver: Solver, runs: Sequence[BaseRun]) -> list[Solution]:
    if len(runs) == 1:
        return [solver.solve(runs[0])]
    return solver.solve_batch(runs)
