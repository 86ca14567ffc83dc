"""Faults at one node, or after the first steps, spliced from a rival's motion and the parent's."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from council.contract.check import Check
from council.contract.run import Solution
from council.contract.seat import Trial

Shown = Sequence[Solution]

# A mean over n nodes shows 1/n of one node's error. The factor beyond that is a convention.
_MARGIN = 2


def forgives(trial: Trial, said: Check | Trial, wrong: Shown, right: Shown) -> bool:
    """Whether a judge that failed `wrong` passes each node's share of it.

    It is asked only where the failure is so wide that a mean or a sum would still show some share.
    """
    if not (isinstance(said, Check) and said.bound == "at most" and said.measured):
        return False
    if said.limit is None or _shapes(wrong) != _shapes(right):
        return False

    def passes(node: int) -> bool:
        shown = [good.spliced(bad, node) for bad, good in zip(wrong, right, strict=True)]
        with np.errstate(all="ignore"):
            check = trial.judge(shown)
        return isinstance(check, Check) and check.outcome == "pass"

    nodes = max((solution.parts for solution in wrong), default=0)
    wide_failure = said.measured > _MARGIN * nodes * said.limit
    if nodes <= 1 or not wide_failure:
        return False
    return all(passes(node) for node in range(nodes))


def stops_early(trial: Trial, wrong: Shown, right: Shown) -> bool:
    """Whether a judge that failed `wrong` passes it once its first few steps are right."""
    if _shapes(wrong) != _shapes(right):
        return False
    answers = zip(trial.runs, right, wrong, strict=True)
    shown = [run.wrong_only_later(good, bad) for run, good, bad in answers]
    with np.errstate(all="ignore"):
        check = trial.judge(shown)
    return isinstance(check, Check) and check.outcome == "pass"


def _shapes(shown: Shown) -> list[tuple[int, ...]]:
    return [solution.arrays[0].shape for solution in shown]
