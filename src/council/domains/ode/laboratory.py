"""One integrator as a laboratory: it measures the same spirals and limit cycles as the others."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Curve, Figure
from council.contract.measurements import REPLICATES, Measurand, Measurements, Reading
from council.contract.record import Record
from council.contract.solver import Solver
from council.domains.ode.card import OdeCard
from council.domains.ode.planning import controlled, stepped, tightest
from council.domains.ode.run import OdeRun
from council.domains.ode.system import Linear, System
from council.domains.ode.systems import LimitCycle
from council.errors import SolverError, Unsupported
from council.transports.load import bundled_card, open_solver

ENGINES = (
    *("ode-rk4", "ode-adams", "ode-gauss"),
    *("ode-rk23", "ode-rk45", "ode-dop853", "ode-radau", "ode-bdf", "ode-lsoda"),
)
QUANTITIES = [
    Measurand(name="frequency", unit="1/time", plotted=True),
    Measurand(name="decay rate", unit="1/time", plotted=True),
    Measurand(name="radius of the cycle", unit="y"),
    Measurand(name="phase on the cycle", unit="rad"),
]
PERTURBATION = 0.1  # of each replicate's rates, either way
# The spin and the rate of decay or growth. The first two make a Youden pair.
_SCENES = {"nominal": (2.0, 0.3), "slow": (1.7, 0.3), "damped": (2.0, 0.8)}
_WORK_STEPS = (16, 32, 64, 128, 256, 512)


class OdeDesign(Record):
    """The same for every integrator."""

    step: float = 0.0625
    tolerance: float = 1e-5  # at which adaptive solvers err about as much as RK4 at that step
    end: float = 2.0


def design(card: OdeCard) -> OdeDesign:
    return OdeDesign()


def measure_peers(design: dict[str, Any], engines: list[str]) -> list[Measurements]:
    return [measure(design, name, open_solver(bundled_card(name))) for name in engines]


def measure(design: dict[str, Any], name: str, solver: Solver) -> Measurements:
    study = OdeDesign.model_validate(design)
    scenes, skipped = {}, {}
    for scene in _SCENES:
        try:
            scenes[scene] = _reading(study, scene, solver)
        except (Unsupported, SolverError) as error:
            skipped[scene] = str(error)
    return Measurements(
        engine=name,
        lineage=solver.card.descent,
        dt=study.step,
        conditions=f"at a step of {study.step:g} or a tolerance of {study.tolerance:g}",
        quantities=QUANTITIES,
        scenes=scenes if not skipped else {},
        skipped=skipped,
        figures=[_work_and_precision(study, name, solver)],
    )


def _reading(study: OdeDesign, scene: str, solver: Solver) -> Reading:
    random = np.random.default_rng(list(scene.encode()))
    rates = np.array(_SCENES[scene]) * (
        1 + random.uniform(-PERTURBATION, PERTURBATION, (REPLICATES, 2))
    )
    measured, true = [], []
    for spin, rate in rates.tolist():
        spiral = Linear(np.array([[-rate, -spin], [spin, -rate]]))
        cycle = LimitCycle(rate, spin, chirp=0.0, radius=0.5)
        size, angle = _polar(study, solver, spiral, np.array([1.0, 0.0]))
        radius, phase = _polar(study, solver, cycle, cycle.start())
        measured.append([angle / study.end, -math.log(size) / study.end, radius, phase])
        true.append([spin, rate, np.hypot(*cycle.start(study.end)), spin * study.end])
    names = [quantity.name for quantity in QUANTITIES]
    errors = np.subtract(measured, true)
    return Reading(
        reference=dict(zip(names, np.mean(true, axis=0).tolist(), strict=True)),
        errors=dict(zip(names, errors.T.tolist(), strict=True)),
    )


def _polar(study: OdeDesign, solver: Solver, system: System, y0: Array) -> tuple[float, float]:
    """The radius at the end, and the angle that was covered."""
    card = solver.card
    if card.adaptive:
        run = controlled(card, system, y0, np.linspace(0, study.end, 5), study.tolerance)
    else:
        run = stepped(card, system, y0, np.arange(0, study.end + study.step / 2, study.step))
    with np.errstate(all="ignore"):
        y = solver.solve(run).y
    radius = float(np.hypot(*y[-1]))
    if not (np.isfinite(y).all() and 0 < radius < 10):
        raise Unsupported("its solution was no spiral")
    return radius, float(np.unwrap(np.arctan2(y[:, 1], y[:, 0]))[-1])


def _work_and_precision(study: OdeDesign, name: str, solver: Solver) -> Figure:
    cycle = LimitCycle(growth=0.8, spin=2.0, chirp=1.0, radius=0.5)
    calls, errors = [], []
    for run in _work_runs(solver.card, cycle, study.end):
        try:
            with np.errstate(all="ignore"):
                solution = solver.solve(run)
        except (Unsupported, SolverError):
            continue
        if solution.finite:
            calls.append(solution.calls)
            errors.append(np.abs(solution.y[-1] - cycle.start(study.end)).max())
    return Figure(
        caption="Work and precision on a limit cycle: lower and further left is better. "
        "Jacobians and linear algebra are not counted.",
        x_label="calls of f",
        y_label="error at the end",
        scale="log",
        curves=[Curve(label=name, x=calls, y=errors)],
    )


def _work_runs(card: OdeCard, cycle: LimitCycle, end: float) -> Iterator[OdeRun]:
    if card.adaptive:
        for tolerance in np.geomspace(1e-3, tightest(card), len(_WORK_STEPS)).tolist():
            yield controlled(card, cycle, cycle.start(), np.array([0, end]), tolerance)
    else:
        for steps in _WORK_STEPS:
            yield stepped(card, cycle, cycle.start(), np.linspace(0, end, steps + 1))
