"""Weighted least squares through the solver under test."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.optimize import least_squares

from council.contract.arrays import Array
from council.seats.runner import NoFigure
from council.seats.validation.batch import rms
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.measurements import MeasuredReading

# Every number here is a convention.
MOST_RUNS = 40
TOLERANCE = 1e-4  # relative: a smaller change in the misfit or in the parameters ends the search
CONVERGED = 0.1  # the share of the misfit that one more step may still remove
WORST_CONDITION = 1e4  # of the Jacobian with unit rows; finite differences resolve no more
LEAST_SHARE = 0.25  # of a reading's mean u_D: no figure of it is weighted as if known better
CLEAR_SIGN = 10  # times u_D: the sign of a figure this large is beyond doubt
LOOSE_SHARE = 0.1  # of an undetermined direction: a parameter with more of it is named


@dataclass(frozen=True, eq=False)
class Calibration:
    """The fit, and how it moves, to first order, with everything that it rests on."""

    parameters: Array  # (P,), as a forward model's points hold them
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


def calibrate(model: ForwardModel, start: Array, dt: float) -> Calibration:
    measured = np.concatenate([reading.value for reading in model.readings])
    weight = 1 / np.concatenate([_spread(reading) for reading in model.readings])
    linearised = lru_cache(MOST_RUNS)(lambda *at: model.linearised(np.array(at), dt))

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
        ftol=TOLERANCE,
        xtol=TOLERANCE,
        max_nfev=MOST_RUNS,
    )
    parameters = start + fit.x
    value, jacobian, by_inputs = linearised(*parameters)
    _require_same_signs(model, value)
    _require_determined(model, weight[:, None] * jacobian)
    gain = np.linalg.pinv(weight[:, None] * jacobian) * weight
    remaining = weight * (jacobian @ gain @ (value - measured))
    if np.linalg.norm(remaining) > CONVERGED * np.hypot(1, np.linalg.norm(fit.fun)):
        raise NoFigure("The calibration did not converge. Give guesses nearer the truth.")
    coarse = model.coarse_figures(parameters, dt)
    return Calibration(
        parameters,
        value - measured,
        -gain @ by_inputs,
        gain @ (value - coarse).T,
        _noise(model, gain),
    )


def _spread(reading: MeasuredReading) -> Array:
    """The uncertainty by which each figure is weighted.

    A trace's scatter is pooled. Otherwise the samples at which a few repeats happen to agree would
    rule the fit, and their agreement would pass for its precision.
    """
    pooled = rms(np.linalg.norm(reading.scatter, axis=1))
    spread = np.hypot(np.full(len(reading.value), pooled), reading.stated)
    least = reading.floor or LEAST_SHARE * spread.mean()
    return np.asarray(np.maximum(spread, least))


def _require_same_signs(model: ForwardModel, value: Array) -> None:
    for reading, fitted in zip(model.readings, model.batch.split(value), strict=True):
        observable = reading.observable
        measured = reading.value[0]
        directed = observable.measurand.kind in ("deflection", "force") and model.experiment.scene
        opposite = fitted[0] * measured < 0
        if directed and opposite and abs(measured) > CLEAR_SIGN * reading.u_d[0]:
            raise NoFigure(
                f"In case {observable.case}, {observable.name} is measured as {measured:.3g} "
                f"{observable.measurand.unit}, but the scene moves the other way. Check the "
                "direction of its force, or give `recording.sign`."
            )


def _require_determined(model: ForwardModel, weighted: Array) -> None:
    """Refuse a mix of parameters that the cases leave free, or unknown to a factor of e."""
    size = weighted.shape[1]
    rows = np.linalg.norm(weighted, axis=1, keepdims=True)
    balanced = weighted / np.maximum(rows, 1)
    for matrix, least in ((weighted, 1.0), (balanced, 1 / WORST_CONDITION)):
        padded = np.vstack([matrix, np.zeros((size, size))])
        _, singular, directions = np.linalg.svd(padded, full_matrices=False)
        if singular[-1] < least:
            shares = zip(model.experiment.parameters, np.abs(directions[-1]), strict=True)
            loose = ", ".join(name for name, share in shares if share > LOOSE_SHARE)
            raise NoFigure(
                f"The calibration cases do not determine {loose}. Move one that is known to "
                "`inputs`, add a case or a measurand, or give guesses nearer the truth."
            )


def _noise(model: ForwardModel, gain: Array) -> list[tuple[Array, float]]:
    """Figures of one repeat err together, so each case's scatter enters as a whole."""
    scatter: dict[str, Array] = {}
    factors = []
    for reading, part in zip(model.readings, model.batch.split(gain), strict=True):
        case = reading.observable.case
        scatter[case] = scatter.get(case, 0) + part @ reading.scatter
        factors.append((part * reading.stated, np.inf))
    return factors + [(factor, max(factor.shape[1] - 1, 1)) for factor in scatter.values()]
