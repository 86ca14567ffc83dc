"""The absolute tolerance: it must govern a small solution, and it must be read at all."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import LOOSEST, controlled, promised, tightest
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.study import TIGHTENING
from council.domains.ode.system import Affine
from council.domains.ode.systems import ProtheroRobinson

SIZE = 2.0**-20  # of the small solution. A power of two leaves the rounding as it was
END = 4.0
# Conventions. Most solvers take the very same steps on the small solution, and have the same error.
OWN_ERRORS, TOLERANCES = 10, 100
_SCENE = "a forced linear system, scaled down"
_CAUSE = "`atol` is ignored, or exchanged with `rtol`"
_REMEDY = "A solver that has only one tolerance should be given the smaller of the two."


def plan(card: OdeCard, effort: Effort) -> Iterator[Trial]:
    if not card.adaptive:
        yield Trial.not_applicable("atol", "The card declares fixed steps.")
        return
    # It is linear, so that a numerical Jacobian is right whatever its increment.
    system, times = ProtheroRobinson(stiffness=1.0), np.array([0, END])
    plain = controlled(card, system, system.start(), times, tightest(card))
    scaled = Affine(system, SIZE * np.eye(3), np.zeros(3))
    small = replace(plain, system=scaled, y0=scaled.forth(plain.y0), atol=SIZE * plain.atol)

    def judge(solutions: Sequence[OdeSolution]) -> Check | Trial:
        usual, seen = solutions
        error = float(np.abs(scaled.back(seen.y) - system.exact(times)).max())
        limit = OWN_ERRORS * plain.error_of(usual) + TOLERANCES * promised(card, plain)
        if not limit < usual.motion / 2:
            reason = "Even on a solution of size 1, its error is too large to judge."
            return Check(outcome="not-applicable", message=reason)
        what = (
            f"On a solution of size {SIZE:.0g}, with an atol to match, the relative error is {{}}"
        )
        check = Check.against(error, limit, "", "convention", what, signal=usual.motion)
        if check.outcome == "fail":
            return check.model_copy(update={"message": f"{check.message} {_REMEDY}"})
        if TIGHTENING * small.rtol > LOOSEST:
            return check
        return _is_read(small, check)

    yield Trial("atol", _SCENE, [plain, small], judge, _CAUSE)


def _is_read(tight: OdeRun, passed: Check) -> Trial:
    """Where loosening both tolerances changes the steps, so must loosening `atol` alone."""
    loose_atol = replace(tight, atol=SIZE * LOOSEST, may_fail=True)
    loose_both = replace(loose_atol, rtol=LOOSEST)

    def judge(solutions: Sequence[OdeSolution]) -> Check:
        both, first, second = solutions
        if _same(first, both) or not _same(first, second):
            return passed
        message = (
            f"With atol at {tight.atol:.2g} and at {loose_atol.atol:.2g}, it makes the same calls "
            "and gives the same bits, though `rtol` changes them."
        )
        return Check(outcome="fail", message=message, cause="`atol` is ignored")

    return Trial("atol", _SCENE, [loose_both, tight, loose_atol], judge, _CAUSE)


def _same(first: OdeSolution, second: OdeSolution) -> bool:
    return first.calls == second.calls and np.array_equal(first.y, second.y)
