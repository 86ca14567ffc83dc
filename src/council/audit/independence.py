"""How many independent votes the seats amount to, on faults and on twins apart."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from council.audit.advice import advise, headline
from council.audit.independence_records import ErrorType, Independence, SeatPair, Slice
from council.contract.domain import DOMAINS, module_name
from council.contract.seat import Channels
from council.mutation.records import FAIL, NOT_APPLICABLE, Column, Matrix, Row
from council.stats.dependence import dependence
from council.stats.error_study import study_errors
from council.stats.inputs import Floats
from council.stats.kappa import Kappa, cohen_kappa, fleiss_kappa
from council.stats.rates import rate_over_sites

# Difficulty is the labeller's error size. Binning on the votes themselves would force φ below zero.
# The edges are a convention.
DIFFICULTY = {
    "error under 10⁻⁶": 1e-6,
    "error 10⁻⁶ to 10⁻³": 1e-3,
    "error 10⁻³ to 10⁻¹": 1e-1,
    "error of 10⁻¹ or more": np.inf,
}


def audit(
    matrix: Matrix, channels: Mapping[str, Channels], modules: Mapping[str, Collection[str]]
) -> Independence:
    """`modules` holds, for each seat, the dotted names that it imports, directly or not.

    A seat errs on a fault unless it fails it, and on a twin when it fails it. So an inconclusive
    vote is a miss, as it is in the rates of the mutation seat.
    """
    columns = [column for column in matrix.columns if _applying_checks(column)]
    faults = [row for row in matrix.rows if row.truth == "faulty" and row.item.kind != "decoy"]
    twins = [row for row in matrix.rows if row.truth == "correct"]
    accept = _error_type(faults, columns, on_faults=True)
    reject = _error_type(twins, columns, on_faults=False)
    votes = _fired(faults + twins, columns).astype(np.int16)
    seats = [column.seat for column in columns]
    pairs = []
    for (i, first), (j, second) in combinations(enumerate(seats), 2):
        common_modules = set(modules.get(first, ())) & set(modules.get(second, ()))
        pair = SeatPair(
            first=first,
            second=second,
            phi_false_accept=accept.seats.dependence.phi[i][j],
            phi_false_reject=reject.seats.dependence.phi[i][j],
            kappa=_kappa(votes[:, i], votes[:, j]),
            code=sorted(filter(_is_own, common_modules)),
            declared=_shared(channels.get(first, Channels()), channels.get(second, Channels())),
        )
        pairs.append(pair)
    return Independence(
        seats=seats,
        false_accept=accept,
        false_reject=reject,
        fleiss=fleiss_kappa(votes, 2),
        channels=pairs,
        advice=advise(accept, reject, pairs),
    )


def _applying_checks(column: Column) -> list[int]:
    """The positions of the seat's checks that apply to the parent."""
    return [index for index, letter in enumerate(column.parent) if letter != NOT_APPLICABLE]


def _kappa(first: np.ndarray, second: np.ndarray) -> Kappa | None:
    """Of two seats' votes, each 1 for a failure and otherwise 0."""
    if not len(first):
        return None
    cell = 2 * first + second
    table = np.bincount(cell, minlength=4).reshape(2, 2)
    return cohen_kappa(table)


def _is_own(module: str) -> bool:
    """Whether sharing it says anything: every seat must use the contract."""
    packages = {"council", "council.seats", "council.domains"}
    for domain in DOMAINS:
        packages |= {f"council.domains.{domain}", module_name(domain, "seats")}
    common = ("council.contract.", "council.errors.", "council.modules.")
    return module not in packages and not f"{module}.".startswith(common)


def _shared(first: Channels, second: Channels) -> Channels:
    common = {}
    for name, own in first:
        common[name] = tuple(sorted(set(own) & set(getattr(second, name))))
    return Channels(**common)


def _fired(rows: Sequence[Row], columns: Sequence[Column]) -> Floats:
    votes = [[row.fired(column.seat) for column in columns] for row in rows]
    return np.array(votes, dtype=float).reshape(len(rows), len(columns))


def _checks_fired(rows: Sequence[Row], columns: Sequence[Column]) -> tuple[list[str], Floats]:
    """A check has no vote on an item to which it does not apply."""
    names = []
    positions = []
    for column in columns:
        for index in _applying_checks(column):
            names.append(f"{column.seat}/{column.checks[index]}")
            positions.append((column.seat, index))
    votes = []
    for row in rows:
        votes.append([row.votes[seat][index] for seat, index in positions])
    letters = np.array(votes, dtype=str)
    fired = np.where(letters == NOT_APPLICABLE, np.nan, letters == FAIL)
    return names, fired.reshape(len(rows), len(names))


def _error_type(rows: Sequence[Row], columns: Sequence[Column], *, on_faults: bool) -> ErrorType:
    """To fire is an error on a twin. On a fault, the error is not to fire."""
    errors = _fired(rows, columns)
    names, check_errors = _checks_fired(rows, columns)
    if on_faults:
        errors = 1 - errors
        check_errors = 1 - check_errors
    sites = np.array([row.item.site for row in rows])
    levels = np.array([_difficulty(row) for row in rows])
    strata = levels if on_faults else None
    seats = study_errors(errors, [column.seat for column in columns], sites=sites, strata=strata)

    def slices(groups: Sequence[str], order: Sequence[str]) -> list[Slice]:
        found = []
        for name in order:
            if name in groups:
                inside = np.array(groups) == name
                found.append(_slice(name, errors[inside], sites[inside], on_faults))
        return found

    families = [row.item.family for row in rows]
    council = seats.all_wrong if on_faults else seats.any_wrong
    return ErrorType(
        items=len(rows),
        n_eff=seats.dependence.n_eff,
        n_eff_interval=seats.dependence.n_eff_interval,
        sentence=headline(seats.dependence, council, on_faults),
        council=council,
        seats=seats,
        checks=study_errors(check_errors, names, sites=sites, strata=strata),
        by_family=slices(families, sorted(set(families))),
        by_difficulty=slices(levels.tolist(), list(DIFFICULTY)) if on_faults else [],
    )


def _difficulty(row: Row) -> str:
    """An error that is not finite is stored as None, and belongs with the largest."""
    for name, upper_edge in DIFFICULTY.items():
        if row.error is not None and row.error < upper_edge:
            return name
    return list(DIFFICULTY)[-1]


def _slice(name: str, errors: Floats, sites: Floats, on_faults: bool) -> Slice:
    council = errors.all(axis=1) if on_faults else errors.any(axis=1)
    return Slice(
        name=name,
        council=rate_over_sites(council, sites),
        seat_errors=errors.sum(axis=0).astype(int).tolist(),
        dependence=dependence(errors, sites),
    )
