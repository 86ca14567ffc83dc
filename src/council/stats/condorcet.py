"""How often a panel errs as a whole, beside independent members with the same error rates."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.bootstrap import Codes, group_codes
from council.stats.dependence import FEW, error_matrix
from council.stats.independent_votes import (
    ALL,
    ANY,
    MAJORITY,
    TWO_OR_MORE,
    IndependentVotes,
    independent_votes,
    rule_errors,
)
from council.stats.inputs import Floats
from council.stats.rates import TEST_LEVEL, Interval
from council.stats.share_gap import gap_interval

# Dependence makes two or more err more often only while the others' odds of erring sum to under 1.
# Beyond that it makes them do so less often. At this sum the test has lost half of its signal.
_BLIND = 0.5
_NO_VARIANCE = 1e-12  # a convention: a variance of a count below this is rounding


@dataclass(frozen=True)
class Gap:
    """Shares of the items. The interval allows for sites, and for rates that are estimated."""

    observed: float
    independent: float
    gap: float
    gap_interval: Interval


@dataclass(frozen=True)
class Coincidence:
    """Knight and Leveson's test (1986), of items on which two or more err."""

    observed: int
    expected: float
    z: float | None  # as they define it: with the rates taken as known, and no sites
    p_value: float | None  # the upper tail, which allows for estimated rates and for sites
    reason: str = ""  # why z and p are not given


@dataclass(frozen=True)
class Condorcet:
    majority: Gap  # over half of the votes are wrong; a tie counts half
    all_wrong: Gap  # a veto misses a fault
    any_wrong: Gap  # a veto rejects a correct item
    coincidence: Coincidence


def binary_errors(errors: ArrayLike) -> Floats:
    table = error_matrix(errors)
    if not ((table == 0) | (table == 1) | np.isnan(table)).all():
        raise InputError("errors must be 1 where wrong, 0 where right, NaN where there is no vote")
    return table


def condorcet(
    errors: ArrayLike,
    strata: ArrayLike | None = None,
    sites: ArrayLike | None = None,
) -> Condorcet:
    """The exact Poisson-binomial null, with each member's rate taken within each stratum.

    Strata are classes or bins of difficulty. They must not come from the votes themselves.
    """
    table = binary_errors(errors)
    voters = (~np.isnan(table)).sum(axis=1)
    if not (len(table) and voters.all()):
        raise InputError("the null needs one or more items, and a vote on each")
    wrong = (table == 1).sum(axis=1)
    observed = rule_errors(wrong, voters)
    stratum = np.zeros(len(table), np.intp)
    if strata is not None:
        stratum = group_codes("strata", strata, len(table))
    null = independent_votes(table, stratum)
    site = group_codes("sites", sites, len(table))
    seldom_overlap = len(np.unique(site[wrong > 1])) < FEW

    def gap(rule: int) -> Gap:
        seen, expected = float(observed[rule].mean()), float(null.chances[rule].mean())
        if rule == ANY and seldom_overlap:
            interval = _any_by_overlap(wrong, int(voters.max()), null, site)
        else:
            interval = gap_interval(observed[rule], null.fitted(rule), site)
        return Gap(seen, expected, seen - expected, interval)

    test = _coincidence(observed[TWO_OR_MORE], null, site)
    if _is_blind(table, voters) and (test.p_value or 0) > TEST_LEVEL:
        reason = "errors are so common that dependence need not raise the count"
        test = Coincidence(test.observed, test.expected, None, None, reason)
    return Condorcet(gap(MAJORITY), gap(ALL), gap(ANY), test)


def _is_blind(table: Floats, voters: Codes) -> bool:
    wrong = (table == 1).sum() / voters.sum()
    others = np.maximum(voters - 2, 0).mean()
    return bool(others * wrong > _BLIND * (1 - wrong))


def _any_by_overlap(wrong: Codes, voters: int, null: IndependentVotes, site: Codes) -> Interval:
    """The rates fix the number of errors, so any errs less often only as far as errors overlap.

    Where overlaps are rare, it is their count that is uncertain.
    """
    most = max(voters - 1, 1)  # overlaps on one item
    overlaps = np.maximum(wrong - 1, 0) / most
    fitted = (wrong - null.fitted(ANY)) / most
    low, high = gap_interval(overlaps, fitted, site)
    return max(-most * high, -1.0), min(-most * low, 1.0)


def _coincidence(twice: Floats, null: IndependentVotes, site: Codes) -> Coincidence:
    """The rates are fitted to the same votes, which takes variance from the count (Pierce, Ann.
    Stat. 10, 475, 1982). Sites add some (Rao and Scott, Biometrics 48, 577, 1992).

    The tail is the mid-p one of a Poisson count, scaled to that variance. It holds where few are
    expected.
    """
    chances = null.chances[TWO_OR_MORE]
    observed, expected = int(twice.sum()), float(chances.sum())
    variance = float(chances @ (1 - chances))
    if variance <= _NO_VARIANCE:
        return Coincidence(observed, expected, None, 1.0)
    z = (observed - expected) / math.sqrt(variance)
    variance -= float(null.explained[TWO_OR_MORE])
    if variance <= _NO_VARIANCE or not observed:
        return Coincidence(observed, expected, z, 1.0)

    residuals = twice - null.fitted(TWO_OR_MORE)
    by_site = np.bincount(site, residuals)
    without_sites = max(float(residuals @ residuals), _NO_VARIANCE)
    design_effect = max(float(by_site @ by_site) / without_sites, 1)
    scale = design_effect * variance / expected
    as_many = scipy.special.gammainc(observed / scale, expected / scale)
    more = scipy.special.gammainc(observed / scale + 1, expected / scale)
    return Coincidence(observed, expected, z, float(as_many + more) / 2)
