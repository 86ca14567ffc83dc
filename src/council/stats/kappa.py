"""Kappa, always with the figures that explain it (Byrt, Bishop and Carlin, 1993)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from council.errors import InputError
from council.stats.inputs import matrix

LabelCodes = NDArray[np.int16]  # (items, raters): a label's number from 0, or -1 for no vote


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
    return _kappa(int(items), table.trace() / items, first @ second, shares, first[0] - second[0])


def pair_kappas(codes: LabelCodes, labels: int) -> Iterator[tuple[int, int, Kappa]]:
    """Cohen's kappa for each two raters that share an item."""
    columns, size = np.ascontiguousarray(codes.T + 1), labels + 1
    for i, column in enumerate(columns):
        rows = column.astype(np.intp) * size
        for j in range(i + 1, len(columns)):
            table = np.bincount(rows + columns[j], minlength=size**2).reshape(size, size)[1:, 1:]
            if table.any():
                yield i, j, cohen_kappa(table)


def tallies(codes: LabelCodes, labels: int) -> Iterator[NDArray[np.intp]]:
    """The votes for each label, (items, labels), a run of items at a time."""
    size = labels + 1
    for part in np.array_split(codes, 1 + len(codes) * max(size, codes.shape[1]) // 2**22):
        places = part + 1 + size * np.arange(len(part))[:, None]
        yield np.bincount(places.ravel(), minlength=size * len(part)).reshape(-1, size)[:, 1:]


def fleiss_kappa(codes: LabelCodes, labels: int) -> Kappa | None:
    """Over the items with two or more votes. The bias index is the widest of any pair."""
    items, agreement, shares = 0, 0.0, np.zeros(labels)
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
