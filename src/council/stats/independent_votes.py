"""How often each rule would err if a panel's members kept their error rates but erred apart."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.stats.bootstrap import Codes
from council.stats.inputs import Floats

MAJORITY, ALL, ANY, TWO_OR_MORE = RULES = range(4)  # the rows of `rule_errors`

_NUMBERS = 1_000_000  # held at once for each rule; a convention that bounds memory


@dataclass(frozen=True)
class IndependentVotes:
    """The rates come from the same votes, so the expected counts follow the observed ones.

    `influence` and `explained` say how far, to first order (the delta method).
    """

    chances: Floats  # (rules, items): that the rule errs on the item
    influence: Floats  # (rules, items): what the item's votes add to the sum of the chances
    explained: Floats  # (rules,): the variance of a rule's count that is due to the rates

    def fitted(self, rule: int) -> Floats:
        """Each item's part in the expected count."""
        return np.add(self.chances[rule], self.influence[rule])


def rule_errors(wrong: ArrayLike, voters: ArrayLike) -> Floats:
    """Whether the majority, all, any, and two or more err, along a new first axis."""
    erring, voting = np.broadcast_arrays(wrong, voters)
    majority = (np.sign(2 * erring - voting) + 1) / 2  # 0 or 1, and a half for a tie
    return np.stack([majority, erring == voting, erring > 0, erring > 1])


def independent_votes(table: Floats, stratum: Codes) -> IndependentVotes:
    """`table` is (items, members) of 0, 1 and NaN. A member has one rate in each stratum."""
    present = ~np.isnan(table)
    votes = np.maximum(_count_by_stratum(present, stratum), 1)
    rates = _count_by_stratum(table == 1, stratum) / votes

    # Items with the same voters and the same stratum have the same chances, so one stands for all.
    first, pattern = _patterns(present, stratum)
    items = np.bincount(pattern)
    most_voters = present[first].sum(axis=1).max()
    chances = np.empty((len(RULES), len(first)))
    slopes = np.zeros((*rates.shape, len(RULES)))  # of the sum of the chances, by each rate
    for run in _runs(len(first), most_voters**2 + table.shape[1]):
        voted, strata = present[first[run]], stratum[first[run], None]
        members = np.argsort(~voted, axis=1, kind="stable")[:, :most_voters]  # voters come first
        voted = np.take_along_axis(voted, members, axis=1)
        chances[:, run], own = _poisson_binomial(rates[strata, members] * voted, voted.sum(axis=1))
        np.add.at(slopes, (strata, members), own * (voted * items[run, None])[..., None])

    by_vote = slopes / votes[..., None]
    influence = np.empty((len(RULES), len(table)))
    for run in _runs(*table.shape):
        surprise = np.where(present[run], table[run] - rates[stratum[run]], 0)
        influence[:, run] = (surprise[:, None] @ by_vote[stratum[run]])[:, 0].T
    explained = np.einsum("sm,smr->r", rates * (1 - rates), slopes * by_vote)
    return IndependentVotes(chances[:, pattern], influence, explained)


def _runs(rows: int, numbers_in_a_row: int) -> list[slice]:
    step = max(1, _NUMBERS // numbers_in_a_row)
    return [slice(start, start + step) for start in range(0, rows, step)]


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


def _poisson_binomial(rates: Floats, voters: Codes) -> tuple[Floats, Floats]:
    """The chance of each rule's error, (rules, items), and its slope by each of the `rates`.

    `rates` is (items, voters), and zero for no vote. The slopes are (items, voters, rules).
    """
    items, most = rates.shape
    masses = [np.ones((1, items))]  # row m of entry v: the chance that m of the first v voters err
    for rate in rates.T[:-1]:
        mass = np.zeros((len(masses) + 1, items))
        mass[:-1] = masses[-1] * (1 - rate)
        mass[1:] += masses[-1] * rate
        masses.append(mass)

    # Go back through the voters, with the chance of each rule's error given the errors so far.
    chances = rule_errors(np.arange(most + 1)[:, None], voters)
    slopes = np.empty((items, most, len(RULES)))
    for voter in reversed(range(most)):
        rise = np.diff(chances, axis=1)  # if this voter errs too
        slopes[:, voter] = np.einsum("rmi,mi->ir", rise, masses[voter])
        chances = chances[:, :-1] + rise * rates[:, voter]
    return chances[:, 0].clip(0, 1), slopes
