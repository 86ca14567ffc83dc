"""How often a panel errs as a whole, beside independent members with the same error rates."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.bootstrap import Bootstrap, Codes, group_codes
from council.stats.dependence import error_matrix
from council.stats.inputs import Floats
from council.stats.rates import Interval, rate

_ROWS = 4096  # patterns of presence at once
# Dependence makes two or more err more often only while the others' odds of erring sum to under 1.
# Beyond that it makes them do so less often. At this sum the test has lost half of its signal.
_BLIND = 0.5
_LEVEL = 0.05  # the conventional level of a test
_NO_VARIANCE = 1e-12  # a convention: a variance of a count below this is rounding

_MAJORITY, _ALL, _ANY, _TWO_OR_MORE = range(4)  # the rows of `rule_errors`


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
    erring, voting = np.broadcast_arrays(wrong, voters)
    majority = (np.sign(2 * erring - voting) + 1) / 2  # 0 or 1, and a half for a tie
    return np.stack([majority, erring == voting, erring > 0, erring > 1])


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
        if seen == 1:
            low -= unseen
        if seen == 0:
            high += unseen
        return Gap(seen, null, seen - null, (low, high))

    test = _coincidence(int(observed[_TWO_OR_MORE].sum()), expected[_TWO_OR_MORE])
    if _is_blind(table, voters) and (test.p_value or 0) > _LEVEL:
        reason = "errors are so common that dependence need not raise the count"
        test = Coincidence(test.observed, test.expected, None, None, reason)
    return Condorcet(gap(_MAJORITY), gap(_ALL), gap(_ANY), test)


def _is_blind(table: Floats, voters: Codes) -> bool:
    wrong = (table == 1).sum() / voters.sum()
    others = np.maximum(voters - 2, 0).mean()
    return bool(others * wrong > _BLIND * (1 - wrong))


def _independent(table: Floats, stratum: Codes) -> Floats:
    """The chance of each rule's error on each item, among the members that voted on it."""
    present = ~np.isnan(table)
    wrong = _count_by_stratum(table == 1, stratum)
    votes = _count_by_stratum(present, stratum)
    rates = wrong / np.maximum(votes, 1)

    # Items with the same voters and the same stratum have the same chances, so one stands for all.
    first, pattern = _patterns(present, stratum)
    chances = []
    for rows in np.array_split(first, 1 + len(first) // _ROWS):
        voters_rates = rates[stratum[rows]] * present[rows]
        chances.append(_poisson_binomial(voters_rates, present[rows].sum(axis=1)))
    return np.concatenate(chances, axis=1)[:, pattern]


def _count_by_stratum(marks: NDArray[np.bool_], stratum: Codes) -> NDArray[np.number]:
    """From (items, members) to (strata, members)."""
    return np.stack([np.bincount(stratum, member) for member in marks.T], axis=1)


def _patterns(present: NDArray[np.bool_], stratum: Codes) -> tuple[Codes, Codes]:
    """The first item with each pattern of voters and stratum, and the pattern of each item."""
    voter_bytes = np.packbits(present, axis=1)
    stratum_bytes = stratum[:, None].astype(">u4").view(np.uint8)
    rows = np.ascontiguousarray(np.c_[voter_bytes, stratum_bytes])
    keys = rows.view(f"V{rows.shape[1]}").ravel()  # each row as one value, which sorts fast
    _, first, pattern = np.unique(keys, return_index=True, return_inverse=True)
    return first, pattern


def _poisson_binomial(rates: Floats, voters: Codes) -> Floats:
    """The chance of each rule's error. `rates` is (items, members), and zero for no vote."""
    most = voters.max()
    mass = np.zeros((most + 1, len(rates)))  # row m is the chance that exactly m voters err
    mass[0] = 1
    by_voter = np.sort(rates, axis=1).T[-most:]  # the rest are zero on every item
    for seen, chance in enumerate(by_voter, 1):
        moved = mass[:seen] * chance
        mass[:seen] -= moved
        mass[1 : seen + 1] += moved
    errs = rule_errors(np.arange(most + 1)[:, None], voters)
    return np.clip((errs * mass).sum(axis=1), 0, 1)


def _coincidence(observed: int, chances: Floats) -> Coincidence:
    expected = float(chances.sum())
    variance = float(chances @ (1 - chances))
    z = (observed - expected) / math.sqrt(variance) if variance > _NO_VARIANCE else None
    tail = scipy.special.bdtrc(observed - 1, len(chances), chances.mean())
    return Coincidence(observed, expected, z, float(tail))
