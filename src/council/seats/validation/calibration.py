"""Weighted least squares through the solver under test."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import least_squares

from council.contract.arrays import Array
from council.seats.runner import NoFigure
from council.seats.validation.bench import Bench

MOST_RUNS = 40
WORST_CONDITION = 1e4  # of the Jacobian with unit rows; finite differences resolve no more


@dataclass(frozen=True, eq=False)
class Calibration:
    """The fit, and how it moves, to first order, with everything that it rests on."""

    parameters: Array  # (P,), as a bench's points hold them
    residual: Array  # (figures,) S - D
    by_inputs: Array  # (P, uncertain inputs)
    by_coarsening: Array  # (P, 2): the change that a fit at 2 dt and at 4 dt would show
    by_noise: list[tuple[Array, float]]  # (P, any) factors of the covariance, with their degrees

    @classmethod
    def none(cls, inputs: int) -> Calibration:
        return cls(np.zeros(0), np.zeros(0), np.zeros((0, inputs)), np.zeros((0, 2)), [])

    @property
    def noise(self) -> Array:
        """(P, P): a square root of the covariance that the measurements give the parameters."""
        size = len(self.parameters)
        factors = np.hstack([np.zeros((size, size)), *(factor for factor, _ in self.by_noise)])
        return np.linalg.qr(factors.T).R.T


def calibrate(bench: Bench, start: Array, dt: float) -> Calibration:
    measured = np.concatenate([reading.value for reading in bench.readings])
    weight = 1 / np.concatenate(
        [np.maximum(r.u_d, r.floor or r.u_d.mean() / 4) for r in bench.readings]
    )
    linearised = lru_cache(MOST_RUNS)(lambda *at: bench.linearised(np.array(at), dt))

    def misfit(parameters: Array) -> Array:
        try:
            return np.asarray(weight * (linearised(*parameters)[0] - measured))
        except NoFigure:
            return np.full(len(measured), np.inf)  # the search then takes a shorter step

    linearised(*start)  # where the guesses give no figure, that is the message
    fit = least_squares(
        lambda change: misfit(start + change),
        np.zeros(len(start)),
        lambda change: weight[:, None] * linearised(*(start + change))[1],
        ftol=1e-4,
        xtol=1e-4,
        max_nfev=MOST_RUNS,
    )
    parameters = start + fit.x
    value, jacobian, by_inputs = linearised(*parameters)
    _require_same_signs(bench, value)
    _require_determined(bench, weight[:, None] * jacobian)
    gain = np.linalg.pinv(weight[:, None] * jacobian) * weight
    remaining = weight * (jacobian @ gain @ (value - measured))
    if np.linalg.norm(remaining) > 0.1 * np.hypot(1, np.linalg.norm(fit.fun)):
        raise NoFigure("The calibration did not converge. Give guesses nearer the truth.")
    point = bench.point(parameters)[None]
    coarse = np.vstack([bench.figures(point, dt, coarsening) for coarsening in (2, 4)])
    return Calibration(
        parameters,
        value - measured,
        -gain @ by_inputs,
        gain @ (value - coarse).T,
        _noise(bench, gain),
    )


def _require_same_signs(bench: Bench, value: Array) -> None:
    for reading, fitted in zip(bench.readings, bench.rig.split(value), strict=True):
        probe, measured = reading.probe, reading.value[0]
        directed = probe.measurand.kind in ("deflection", "force")
        if directed and fitted[0] * measured < 0 and abs(measured) > 10 * reading.u_d[0]:
            raise NoFigure(
                f"In case {probe.case}, {probe.name} is measured as {measured:.3g} "
                f"{probe.measurand.unit}, but the scene moves the other way. Check the direction "
                "of its force, or give `recording.sign`."
            )


def _require_determined(bench: Bench, weighted: Array) -> None:
    """Refuse a mix of parameters that the cases leave free, or unknown to a factor of e."""
    size = weighted.shape[1]
    rows = np.linalg.norm(weighted, axis=1, keepdims=True)
    balanced = weighted / np.maximum(rows, 1)
    for matrix, least in ((weighted, 1.0), (balanced, 1 / WORST_CONDITION)):
        padded = np.vstack([matrix, np.zeros((size, size))])
        _, singular, directions = np.linalg.svd(padded, full_matrices=False)
        if singular[-1] < least:
            shares = zip(bench.experiment.parameters, np.abs(directions[-1]), strict=True)
            loose = ", ".join(name for name, share in shares if share > 0.1)
            raise NoFigure(
                f"The calibration cases do not determine {loose}. Move one that is known to "
                "`inputs`, add a case or a measurand, or give guesses nearer the truth."
            )


def _noise(bench: Bench, gain: Array) -> list[tuple[Array, float]]:
    """Figures of one repeat err together, so each case's scatter enters as a whole."""
    scatter: dict[str, Array] = {}
    factors = []
    for reading, part in zip(bench.readings, bench.rig.split(gain), strict=True):
        case = reading.probe.case
        scatter[case] = scatter.get(case, 0) + part @ reading.scatter
        factors.append((part * reading.stated, np.inf))
    return factors + [(factor, max(factor.shape[1] - 1, 1)) for factor in scatter.values()]
