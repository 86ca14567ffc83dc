"""How far a panel's members err together, and how many independent members that leaves."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from council.errors import InputError
from council.stats.bootstrap import BLOCKS, DRAWS, Bootstrap, Codes, group_codes
from council.stats.inputs import Floats, matrix
from council.stats.rates import Interval

MAX_MEMBERS = 1000  # a convention: the φ matrix grows with the square of this
FEW = 5  # a convention: errors at fewer sites than this give no estimate
_NO_VARIANCE = 1e-12  # a convention: a variance below this share of the mean square is rounding

# Conventions that bound the memory and the time of the bootstrap.
_NUMBERS = 8_000_000  # held at once
_FEWEST_BLOCKS = 20  # however many members there are
_MANY_MEMBERS = 100  # a larger panel gets `_FEWER_DRAWS`
_FEWER_DRAWS = DRAWS // 5


@dataclass(frozen=True)
class Dependence:
    """All estimates are None where `reason` says why there are none. Intervals are 95%."""

    items: int
    sites: int
    members: int
    k: int  # the members with a φ: those that neither never nor always err
    phi: list[list[float | None]]  # between all members, over the items that both judged
    reason: str = ""
    mean_phi: float | None = None
    mean_phi_interval: Interval | None = None
    p_value: float | None = None  # two-sided, of a mean φ of zero
    n_eff: float | None = None  # Kish: k / (1 + (k - 1) φ̄), capped at k
    n_eff_interval: Interval | None = None
    n_eff_eigen: float | None = None  # k / λ_max of the φ matrix
    n_eff_eigen_interval: Interval | None = None
    participation: float | None = None  # (Σ λ)² / Σ λ²
    complementary: bool = False  # φ̄ < 0, so the cap holds


def error_matrix(errors: ArrayLike) -> Floats:
    table = matrix("errors", errors)
    if table.shape[1] > MAX_MEMBERS:
        raise InputError(
            f"{table.shape[1]:,} members are more than the limit of {MAX_MEMBERS:,}; "
            "give one row for each item and one column for each member"
        )
    return table


def mean_phi(errors: ArrayLike) -> float | None:
    """The mean correlation between members' errors, with no interval."""
    phi = _phi(_moments(error_matrix(errors)))
    mean = float(_mean(phi))
    return None if np.isnan(mean) else mean


def dependence(errors: ArrayLike, sites: ArrayLike | None = None, seed: int = 0) -> Dependence:
    """`errors` is (items, members): 1 where wrong, 0 where right, NaN where there is no vote.

    Signed errors in any unit serve too. Items that share a site are resampled together.
    """
    table = error_matrix(errors)
    site = group_codes("sites", sites, len(table))
    rows = max(1, _NUMBERS // max(table.shape[1], 1))
    moments = _moments(table[:0])
    for start in range(0, len(table), rows):
        moments += _moments(table[start : start + rows])
    phi = _phi(moments)
    varies = ~np.isnan(phi.diagonal())
    result = Dependence(
        items=len(table),
        sites=int(site.max(initial=-1)) + 1,
        members=table.shape[1],
        k=int(varies.sum()),
        phi=np.where(np.isnan(phi), None, phi.clip(-1, 1)).tolist(),  # type: ignore[call-overload]
    )
    table, phi = table[:, varies], phi[np.ix_(varies, varies)]
    wrong = (np.nan_to_num(table) != 0).sum(axis=1)
    if result.k < 2:
        return replace(result, reason="fewer than two members are sometimes right, sometimes wrong")
    sites_with_errors = len(np.unique(site[wrong > 0]))
    if sites_with_errors < FEW:
        return replace(result, reason=f"there are fewer than {FEW} separate errors")
    if np.isnan(_mean(phi)):
        return replace(result, reason="no two members judged enough of the same items")
    return _estimated(result, table, phi, site, seed)


def _estimated(
    result: Dependence, table: Floats, phi: Floats, site: Codes, seed: int
) -> Dependence:
    k = result.k
    mean = float(_mean(phi))
    largest = float(_largest(phi))

    numbers_in_a_block = 4 * k * k  # four moments for each pair of members
    blocks = min(BLOCKS, max(_FEWEST_BLOCKS, _NUMBERS // numbers_in_a_block))
    draws = DRAWS if k <= _MANY_MEMBERS else _FEWER_DRAWS
    bootstrap = Bootstrap.over(site, seed, blocks, draws)
    moments = [_moments(table[items]) for items in bootstrap.members()]
    # A small sample looks too independent, for want of a site at which every member errs.
    items_in_a_site = round(len(table) / result.sites)
    moments.append(_moments(np.full((items_in_a_site, k), np.nanmax(table))))
    means, roots = _draws(np.stack(moments), bootstrap.weights)

    low, high = bootstrap.interval(means, mean)
    least, most = _root_interval(bootstrap, 1 + (k - 1) * means, roots, 1 + (k - 1) * mean, largest)
    beyond = min((means <= 0).sum(), (means >= 0).sum())
    return replace(
        result,
        mean_phi=mean,
        mean_phi_interval=(low, high),
        p_value=min(1.0, 2 * (int(beyond) + 1) / (len(means) + 1)),
        n_eff=_kish(k, mean),
        n_eff_interval=(_kish(k, high), _kish(k, low)),
        n_eff_eigen=k / min(largest, k),
        n_eff_eigen_interval=(k / min(most, k), k / min(max(least, 1), k)),
        participation=float(k * k / (_filled(phi) ** 2).sum()),
        complementary=mean < 0,
    )


def _root_interval(
    bootstrap: Bootstrap, divisors: Floats, roots: Floats, divisor: float, root: float
) -> Interval:
    """The interval of λ_max, from its draws and those of Kish's divisor, 1 + (k - 1) φ̄.

    λ_max is that divisor plus an excess, which is never negative. Camps among the members give an
    excess, but so does noise, and resampling adds noise again. So the lower end counts only the
    excess that is sure, and the upper end takes the second rise off twice.
    """
    low, high = bootstrap.interval(divisors, divisor)
    excess = root - divisor
    _, noisy_excess = bootstrap.interval(roots - divisors, excess)
    sure_excess = max(2 * excess - noisy_excess, 0)
    rise = np.median(roots) - root
    _, most = bootstrap.interval(roots - 2 * rise, root)
    return min(low + sure_excess, root), max(most, high)


def _draws(moments: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """φ̄ and λ_max in each draw that defines them."""
    means, roots = [], []
    for part in np.array_split(weights, 1 + len(weights) * moments[0].size // _NUMBERS):
        phi = _phi(np.tensordot(part, moments, 1))
        phi = phi[~np.isnan(_mean(phi))]
        means.append(_mean(phi))
        roots.append(_largest(phi))
    return np.concatenate(means), np.concatenate(roots)


def _moments(errors: Floats) -> Floats:
    """For each pair, over the items that both judged: n, Σx, Σx² and Σxy."""
    present = (~np.isnan(errors)).astype(float)
    x = np.nan_to_num(errors).astype(float)
    return np.stack([present.T @ present, x.T @ present, (x * x).T @ present, x.T @ x])


def _phi(moments: Floats) -> Floats:
    """Pearson's correlation over the items that both judged.

    On a handful of shared items that is biased, and undefined unless both err there. So a pair that
    shares under half of a member's items takes each one's mean and SD from all of its own items.
    """
    n, x, xx, xy = np.moveaxis(moments, -3, 0)
    variance = n * xx - x * x
    sd = np.sqrt(np.where(variance > _NO_VARIANCE * n * xx, variance, np.nan))
    shared = np.clip((n * xy - x * x.mT) / (sd * sd.mT), -1, 1)
    count, total, spread = _own(n), _own(x), _own(sd)
    sparse = 2 * n < np.maximum(count, count.mT)
    if not sparse.any():
        return shared
    with np.errstate(invalid="ignore"):
        mean, spread = total / count, spread / count
        covariance = (xy - mean * x.mT - x * mean.mT) / n + mean * mean.mT
    return np.where(sparse, covariance / (spread * spread.mT), shared)


def _own(by_pair: Floats) -> Floats:
    """Each member's figure over all of its own items: the diagonal, as a column."""
    return by_pair.diagonal(axis1=-2, axis2=-1)[..., None]


def _mean(phi: Floats) -> Floats:
    """The mean over the pairs that have a φ."""
    rows, columns = np.triu_indices(phi.shape[-1], 1)
    pairs = phi[..., rows, columns]
    known = (~np.isnan(pairs)).sum(axis=-1)
    with np.errstate(invalid="ignore"):
        return np.clip(np.nansum(pairs, axis=-1) / known, -1, 1)


def _filled(phi: Floats) -> Floats:
    """With the mean in place of each pair that has no φ."""
    filled = np.where(np.isnan(phi), _mean(phi)[..., None, None], phi.clip(-1, 1))
    return np.where(np.eye(phi.shape[-1]), 1.0, filled)


def _largest(phi: Floats) -> Floats:
    return np.linalg.eigvalsh(_filled(phi))[..., -1].astype(float)


def _kish(k: int, mean: float) -> float:
    return k / (1 + (k - 1) * max(mean, 0))
