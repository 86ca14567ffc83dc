"""Butcher's rooted trees as one system, on which a one-step method of that order is exact.

Each tree is a component whose rate is the product of its children, so its solution is
t^order / density. One step of length 1 from zero gives the left side of each order condition.
A leaf may also be the clock itself, which tests the stage times apart from the weights.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from council.contract.arrays import Array, Integers
from council.domains.ode.system import Solved
from council.words import superscript

ALL_UP_TO = 8  # past this order the trees are too many, and the broadest and the tallest stand in
_MIXED_UP_TO = 5  # past this order, the leaves of a tree are all the clock or none is


@dataclass(frozen=True, order=True)
class Tree:
    children: tuple[Tree, ...] = ()
    clocks: int = 0  # further children that are the clock

    @cached_property
    def order(self) -> int:
        return 1 + self.clocks + sum(child.order for child in self.children)

    @cached_property
    def density(self) -> int:
        return self.order * math.prod(child.density for child in self.children)

    @cached_property
    def reads_clock(self) -> bool:
        return self.clocks > 0 or any(child.reads_clock for child in self.children)

    @cached_property
    def has_plain_leaf(self) -> bool:
        return self == Tree() or any(child.has_plain_leaf for child in self.children)

    @property
    def condition(self) -> str:
        """In the usual notation, where products are taken stage by stage: "b·(c Ac) = 1/8"."""
        if self.order == 1:
            return "Σb = 1"
        return f"b·{self._stages()} = 1/{self.density}"

    def _stages(self) -> str:
        names = ["c"] * self.clocks
        for child in self.children:
            names.append("c" if child.order == 1 else f"A{child._stages()}")
        factors = []
        for name, power in Counter(names).items():
            if power == 1:
                factors.append(name)
            else:
                factors.append((name if name == "c" else f"({name})") + superscript(power))
        return factors[0] if len(factors) == 1 else f"({' '.join(factors)})"


@cache
def trees_of(order: int) -> tuple[Tree, ...]:
    if order > ALL_UP_TO:
        return Tree(clocks=order - 1), _tall(order)
    found = set()
    for clocks in range(order):
        for children in _forests(order - 1 - clocks, order - 1):
            tree = Tree(tuple(sorted(children)), clocks)
            if order <= _MIXED_UP_TO or not (tree.reads_clock and tree.has_plain_leaf):
                found.add(tree)
    return tuple(sorted(found))


def _tall(order: int) -> Tree:
    return Tree((_tall(order - 1),)) if order > 1 else Tree()


def _forests(nodes: int, largest: int) -> Iterator[tuple[Tree, ...]]:
    """All lists of trees with so many nodes together, largest first."""
    if nodes == 0:
        yield ()
    for order in range(1, min(nodes, largest) + 1):
        for first, rest in product(trees_of(order), _forests(nodes - order, order)):
            yield first, *rest


@dataclass(frozen=True, eq=False)
class Trees(Solved):
    order: int
    age: float = 0.0  # added to the clock, so that a run from t = 0 need not start at y = 0

    @cached_property
    def trees(self) -> list[Tree]:
        return [tree for order in range(1, self.order + 1) for tree in trees_of(order)]

    @cached_property
    def _factors(self) -> Integers:
        """For each tree, where its factors stand in `_values`."""
        places = {tree: place for place, tree in enumerate(self.trees)}
        clock, one = len(places), len(places) + 1
        rows = []
        for tree in self.trees:
            own = [places[child] for child in tree.children] + [clock] * tree.clocks
            rows.append(own + [one] * (self.order - len(own)))
        return np.array(rows)

    def _values(self, t: float, y: Array) -> Array:
        return np.concatenate([y, (t + self.age, 1.0)])

    def exact(self, t: Array) -> Array:
        orders = np.array([tree.order for tree in self.trees])
        densities = np.array([tree.density for tree in self.trees])
        return (t[:, None] + self.age) ** orders / densities

    def f(self, t: float, y: Array) -> Array:
        return self._values(t, y)[self._factors].prod(axis=1)

    def jacobian(self, t: float, y: Array) -> Array:
        return self._derivatives(t, y)[:, :-2].copy()

    def dfdt(self, t: float, y: Array) -> Array:
        return self._derivatives(t, y)[:, -2].copy()

    def _derivatives(self, t: float, y: Array) -> Array:
        """By each of `_values`."""
        factors = self._values(t, y)[self._factors]
        rows, matrix = np.arange(len(y)), np.zeros((len(y), len(y) + 2))
        for slot in range(self.order - 1):
            others = factors[:, :slot].prod(axis=1) * factors[:, slot + 1 :].prod(axis=1)
            matrix[rows, self._factors[:, slot]] += others
        return matrix
