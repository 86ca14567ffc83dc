"""E = S - D and its uncertainty budget, following ASME V&V 20."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from council.contract.arrays import Array
from council.seats.validation.apparatus import Requirement
from council.seats.validation.bench import Bench
from council.seats.validation.calibration import Calibration
from council.seats.validation.measurements import Reading
from council.seats.validation.result import Comparison, Conformity, Trace
from council.seats.validation.rig import rms
from council.stats.conformity import COVERAGE_FACTOR, decide
from council.stats.convergence import DOUBTFUL_SAFETY, convergence
from council.stats.uncertainty import (
    Quantity,
    effective_degrees,
    first_order,
    monte_carlo,
    shortest_interval,
)

GCI_DIVISOR = 1.15  # from the GCI, an expanded figure, to a standard uncertainty
NEGLIGIBLE = 0.1  # a share of u_val that moves it by under 1%


@dataclass(frozen=True, eq=False)
class _Simulated:
    """What the solver gave for one reading. The last axis is its figures."""

    refined: Array  # (3, ·) at dt, 2 dt and 4 dt, each calibrated at its own step
    drawn: Array  # (draws, ·)
    parts: Array  # (sources, ·): independent first-order uncertainties
    degrees: list[float]  # of each source


def budget(bench: Bench, fit: Calibration, dt: float) -> list[Comparison]:
    value, by_parameters, by_inputs = bench.linearised(fit.parameters, dt)
    point = bench.point(fit.parameters)
    coarse = np.vstack([bench.figures(point[None], dt, coarsening) for coarsening in (2, 4)])
    refined = np.vstack([value, coarse + (by_parameters @ fit.by_coarsening).T])
    drawn = _draw(bench, fit, dt) if len(point) else value[None].repeat(2, axis=0)
    # An input acts twice: on the case itself, and through the parameters that were fitted with it.
    known = first_order(by_inputs + by_parameters @ fit.by_inputs, list(bench.uncertain.values()))
    noise = [np.linalg.norm(by_parameters @ factor, axis=1) for factor, _ in fit.by_noise]
    degrees = [math.inf, *(count for _, count in fit.by_noise)]
    columns = (bench.rig.split(array) for array in (refined, drawn, np.vstack([known, *noise])))
    return [
        _comparison(bench, reading, _Simulated(steps, draws, parts, degrees))
        for reading, steps, draws, parts in zip(bench.readings, *columns, strict=True)
    ]


def _draw(bench: Bench, fit: Calibration, dt: float) -> Array:
    size, inputs = len(fit.parameters), list(bench.uncertain.values())

    def model(draws: Array) -> Array:
        shift = draws[:, size:] - [each.value for each in inputs]
        parameters = fit.parameters + draws[:, :size] @ fit.noise.T + shift @ fit.by_inputs.T
        return bench.figures(np.hstack([parameters, draws[:, size:]]), dt)

    return monte_carlo(model, [Quantity(0, 1)] * size + inputs, bench.experiment.draws)


def _numerical(refined: Array, order: int | None) -> tuple[float, str]:
    """u_num, and how S behaves under refinement. A trace's changes count by their RMS."""
    series = refined[:, 0]
    if refined.shape[1] > 1:
        series = np.cumsum([0, *map(rms, np.diff(refined, axis=0))])
    study = convergence([1, 2, 4], series, formal_order=order)
    band = DOUBTFUL_SAFETY * float(np.ptp(series)) if study.band is None else study.band
    return band / GCI_DIVISOR, study.kind


def _comparison(bench: Bench, reading: Reading, simulated: _Simulated) -> Comparison:
    probe, card = reading.probe, bench.runner.card
    s, d = simulated.refined[0], reading.value
    shifts = simulated.drawn - s
    u_num, kind = _numerical(simulated.refined, None if card.adaptive else card.order)
    u_input, u_d = rms(shifts.std(axis=0, ddof=1)), rms(reading.u_d)
    u_val = math.hypot(u_num, u_input, u_d)
    sources = [*map(rms, simulated.parts), u_num, reading.stated]
    degrees = effective_degrees(
        np.square([*sources, rms(np.linalg.norm(reading.scatter, axis=1))]),
        [*simulated.degrees, math.inf, math.inf, max(len(reading.repeats) - 1, 1)],
    )
    size_s, size_d, error, trace = s[0], d[0], s[0] - d[0], None
    if probe.times is not None:
        size_s, size_d, error = s.std(), d.std(), rms(s - d)
        trace = Trace(times=probe.times.tolist(), measured=d.tolist(), simulated=s.tolist())
    u = max(u_val, reading.floor)
    requirement = probe.measurand.requirement or bench.experiment.requirement
    settled = kind != "diverging" or u_num < NEGLIGIBLE * u
    return Comparison(
        case=probe.case,
        measurand=probe.name,
        unit=probe.measurand.unit,
        simulated=size_s,
        measured=size_d,
        error=error,
        u_num=u_num,
        u_input=u_input,
        u_input_first_order=rms(np.linalg.norm(simulated.parts, axis=0)),
        input_interval=shortest_interval(shifts.ravel()),
        u_d=u_d,
        u_val=u_val,
        floor=reading.floor,
        repeats=len(reading.repeats),
        degrees_of_freedom=degrees if degrees < 1e6 else None,
        convergence="negligible" if settled and kind == "diverging" else kind,
        explained=abs(error) <= COVERAGE_FACTOR * u,
        intended=probe.measurand.intended,
        conformity=requirement and _conformity(requirement, error, size_d, u, degrees, settled),
        trace=trace,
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
