"""How often a panel errs as a whole, beside independent members with the same error rates."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.bootstrap import Bootstrap, Codes, group_codes
from council.stats.dependence import error_matrix
from council.stats.inputs import Floats
from council.stats.rates import Interval, rate

_ROWS = 4096  # patterns of presence at once
# Dependence makes two or more err more often only while the others' odds of erring sum to under 1.
# Beyond that it makes them do so less often. At this sum the test has lost half of its signal.
_BLIND = 0.5


@dataclass(frozen=True)
class Gap:
    """Shares of the items. The interval takes the members' rates as given, which widens it."""

    observed: float
    independent: float
    gap: float
    gap_interval: Interval


@dataclass(frozen=True)
class Coincidence:
    """Knight and Leveson's test (1986), of items on which two or more err. It ignores sites."""

    observed: int
    expected: float
    z: float | None
    p_value: float | None  # the binomial upper tail, which holds also where few are expected
    reason: str = ""  # why z and p are not given


@dataclass(frozen=True)
class Condorcet:
    majority: Gap  # over half of the votes are wrong; a tie counts half
    all_wrong: Gap  # a veto misses a fault
    any_wrong: Gap  # a veto rejects a correct item
    coincidence: Coincidence


def rule_errors(wrong: ArrayLike, voters: ArrayLike) -> Floats:
    """Whether the majority, all, any, and two or more err, along a new first axis."""
    w, n = np.broadcast_arrays(wrong, voters)
    return np.stack([(np.sign(2 * w - n) + 1) / 2, w == n, w > 0, w > 1])


def binary_errors(errors: ArrayLike) -> Floats:
    table = error_matrix(errors)
    if not ((table == 0) | (table == 1) | np.isnan(table)).all():
        raise InputError("errors must be 1 where wrong, 0 where right, NaN where there is no vote")
    return table


def condorcet(
    errors: ArrayLike,
    strata: ArrayLike | None = None,
    sites: ArrayLike | None = None,
    seed: int = 0,
) -> Condorcet:
    """The exact Poisson-binomial null, with each member's rate taken within each stratum.

    Strata are classes or bins of difficulty. They must not come from the votes themselves.
    """
    table = binary_errors(errors)
    voters = (~np.isnan(table)).sum(axis=1)
    if not (len(table) and voters.all()):
        raise InputError("the null needs one or more items, and a vote on each")
    observed = rule_errors((table == 1).sum(axis=1), voters)
    if strata is None:
        expected = _independent(table, np.zeros(len(table), np.intp))
    else:
        expected = _independent(table, group_codes("strata", strata, len(table)))
    site = group_codes("sites", sites, len(table))
    bootstrap = Bootstrap.over(site, seed)

    def gap(rule: int) -> Gap:
        seen, null = float(observed[rule].mean()), float(expected[rule].mean())
        draws = bootstrap.means(observed[rule] - expected[rule])
        low, high = bootstrap.interval(draws, seen - null)
        # No draw holds an outcome that never occurred, so bound that one by counting sites.
        unseen = rate(0, site.max() + 1).high
        return Gap(
            seen, null, seen - null, (low - unseen * (seen == 1), high + unseen * (seen == 0))
        )

    test = _coincidence(int(observed[3].sum()), expected[3])
    if _is_blind(table, voters) and (test.p_value or 0) > 0.05:
        reason = "errors are so common that dependence need not raise the count"
        test = Coincidence(test.observed, test.expected, None, None, reason)
    return Condorcet(gap(0), gap(1), gap(2), test)


def _is_blind(table: Floats, voters: Codes) -> bool:
    wrong = (table == 1).sum() / voters.sum()
    others = np.maximum(voters - 2, 0).mean()
    return bool(others * wrong > _BLIND * (1 - wrong))


def _independent(table: Floats, stratum: Codes) -> Floats:
    """The chance of each rule's error on each item, among the members that voted on it."""
    present = ~np.isnan(table)
    wrong, votes = (
        np.stack([np.bincount(stratum, column) for column in counts.T], axis=1)
        for counts in (table == 1, present)
    )
    rates = wrong / np.maximum(votes, 1)
    keys = np.c_[np.packbits(present, axis=1), stratum[:, None].astype(">u4").view(np.uint8)]
    patterns = np.ascontiguousarray(keys).view(f"V{keys.shape[1]}").ravel()
    _, first, pattern = np.unique(patterns, return_index=True, return_inverse=True)
    chances = [
        _poisson_binomial(rates[stratum[rows]] * present[rows], present[rows].sum(axis=1))
        for rows in np.array_split(first, 1 + len(first) // _ROWS)
    ]
    return np.concatenate(chances, axis=1)[:, pattern]


def _poisson_binomial(rates: Floats, voters: Codes) -> Floats:
    most = voters.max()
    mass = np.zeros((most + 1, len(rates)))
    mass[0] = 1
    for seen, p in enumerate(np.sort(rates, axis=1).T[-most:], 1):
        moved = mass[:seen] * p
        mass[:seen] -= moved
        mass[1 : seen + 1] += moved
    return np.clip((rule_errors(np.arange(most + 1)[:, None], voters) * mass).sum(axis=1), 0, 1)


def _coincidence(observed: int, chances: Floats) -> Coincidence:
    expected, variance = float(chances.sum()), float(chances @ (1 - chances))
    z = (observed - expected) / math.sqrt(variance) if variance > 1e-12 else None
    tail = scipy.special.bdtrc(observed - 1, len(chances), chances.mean())
    return Coincidence(observed, expected, z, float(tail))
