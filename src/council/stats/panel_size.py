"""What a panel gains from more members, averaged exactly over all its smaller panels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import NDArray

from council.stats.independent_votes import rule_errors
from council.stats.inputs import Floats

MAX_SIZE = 50  # a convention: the curves stop at this many members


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
    present = ~np.isnan(errors)
    wrong = errors == 1

    # Items with as many votes and as many errors are of one kind. One integer holds both counts.
    base = errors.shape[1] + 1
    kinds, items = np.unique(present.sum(axis=1) * base + wrong.sum(axis=1), return_counts=True)
    votes, wrong_votes = np.divmod(kinds, base)
    right_votes = votes - wrong_votes

    comb = scipy.special.comb
    errors_by_size = []
    for size in range(1, min(votes.max(), MAX_SIZE) + 1):
        # The number of wrong votes in a smaller panel is hypergeometric.
        drawn = np.minimum(size, votes)
        drawn_wrong = np.arange(size + 1)[:, None]
        ways = comb(wrong_votes, drawn_wrong) * comb(right_votes, drawn - drawn_wrong)
        chances = (rule_errors(drawn_wrong, drawn) * ways / ways.sum(axis=0)).sum(axis=1)
        errors_by_size.append(chances @ items)
    accuracies = 1 - np.array(errors_by_size).T / len(errors)
    majority, any_right, all_right, _ = accuracies.tolist()
    best_first = _best_first(present, wrong)[: len(errors_by_size)]
    return Accuracy(majority, any_right, all_right, best_first)


def _best_first(present: NDArray[np.bool_], wrong: NDArray[np.bool_]) -> list[float]:
    items, members = present.shape
    # Half an error is added, as by Jeffreys's prior, so that a few lucky votes do not rank first.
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
    voters = present.sum(axis=1)
    pairs = max(int(voters @ (voters - 1)), 1)

    def over_members(values: Floats, weights: Floats) -> tuple[float, float]:
        """The mean square of one member's error, and the mean product of two members'."""
        sums = np.einsum("im,m->i", values, weights)
        squares = np.einsum("im,im,m->", values, values, weights**2)
        return squares / voters.sum(), (sums @ sums - squares) / pairs

    own, shared = over_members(np.nan_to_num(errors), np.ones(errors.shape[1]))
    shared_if_independent = 0.0
    if centres is not None:
        _, shared_if_independent = over_members(present, centres)
    sizes = np.arange(1, min(voters.max(), MAX_SIZE) + 1)

    def rms_by_size(common: float) -> list[float]:
        """Averaging divides only the part of the mean square that is not `common` to all."""
        mean_square = common + (own - common) / sizes
        return np.sqrt(np.maximum(mean_square, 0)).tolist()

    floor = float(np.sqrt(max(shared, 0)))
    return MeanError(rms_by_size(shared), rms_by_size(shared_if_independent), floor)
