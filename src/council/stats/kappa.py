"""Kappa, always with the figures that explain it (Byrt, Bishop and Carlin, 1993)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.inputs import matrix

LabelCodes = NDArray[np.int16]  # (items, raters): a label's number from 0, or -1 for no vote

_NUMBERS = 2**22  # held at once in a tally; a convention that bounds memory


@dataclass(frozen=True)
class Kappa:
    items: int
    agreement: float
    chance: float
    kappa: float | None  # undefined, not zero, where every vote is the same
    pabak: float
    prevalence_index: float | None  # for two labels: the first's share less the second's
    bias_index: float | None  # for two labels: the difference between raters' shares of the first


def cohen_kappa(counts: ArrayLike) -> Kappa:
    """From the square table of how often one rater gave the row's label, the other the column's."""
    table = matrix("counts", counts)
    if table.shape[0] != table.shape[1] or not (table.min(initial=0) >= 0 and table.sum() > 0):
        raise InputError("Cohen's kappa needs a square table of counts, not all zero")
    items = table.sum()
    first, second = table.sum(axis=1) / items, table.sum(axis=0) / items
    shares = (first + second) / 2
    agreement = table.trace() / items
    chance = first @ second
    return _kappa(int(items), agreement, chance, shares, bias=first[0] - second[0])


def pair_kappas(codes: LabelCodes, labels: int) -> Iterator[tuple[int, int, Kappa]]:
    """Cohen's kappa for each two raters that share an item."""
    # Shift the codes so that no vote is 0. Its row and its column are then cut off each table.
    by_rater = np.ascontiguousarray(codes.T + 1)
    size = labels + 1
    for first, votes in enumerate(by_rater):
        row_starts = votes.astype(np.intp) * size
        for second in range(first + 1, len(by_rater)):
            counts = np.bincount(row_starts + by_rater[second], minlength=size**2)
            table = counts.reshape(size, size)[1:, 1:]
            if table.any():
                yield first, second, cohen_kappa(table)


def tallies(codes: LabelCodes, labels: int) -> Iterator[NDArray[np.intp]]:
    """The votes for each label, (items, labels), a run of items at a time."""
    size = labels + 1
    runs = 1 + len(codes) * max(size, codes.shape[1]) // _NUMBERS
    for run in np.array_split(codes, runs):
        # Each item has `size` counters in a row, of which the first is for no vote.
        places = run + 1 + size * np.arange(len(run))[:, None]
        counts = np.bincount(places.ravel(), minlength=size * len(run))
        yield counts.reshape(-1, size)[:, 1:]


def fleiss_kappa(codes: LabelCodes, labels: int) -> Kappa | None:
    """Over the items with two or more votes. The bias index is the widest of any pair."""
    items = 0
    agreement = 0.0
    shares = np.zeros(labels)
    for tally in tallies(codes, labels):
        tally = tally[tally.sum(axis=1) > 1]
        votes = tally.sum(axis=1)
        items += len(tally)
        agreement += ((tally * (tally - 1)).sum(axis=1) / (votes * (votes - 1))).sum()
        shares += (tally / votes[:, None]).sum(axis=0)
    if not items:
        return None
    shares /= items
    cast = (codes >= 0).sum(axis=0)
    leaning = (codes == 0).sum(axis=0)[cast > 0] / cast[cast > 0]
    return _kappa(items, agreement / items, float(shares @ shares), shares, np.ptp(leaning))


def _kappa(
    items: int, agreement: float, chance: float, shares: NDArray[np.float64], bias: float
) -> Kappa:
    labels = max(len(shares), 2)
    return Kappa(
        items,
        float(agreement),
        float(chance),
        kappa=float((agreement - chance) / (1 - chance)) if chance < 1 else None,
        pabak=float((labels * agreement - 1) / (labels - 1)),
        prevalence_index=float(2 * shares[0] - 1) if labels == 2 else None,
        bias_index=float(bias) if labels == 2 else None,
    )
