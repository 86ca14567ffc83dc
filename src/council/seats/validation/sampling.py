"""Monte Carlo through the model, and how far its own figures can be trusted (JCGM 101)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from council.contract.arrays import Array
from council.seats.validation.batch import rms
from council.seats.validation.calibration import Calibration
from council.seats.validation.forward_model import ForwardModel
from council.stats.uncertainty import Quantity

# A convention. Each such block of a Sobol sequence is itself evenly spread, so their scatter gives
# a sampling error. It errs on the high side, since the whole is more even than its parts.
BLOCKS = 8


def sources(model: ForwardModel, fit: Calibration) -> list[Quantity]:
    """What is drawn: the calibration's noise, one for each parameter, and then the inputs."""
    return [Quantity(0, 1)] * len(fit.parameters) + list(model.uncertain.values())


def simulate(model: ForwardModel, fit: Calibration, dt: float, draws: Array) -> Array:
    """From (draws, sources) to (draws, figures). An input also moves the fitted parameters."""
    size = len(fit.parameters)
    shift = draws[:, size:] - [each.value for each in model.uncertain.values()]
    parameters = fit.parameters + draws[:, :size] @ fit.noise.T + shift @ fit.by_inputs.T
    return model.figures(np.hstack([parameters, draws[:, size:]]), dt)


class Spread(NamedTuple):
    """Of one reading's draws. For a trace each is an RMS over time."""

    deviation: float
    deviation_error: float
    mean_error: float


def spread(drawn: Array) -> Spread:
    """`drawn` is (draws, figures), with a multiple of `BLOCKS` draws."""
    deviation = rms(drawn.std(axis=0, ddof=1))
    if not deviation:
        return Spread(0.0, 0.0, 0.0)
    blocks = (drawn - drawn.mean(axis=0)).reshape(BLOCKS, -1, drawn.shape[1])
    variance_error = np.square(blocks).mean(axis=(1, 2)).std(ddof=1) / math.sqrt(BLOCKS)
    mean_error = rms(blocks.mean(axis=1).std(axis=0, ddof=1)) / math.sqrt(BLOCKS)
    return Spread(deviation, variance_error / (2 * deviation), mean_error)
