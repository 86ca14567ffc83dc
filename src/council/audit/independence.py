"""How many independent votes the seats amount to, on faults and on twins apart."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import Literal

import numpy as np

from council.audit.advice import advise, headline
from council.audit.independence_records import ErrorType, Independence, SeatPair, Slice
from council.contract.domain import DOMAINS, module_name
from council.contract.seat import Channels
from council.mutation.records import Column, Matrix, Row
from council.stats.dependence import dependence
from council.stats.error_study import study_errors
from council.stats.inputs import Floats
from council.stats.kappa import cohen_kappa, fleiss_kappa
from council.stats.rates import rate_over_sites

# Difficulty is the labeller's error size. Binning on the votes themselves would force φ below zero.
DIFFICULTY = {
    "error under 10⁻⁶": 1e-6,
    "error 10⁻⁶ to 10⁻³": 1e-3,
    "error 10⁻³ to 10⁻¹": 1e-1,
    "error of 10⁻¹ or more": np.inf,
}

Wrong = Literal["missed", "fired"]


def audit(
    matrix: Matrix, channels: Mapping[str, Channels], modules: Mapping[str, Collection[str]]
) -> Independence:
    """`modules` holds, for each seat, the dotted names that it imports, directly or not.

    A seat errs on a fault unless it fails it, and on a twin when it fails it. So an inconclusive
    vote is a miss, as it is in the rates of the mutation seat.
    """
    columns = [column for column in matrix.columns if column.parent.strip("N")]
    faults = [row for row in matrix.rows if row.truth == "faulty" and row.item.kind != "decoy"]
    twins = [row for row in matrix.rows if row.truth == "correct"]
    accept, reject = _error_type(faults, columns, "missed"), _error_type(twins, columns, "fired")
    votes = _fired(faults + twins, columns).astype(np.int16)
    seats = [column.seat for column in columns]
    pairs = [
        SeatPair(
            first=a,
            second=b,
            phi_false_accept=accept.seats.dependence.phi[i][j],
            phi_false_reject=reject.seats.dependence.phi[i][j],
            kappa=cohen_kappa(np.bincount(2 * votes[:, i] + votes[:, j], minlength=4).reshape(2, 2))
            if len(votes)
            else None,
            code=sorted(filter(_is_own, set(modules.get(a, ())) & set(modules.get(b, ())))),
            declared=_shared(channels.get(a, Channels()), channels.get(b, Channels())),
        )
        for (i, a), (j, b) in combinations(enumerate(seats), 2)
    ]
    return Independence(
        seats=seats,
        false_accept=accept,
        false_reject=reject,
        fleiss=fleiss_kappa(votes, 2),
        channels=pairs,
        advice=advise(accept, reject, pairs),
    )


def _is_own(module: str) -> bool:
    """Whether sharing it says anything: every seat must use the contract."""
    packages = {"council", "council.seats", "council.domains"}
    for domain in DOMAINS:
        packages |= {f"council.domains.{domain}", module_name(domain, "seats")}
    common = ("council.contract.", "council.errors.", "council.modules.")
    return module not in packages and not f"{module}.".startswith(common)


def _shared(first: Channels, second: Channels) -> Channels:
    others = dict(second)
    return Channels(**{name: tuple(sorted(set(own) & set(others[name]))) for name, own in first})


def _fired(rows: Sequence[Row], columns: Sequence[Column]) -> Floats:
    votes = [[row.fired(column.seat) for column in columns] for row in rows]
    return np.array(votes, dtype=float).reshape(len(rows), len(columns))


def _checks_fired(rows: Sequence[Row], columns: Sequence[Column]) -> tuple[list[str], Floats]:
    """A check has no vote on an item to which it does not apply."""
    checks = [(c, i) for c in columns for i, outcome in enumerate(c.parent) if outcome != "N"]
    letters = np.array([[row.votes[c.seat][i] for c, i in checks] for row in rows], dtype=str)
    fired = np.where(letters == "N", np.nan, letters == "F").reshape(len(rows), len(checks))
    return [f"{column.seat}/{column.checks[i]}" for column, i in checks], fired


def _error_type(rows: Sequence[Row], columns: Sequence[Column], wrong: Wrong) -> ErrorType:
    on_faults = wrong == "missed"
    names, checks = _checks_fired(rows, columns)
    errors, checks = (1 - v if on_faults else v for v in (_fired(rows, columns), checks))
    sites = np.array([row.item.site for row in rows])
    levels = np.array([_difficulty(row) for row in rows])
    strata = levels if on_faults else None
    seats = study_errors(errors, [c.seat for c in columns], sites=sites, strata=strata)

    def slices(groups: Sequence[str], order: Sequence[str]) -> list[Slice]:
        masks = {name: np.array(groups) == name for name in order if name in groups}
        return [_slice(name, errors[at], sites[at], on_faults) for name, at in masks.items()]

    families = [row.item.family for row in rows]
    council = seats.all_wrong if on_faults else seats.any_wrong
    return ErrorType(
        items=len(rows),
        n_eff=seats.dependence.n_eff,
        n_eff_interval=seats.dependence.n_eff_interval,
        sentence=headline(seats.dependence, council, on_faults),
        council=council,
        seats=seats,
        checks=study_errors(checks, names, sites=sites, strata=strata),
        by_family=slices(families, sorted(set(families))),
        by_difficulty=slices(levels.tolist(), list(DIFFICULTY)) if on_faults else [],
    )


def _difficulty(row: Row) -> str:
    """An error that is not finite is stored as None, and belongs with the largest."""
    names, edges = list(DIFFICULTY), list(DIFFICULTY.values())[:-1]
    return names[-1 if row.error is None else np.searchsorted(edges, row.error, side="right")]


def _slice(name: str, errors: Floats, sites: Floats, on_faults: bool) -> Slice:
    council = errors.all(axis=1) if on_faults else errors.any(axis=1)
    return Slice(
        name=name,
        council=rate_over_sites(council, sites),
        seat_errors=errors.sum(axis=0).astype(int).tolist(),
        dependence=dependence(errors, sites),
    )
