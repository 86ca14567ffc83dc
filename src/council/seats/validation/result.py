"""What validation found. Figures are in each measurand's own unit."""

from __future__ import annotations

from typing import Literal

from council.contract.check import Check, Outcome
from council.contract.record import Record
from council.seats.validation.experiment import Level, Tier
from council.seats.validation.spec import MeasurandSpec, SceneSpec

QUESTION = "Does it match a physical experiment?"
BLIND_SPOT = "Model error smaller than the uncertainties, and phenomena that no experiment covers."


def check_id(experiment: str, case: str, measurand: str) -> str:
    return f"{experiment}.{case}.{measurand}"


class Conformity(Record):
    """A decision that follows JCGM 106."""

    decision: Literal["conform", "not conform", "undecided"]
    limit: float  # on |E|
    guard_band: float
    probability: float  # that the model's error lies within the limit
    origin: Literal["user", "convention"]
    reason: str


class Trace(Record):
    times: list[float]  # s
    measured: list[float]
    simulated: list[float]


class Comparison(Record):
    """One measurand of one case. For a trace each figure is an RMS over time."""

    case: str
    measurand: str
    unit: str
    simulated: float  # S
    measured: float  # D
    error: float  # E = S - D
    u_num: float
    u_input: float  # Monte Carlo (JCGM 101)
    u_input_first_order: float  # GUM
    input_interval: tuple[float, float]  # shortest 95% interval of S's shift by the inputs
    u_d: float
    u_val: float
    floor: float  # set by the measurand's definition
    repeats: int
    degrees_of_freedom: float | None  # of u_val; None where every uncertainty is known
    convergence: str  # how S behaves as dt is refined
    explained: bool  # |E| is within twice the larger of u_val and the floor
    intended: bool  # within the intended use; otherwise it makes no check
    conformity: Conformity | None
    trace: Trace | None = None


class Calibrated(Record):
    name: str
    value: float  # SI
    uncertainty: float
    unit: str


class Misfit(Record):
    """What calibration left over in one of its own cases."""

    case: str
    measurand: str
    unit: str
    error: float
    u_d: float


class Setup(Record):
    """The calibrated validation cases: enough to run them again on another solver."""

    scene: SceneSpec
    measurands: dict[str, MeasurandSpec]
    values: dict[str, dict[str, float]]  # for each case, each name in the scene
    dt: float
    order: int
    scheme: str | None


class Compared(Record):
    """One experiment."""

    name: str
    title: str
    credit: str
    provenance: str
    tier: Tier
    phenomena: tuple[str, ...]
    outcome: Outcome
    message: str
    parameters: list[Calibrated] = []
    misfits: list[Misfit] = []
    comparisons: list[Comparison] = []  # empty where it could not be run
    notes: list[str] = []
    setup: Setup | None = None


class Coverage(Record):
    """A row of the PIRT."""

    phenomenon: str
    importance: Level
    knowledge: Level
    experiments: list[str]  # those that gave figures


class Validation(Record):
    outcome: Outcome  # not applicable where no requirement was stated
    message: str
    checks: list[Check] = []
    experiments: list[Compared] = []
    pyramid: dict[Tier, list[str]] = {}  # from unit to system: experiments that gave figures
    context: str = ""
    risk: Level | None = None
    pirt: list[Coverage] = []  # most important first
    uncovered: list[str] = []  # of high or medium importance, with no experiment
    notes: list[str] = []
