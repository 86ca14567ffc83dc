"""What a panel gains from more members, averaged exactly over all its smaller panels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from council.stats.condorcet import rule_errors
from council.stats.inputs import Floats

MAX_SIZE = 50


@dataclass(frozen=True)
class Accuracy:
    """Entry m - 1 is for m members. An item with fewer votes than that keeps all of them."""

    majority: list[float]
    any_right: list[float]  # a veto, on faults
    all_right: list[float]  # a veto, on correct items
    best_first: list[float]  # the majority of each item's m voters with the lowest error rates


@dataclass(frozen=True)
class MeanError:
    """The RMS error of the mean of m members, at entry m - 1."""

    observed: list[float]
    independent: list[float]  # were the members to scatter independently about their centres
    floor: float  # the part that all share, which no number of members removes


def accuracy_by_size(errors: Floats) -> Accuracy:
    """`errors` is (items, members) of 0, 1 and NaN, with a vote on every item."""
    present, wrong, base = ~np.isnan(errors), errors == 1, errors.shape[1] + 1
    kinds, counts = np.unique(present.sum(axis=1) * base + wrong.sum(axis=1), return_counts=True)
    n, w = np.divmod(kinds, base)
    rules = []
    for size in range(1, min(n.max(), MAX_SIZE) + 1):
        m, drawn = np.minimum(size, n), np.arange(size + 1)[:, None]
        chance = scipy.special.comb(w, drawn) * scipy.special.comb(n - w, m - drawn)
        rules.append((rule_errors(drawn, m) * chance / chance.sum(axis=0)).sum(axis=1) @ counts)
    majority, any_right, all_right, _ = (1 - np.array(rules).T / len(errors)).tolist()
    return Accuracy(majority, any_right, all_right, _best_first(present, wrong)[: len(rules)])


def _best_first(present: NDArray[np.bool_], wrong: NDArray[np.bool_]) -> list[float]:
    items, members = present.shape
    rates = (wrong.sum(axis=0) + 0.5) / (present.sum(axis=0) + 1)
    heard = np.zeros(items, np.int16)  # the votes on each item so far
    lead = np.zeros(items, np.int16)  # the right ones less the wrong ones
    gains = np.zeros(members)  # of an item's first, second and later votes, over a coin's toss
    for member in np.argsort(rates, kind="stable"):
        voted = present[:, member]
        before = np.sign(lead)
        lead += voted - 2 * wrong[:, member]
        gains += np.bincount(heard, (np.sign(lead) - before) / 2, minlength=members)
        heard += voted
    return (0.5 + gains.cumsum() / items).tolist()


def mean_error_by_size(errors: Floats, centres: Floats | None = None) -> MeanError:
    """Members that are centred on the truth give an error that falls as 1/√m.

    Errors of 0 and 1 cannot centre on zero, so for them give the members' rates as `centres`.
    """
    present = ~np.isnan(errors)
    x, voters = np.nan_to_num(errors), present.sum(axis=1)
    pairs = max(int(voters @ (voters - 1)), 1)

    def over_members(values: Floats, weights: Floats) -> tuple[float, float]:
        """The mean square of one member's error, and the mean product of two members'."""
        sums = np.einsum("im,m->i", values, weights)
        squares = np.einsum("im,im,m->", values, values, weights**2)
        return squares / voters.sum(), (sums @ sums - squares) / pairs

    own, shared = over_members(x, np.ones(x.shape[1]))
    null = 0.0 if centres is None else over_members(present, centres)[1]
    m = np.arange(1, min(voters.max(), MAX_SIZE) + 1)
    observed, independent = (np.sqrt(np.maximum(c + (own - c) / m, 0)) for c in (shared, null))
    return MeanError(observed.tolist(), independent.tolist(), float(np.sqrt(max(shared, 0))))
