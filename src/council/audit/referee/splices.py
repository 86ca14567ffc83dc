"""Faults at a single node, spliced from a rival's motion and the target's."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.seat import Trial
from council.contract.solver import Trajectory

Shown = Sequence[Trajectory]


def forgives(trial: Trial, said: Check | Trial, wrong: Shown, right: Shown) -> bool:
    """Whether a judge that failed `wrong` passes each node's share of it.

    It is asked only where the failure is so wide that a mean or a sum would still show some share.
    """
    if not (isinstance(said, Check) and said.bound == "at most" and said.measured):
        return False
    if said.limit is None or [x.shape for x, _ in wrong] != [x.shape for x, _ in right]:
        return False

    def passes(node: int) -> bool:
        shown = [_spliced(bad, good, node) for bad, good in zip(wrong, right, strict=True)]
        with np.errstate(all="ignore"):
            check = trial.judge(shown)
        return isinstance(check, Check) and check.outcome == "pass"

    nodes = max((x.shape[1] for x, _ in wrong), default=0)
    return nodes > 1 and said.measured > 2 * nodes * said.limit and all(map(passes, range(nodes)))


def _spliced(bad: Trajectory, good: Trajectory, node: int) -> Trajectory:
    chosen = (np.arange(bad.positions.shape[1]) == node)[:, None]
    x, v = (np.where(chosen, a, b) for a, b in zip(bad, good, strict=True))
    return replace(good, positions=x, velocities=v)
