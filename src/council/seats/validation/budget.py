"""E = S - D and its uncertainty budget, following ASME V&V 20."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from council.contract.arrays import Array
from council.seats.validation import sampling
from council.seats.validation.batch import COARSENINGS, rms
from council.seats.validation.calibration import Calibration
from council.seats.validation.forward_model import ForwardModel
from council.seats.validation.measurements import MeasuredReading
from council.seats.validation.result import Comparison, Conformity, Sampling, Trace
from council.seats.validation.spec import Requirement
from council.stats.conformity import COVERAGE_FACTOR, decide
from council.stats.convergence import DOUBTFUL_SAFETY, convergence
from council.stats.uncertainty import effective_degrees, first_order, shortest_interval, sobol_draws

GCI_DIVISOR = 1.15  # ASME V&V 20: from the GCI, an expanded figure, to a standard uncertainty
NEGLIGIBLE = 0.1  # a share of u_val that moves it by under 1%
MOST_DEGREES = 1e6  # convention: with more degrees of freedom an uncertainty counts as known
SAMPLING_ERRORS = 2.4  # that a decision must withstand: Student's 95% factor for eight blocks


@dataclass(frozen=True, eq=False)
class _Simulated:
    """What the solver gave for one reading. The last axis is its figures."""

    refined: Array  # (3, ·) at dt, 2 dt and 4 dt, each calibrated at its own step
    drawn: Array  # (draws, ·), with no draws where nothing is uncertain
    parts: Array  # (sources, ·): independent first-order uncertainties
    degrees: list[float]  # of each source


def budget(model: ForwardModel, fit: Calibration, dt: float) -> list[Comparison]:
    """The draws are doubled until every figure that makes a check is stable (JCGM 101, 7.9)."""
    value, by_parameters, by_inputs = model.linearised(fit.parameters, dt)
    coarse = model.coarse_figures(fit.parameters, dt)
    refined = np.vstack([value, coarse + (by_parameters @ fit.by_coarsening).T])
    # An input acts twice: on the case itself, and through the parameters that were fitted with it.
    known = first_order(by_inputs + by_parameters @ fit.by_inputs, list(model.uncertain.values()))
    noise = [np.linalg.norm(by_parameters @ factor, axis=1) for factor, _ in fit.by_noise]
    degrees = [math.inf, *(count for _, count in fit.by_noise)]
    parts = np.vstack([known, *noise])

    def compared(drawn: Array) -> list[Comparison]:
        columns = map(model.batch.split, (refined, drawn, parts))
        return [
            _comparison(model, reading, _Simulated(steps, draws, own, degrees))
            for reading, steps, draws, own in zip(model.readings, *columns, strict=True)
        ]

    drawn = np.empty((0, len(value)))
    sources = sampling.sources(model, fit)
    if not sources:
        return compared(drawn)
    for doublings in range(model.batch.MOST_DOUBLINGS + 1):
        further = sobol_draws(sources, model.experiment.draws << doublings)[len(drawn) :]
        drawn = np.vstack([drawn, sampling.simulate(model, fit, dt, further)])
        comparisons = compared(drawn)
        if all(each.sampling and each.sampling.stable for each in comparisons if each.intended):
            break
    return comparisons


def _numerical(refined: Array, order: int | None) -> tuple[float, str]:
    """u_num, and how S behaves under refinement. A trace's changes count by their RMS."""
    series = refined[:, 0]
    if refined.shape[1] > 1:
        series = np.cumsum([0, *map(rms, np.diff(refined, axis=0))])
    study = convergence([1, *COARSENINGS], series, formal_order=order)
    band = DOUBTFUL_SAFETY * float(np.ptp(series)) if study.band is None else study.band
    return band / GCI_DIVISOR, study.kind


def _comparison(model: ForwardModel, reading: MeasuredReading, simulated: _Simulated) -> Comparison:
    observable = reading.observable
    figures = simulated.refined[0]
    measured = reading.value
    shifts = simulated.drawn - figures
    spread = sampling.spread(shifts) if len(shifts) else sampling.Spread(0.0, 0.0, 0.0)
    u_num, kind = _numerical(simulated.refined, model.batch.order)
    u_input = spread.deviation
    u_d = rms(reading.u_d)
    u_val = math.hypot(u_num, u_input, u_d)
    sources = [*map(rms, simulated.parts), u_num, rms(reading.stated)]
    degrees = effective_degrees(
        np.square([*sources, rms(np.linalg.norm(reading.scatter, axis=1))]),
        [*simulated.degrees, math.inf, math.inf, max(len(reading.repeats) - 1, 1)],
    )
    if observable.times is None:
        size_s, size_d = figures[0], measured[0]
        error = size_s - size_d
        trace = None
    else:
        size_s, size_d = figures.std(), measured.std()
        error = rms(figures - measured)
        trace = Trace(
            times=observable.times.tolist(), measured=measured.tolist(), simulated=figures.tolist()
        )
    u = max(u_val, reading.floor)
    requirement = observable.measurand.requirement or model.experiment.requirement
    settled = kind != "diverging" or u_num < NEGLIGIBLE * u

    def conformity_at(u_input: float) -> Conformity | None:
        if not requirement:
            return None
        u = max(math.hypot(u_num, u_input, u_d), reading.floor)
        return _conformity(requirement, error, size_d, u, degrees, settled)

    doubt = SAMPLING_ERRORS * spread.deviation_error
    extremes = conformity_at(max(u_input - doubt, 0)), conformity_at(u_input + doubt)
    decided = len({each.decision for each in extremes if each}) < 2
    conformity = conformity_at(u_input)
    if conformity and not decided:
        conformity = conformity.model_copy(update={"decision": "undecided"})
    # So many independent draws would fix a normal spread about this closely.
    precise = u_input * spread.deviation_error <= u_val**2 / math.sqrt(model.experiment.draws)
    sampled = None
    if len(shifts):
        shift = shifts.mean(axis=0)
        sampled = Sampling(
            draws=len(shifts),
            mean=rms(shift) if trace else size_s + shift[0],
            mean_error=spread.mean_error,
            u_input_error=spread.deviation_error,
            stable=decided and precise,
        )
    return Comparison(
        case=observable.case,
        measurand=observable.name,
        unit=observable.measurand.unit,
        simulated=size_s,
        measured=size_d,
        error=error,
        u_num=u_num,
        u_input=u_input,
        u_input_first_order=rms(np.linalg.norm(simulated.parts, axis=0)),
        input_interval=shortest_interval(shifts.ravel()) if sampled else (0.0, 0.0),
        u_d=u_d,
        u_val=u_val,
        floor=reading.floor,
        repeats=len(reading.repeats),
        degrees_of_freedom=degrees if degrees < MOST_DEGREES else None,
        convergence="negligible" if settled and kind == "diverging" else kind,
        explained=abs(error) <= COVERAGE_FACTOR * u,
        intended=observable.measurand.intended,
        conformity=conformity,
        trace=trace,
        sampling=sampled,
    )


def _conformity(
    requirement: Requirement, error: float, measured: float, u: float, degrees: float, settled: bool
) -> Conformity:
    """Where S has no limit under refinement, u_num bounds nothing and nothing is decided."""
    limit = requirement.limit(measured)
    decision = decide(error, u, -limit, limit, degrees)
    return Conformity(
        decision=decision.verdict if settled else "undecided",
        limit=limit,
        guard_band=decision.guard_band,
        probability=decision.probability,
        origin=requirement.origin,
        reason=requirement.reason,
    )
