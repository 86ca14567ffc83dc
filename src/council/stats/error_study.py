"""Everything that one matrix of a panel's errors says about the panel."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.bootstrap import group_codes
from council.stats.condorcet import Condorcet, binary_errors, condorcet
from council.stats.dependence import Dependence, dependence
from council.stats.panel_size import Accuracy, MeanError, accuracy_by_size, mean_error_by_size
from council.stats.rates import Rate, rate, rate_over_sites


@dataclass(frozen=True)
class Member:
    name: str
    errors: Rate
    alone_right: int  # items on which every other vote is wrong
    alone_wrong: int


@dataclass(frozen=True)
class ErrorStudy:
    """The parts after `dependence` are None where no item has a vote."""

    members: list[Member]
    all_wrong: Rate
    any_wrong: Rate
    dependence: Dependence
    null: Condorcet | None = None  # one error rate for each member
    stratified_null: Condorcet | None = None  # one for each member in each stratum
    accuracy: Accuracy | None = None
    mean_error: MeanError | None = None


def study_errors(
    errors: ArrayLike,
    names: Sequence[str] | None = None,
    *,
    sites: ArrayLike | None = None,
    strata: ArrayLike | None = None,
    seed: int = 0,
) -> ErrorStudy:
    """`errors` is (items, members): 1 where wrong, 0 where right, NaN where there is no vote.

    A data frame's columns name the members. Items with no vote at all are left out.
    """
    table = binary_errors(errors)
    if names is None:
        names = [str(name) for name in getattr(errors, "columns", range(table.shape[1]))]
    if len(names) != table.shape[1]:
        raise InputError(f"give one name for each of the {table.shape[1]} members")
    judged = ~np.isnan(table).all(axis=1)
    site = group_codes("sites", sites, len(table))[judged]
    stratum = None if strata is None else group_codes("strata", strata, len(table))[judged]
    table = table[judged]

    wrong, right = table == 1, table == 0
    wrongs, rights = wrong.sum(axis=1), right.sum(axis=1)

    def share(hits: NDArray[np.bool_], among: NDArray[np.bool_] | slice = slice(None)) -> Rate:
        if sites is None:
            return rate(hits[among].sum(), len(hits[among]))
        return rate_over_sites(hits[among], site[among])

    alone_right = right[(rights == 1) & (wrongs > 0)].sum(axis=0).tolist()
    alone_wrong = wrong[(wrongs == 1) & (rights > 0)].sum(axis=0).tolist()
    members = []
    for index, name in enumerate(names):
        voted = wrong[:, index] | right[:, index]
        error_rate = share(wrong[:, index], voted)
        members.append(Member(name, error_rate, alone_right[index], alone_wrong[index]))
    all_wrong, any_wrong = share(rights == 0), share(wrongs > 0)
    if not len(table):
        return ErrorStudy(members, all_wrong, any_wrong, dependence(table))
    error_rates = np.array([member.errors.value or 0 for member in members])
    return ErrorStudy(
        members,
        all_wrong,
        any_wrong,
        dependence(table, site, seed),
        null=condorcet(table, None, site),
        stratified_null=None if stratum is None else condorcet(table, stratum, site),
        accuracy=accuracy_by_size(table),
        mean_error=mean_error_by_size(table, error_rates),
    )
