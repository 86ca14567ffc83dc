"""A test of one cause of a failure: that the solver reads the Jacobian the wrong way round."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from council.contract.check import Check
from council.contract.seat import Effort, Trial
from council.domains.ode.run import OdeRun, OdeSolution
from council.domains.ode.system import Misreported

Judge = Callable[[Sequence[OdeSolution]], Check]

_CURED = (
    " It passes when the Jacobian is handed over transposed, so it reads the Jacobian transposed. "
    "Row i holds the derivatives of f[i]."
)


def jacobian_trial(
    effort: Effort, id: str, scene: str, runs: Sequence[OdeRun], judge: Judge, cause: str
) -> Trial:
    """One that fails is run again with the Jacobian transposed. That changes only its words."""

    def first(solutions: Sequence[OdeSolution]) -> Check | Trial:
        check = judge(solutions)
        if check.outcome != "fail" or not any(solution.jacobians for solution in solutions):
            return check

        def second(again: Sequence[OdeSolution]) -> Check:
            if judge(again[: len(runs)]).outcome != "pass":
                return check
            words = {"message": check.message + _CURED, "cause": "a transposed Jacobian"}
            return check.model_copy(update=words)

        return Trial(id, scene, [*map(_transposed, runs), *runs], second, cause)

    return Trial(id, scene, runs, judge if effort == "short" else first, cause)


def _transposed(run: OdeRun) -> OdeRun:
    return replace(run, system=Misreported(run.system, plain=0, transposed=1), may_fail=True)
