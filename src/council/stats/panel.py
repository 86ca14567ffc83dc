"""Any panel of raters, test suites or judges: its agreement and, given the truth, its errors."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from council.stats.ballots import Ballots
from council.stats.error_study import ErrorStudy, study_errors
from council.stats.inputs import Floats
from council.stats.kappa import Kappa, fleiss_kappa, pair_kappas, tallies

MAX_PAIRED = 50  # raters whose pairs are listed
MAX_CLASSES = 20  # gold classes that are studied one by one
SPARSE = 0.5  # a convention: the share of missing votes beyond which a panel is sparse


@dataclass(frozen=True)
class RaterPair:
    first: str
    second: str
    kappa: Kappa


@dataclass(frozen=True)
class Panel:
    """The parts from `accuracy` on need gold labels."""

    items: int
    raters: list[str]
    labels: list[str]
    votes: int
    missing: int
    abstentions: dict[str, int]
    fleiss: Kappa | None
    pairs: list[RaterPair]
    accuracy: float | None = None  # of the commonest vote; a tie shares the credit
    pooled: ErrorStudy | None = None  # its stratified null is by gold class
    by_class: dict[str, ErrorStudy] = field(default_factory=dict)  # by gold label


def panel(ballots: Ballots, seed: int = 0) -> Panel:
    codes, raters, labels = ballots.codes, ballots.raters, ballots.labels
    votes = int((codes >= 0).sum())
    pairs = []
    if len(raters) <= MAX_PAIRED:
        for first, second, kappa in pair_kappas(codes, len(labels)):
            pairs.append(RaterPair(raters[first], raters[second], kappa))
    result = Panel(
        items=len(codes),
        raters=raters,
        labels=labels,
        votes=votes,
        missing=codes.size - votes - sum(ballots.abstentions.values()),
        abstentions=ballots.abstentions,
        fleiss=fleiss_kappa(codes, len(labels)),
        pairs=pairs,
    )
    judged = (ballots.gold >= 0) & (codes >= 0).any(axis=1)
    if not judged.any():
        return result
    known = replace(ballots, codes=codes[judged], gold=ballots.gold[judged])
    errors = np.where(known.codes < 0, np.float32("nan"), known.codes != known.gold[:, None])
    classes: list[int] = np.unique(known.gold).tolist()
    strata = None
    by_class = {}
    if 1 < len(classes) <= MAX_CLASSES:
        strata = known.gold
        for code in classes:
            by_class[labels[code]] = _study(errors[known.gold == code], raters, None, seed)
    return replace(
        result,
        accuracy=_plurality_accuracy(known),
        pooled=_study(errors, raters, strata, seed),
        by_class=by_class,
    )


def _study(errors: Floats, raters: list[str], strata: ArrayLike | None, seed: int) -> ErrorStudy:
    """Where most votes are missing, the eigenvalues of φ are mostly noise, and are left out."""
    study = study_errors(errors, raters, strata=strata, seed=seed)
    if np.isnan(errors).mean() <= SPARSE:
        return study
    kish_only = replace(
        study.dependence, n_eff_eigen=None, n_eff_eigen_interval=None, participation=None
    )
    return replace(study, dependence=kish_only)


def _plurality_accuracy(ballots: Ballots) -> float:
    credit, done = 0.0, 0
    for tally in tallies(ballots.codes, len(ballots.labels)):
        leads = tally == tally.max(axis=1, keepdims=True)
        gold = ballots.gold[done : done + len(tally)]
        gold_leads = leads[np.arange(len(tally)), gold]
        credit += float((gold_leads / leads.sum(axis=1)).sum())
        done += len(tally)
    return credit / done
