"""What validation found. Figures are in each measurand's own unit."""

from __future__ import annotations

from typing import Literal

from council.contract.check import Check, Outcome
from council.contract.record import Record
from council.seats.validation.experiment import Level, Tier
from council.seats.validation.models import ModelSpec, OdeSpec, PdeSpec, Schedule
from council.seats.validation.spec import MeasurandSpec, SceneSpec

QUESTION = "Does it match a physical experiment?"
BLIND_SPOT = "Model error smaller than the uncertainties, and phenomena that no experiment covers."
CALIBRATION = "calibration data"  # as a source of uncertainty

# Both are conventions. A fault is claimed where it moves a figure by twice the voter's limit of
# 2·u_val, so that a real measurement would show it 39 times in 40. Up to a size of one half, that
# margin also covers the bend of a figure that goes as one over the quantity.
CLAIM_MARGIN = 2
LARGEST_CLAIM = 0.5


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


class Sampling(Record):
    """The Monte Carlo method's own figures. Each error is a standard one, due to sampling."""

    draws: int
    mean: float  # of S; for a trace, the RMS of its shift from S
    mean_error: float
    u_input_error: float
    stable: bool  # u_val is known well enough, and that error could not change the decision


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
    sampling: Sampling | None = None  # None where nothing is uncertain, so nothing was drawn


class Calibrated(Record):
    name: str
    value: float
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

    scene: SceneSpec | None = None  # the model is one of these three
    ode: OdeSpec | None = None
    pde: PdeSpec | None = None
    measurands: dict[str, MeasurandSpec]
    values: dict[str, dict[str, float]]  # for each case, each constant in SI
    schedules: dict[str, Schedule] = {}
    dt: float
    order: int | None
    scheme: str | None

    @property
    def model(self) -> ModelSpec:
        model = self.scene or self.ode or self.pde
        assert model
        return model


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
    setup: Setup | None = None  # None too for a plain function, in which the solver has no part
    dt: float | None = None  # s: the finest step


class Resolved(Record):
    """What the experiments can tell of one quantity. Sizes are shares of that quantity."""

    family: str
    name: str
    text: str  # the fault, with {} for its size
    size: float | None  # the smallest fault that is claimed; None beyond `LARGEST_CLAIM`
    by: str  # the check that resolves it
    needed: float | None  # the smallest that would use up a requirement; None likewise
    needed_by: str
    too_coarse: bool  # such a fault is smaller than any that is claimed


class Cause(Record):
    """One input or parameter, or else the calibration's measurements."""

    name: str
    effect: float | None  # of 1% more, in the figure's unit; for a trace, an RMS
    share: float | None  # of u_input²: Sobol's total index. None for what is not drawn
    half_width: float | None  # of the share's 95% interval


class Sensitive(Record):
    case: str
    measurand: str
    unit: str
    causes: list[Cause]


class Influences(Record):
    """What one experiment's figures depend on."""

    experiment: str
    message: str = ""  # why there are no figures
    figures: list[Sensitive] = []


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
    resolved: list[Resolved] = []  # the faults that the seat claims
    influences: list[Influences] = []  # from the sensitivity seat, in a full run

    @property
    def uses_solver(self) -> bool:
        """Whether any figure came from the solver, and not from a plain function."""
        return any(each.setup for each in self.experiments)
