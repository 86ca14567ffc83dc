"""What a user declares: experiments, and the use that the solver is meant for."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from itertools import combinations, pairwise
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, FiniteFloat, field_validator, model_validator

from council.contract.card import NonNegative, Positive
from council.contract.record import Record
from council.errors import InputError
from council.seats.validation import units
from council.seats.validation.formula import NumberOrFormula, names
from council.seats.validation.models import FunctionSpec, ModelSpec, OdeSpec, PdeSpec
from council.seats.validation.models import Path as DrivePath
from council.seats.validation.spec import COORDINATE, MeasurandSpec, Requirement, SceneSpec

Tier = Literal["unit", "benchmark", "subsystem", "system"]
Level = Literal["high", "medium", "low"]
Identifier = Annotated[str, Field(pattern=r"^\w[\w.%+-]*$", coerce_numbers_to_str=True)]
_ALL_TIME = (-math.inf, math.inf)


class Input(Record):
    """A quantity known apart from the experiment."""

    value: FiniteFloat
    uncertainty: NonNegative = 0.0  # standard, whatever the distribution
    distribution: Literal["normal", "uniform", "triangular"] = "normal"
    unit: units.UnitText = ""  # of both; SI by default


class Parameter(Record):
    """A quantity that calibration finds."""

    guess: FiniteFloat
    unit: str = ""  # of the guess and the result. In a scene both are SI, and this is only a label
    signed: bool = False  # may cross zero; otherwise it keeps the guess's sign

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if not self.guess:
            raise ValueError("the guess sets the search's scale; give one that is not zero")
        return self


class RecordedDrive(Record):
    column: str  # of each case's recordings
    unit: units.UnitText = ""


def _in_order(path: DrivePath) -> DrivePath:
    times = [time for time, _ in path]
    if not times or any(later <= earlier for earlier, later in pairwise(times)):
        raise ValueError("give points [time, value] whose times rise")
    return path


Drive = RecordedDrive | Annotated[DrivePath, AfterValidator(_in_order)]


class Case(Record):
    role: Literal["calibration", "validation"]
    set: dict[str, NumberOrFormula] = {}  # names in the scene that differ from case to case
    measurands: tuple[Identifier, ...] = ()  # by default all
    recordings: tuple[str, ...] = ()  # a file for each repeat; else the table's rows of this name
    span: tuple[FiniteFloat, FiniteFloat] | None = None  # s on the recordings' clock
    duration: Positive | None = None  # s, in place of the model's
    start: FiniteFloat | None = None  # in place of the recording's
    drives: dict[str, Drive] = {}  # in place of the experiment's

    @field_validator("role", mode="before")
    @classmethod
    def _one_role(cls, role: object) -> object:
        if isinstance(role, list | tuple) or role == "both":
            raise ValueError(
                "a case cannot both calibrate and validate; give `calibration` or `validation`"
            )
        return role


class Recording(Record):
    """How to read a table of readings against time."""

    time: str
    # Several columns are averaged. With none, each measurand has a column in its own unit.
    value: str | tuple[str, ...] = ()
    unit: units.UnitText | None = None
    time_unit: units.UnitText = "s"
    start: FiniteFloat | None = None  # s on its clock at the model's t = 0; by default row one
    sign: Literal[1, -1] = 1  # -1 where the model's axis points the other way

    @model_validator(mode="after")
    def _has_units(self) -> Self:
        if bool(self.value) != (self.unit is not None):
            raise ValueError("give `value` and `unit` together")
        if units.unit(self.time_unit).dimension != units.TIME:
            raise ValueError("give a `time_unit` such as s, ms or min")
        return self


class Experiment(Record):
    title: str = ""
    credit: str = ""
    provenance: str = ""  # how the figures were derived and the cases split
    tier: Tier = "unit"
    phenomena: tuple[str, ...] = ()
    table: str | None = None  # a row for each repeat: `case`, and a column for each measurand
    recording: Recording | None = None
    scene: SceneSpec | None = None  # the model is one of these four
    ode: OdeSpec | None = None
    pde: PdeSpec | None = None
    function: FunctionSpec | None = None
    drives: dict[str, Drive] = {}  # names that change with time
    inputs: dict[str, Input | FiniteFloat] = {}
    parameters: dict[str, Parameter] = {}
    measurands: Annotated[dict[Identifier, MeasurandSpec], Field(min_length=1)]
    cases: dict[Identifier, Case]
    requirement: Requirement | None = None
    draws: Annotated[int, Field(ge=32, le=100_000)] = 256  # the first, by Monte Carlo

    @property
    def model(self) -> ModelSpec:
        model = self.scene or self.ode or self.pde or self.function
        assert model
        return model

    def suits(self, domain: str) -> bool:
        """Whether a solver of that domain may list it. A function needs none of the solver."""
        return bool(self.function) or domain == self.model.DOMAIN

    def drives_of(self, case: str) -> dict[str, Drive]:
        return self.drives | self.cases[case].drives

    def measurands_of(self, case: str) -> list[str]:
        return list(dict.fromkeys(self.cases[case].measurands or self.measurands))

    def parameter_unit(self, name: str) -> units.Unit:
        return units.unit("" if self.scene else self.parameters[name].unit)

    def files(self) -> list[Path]:
        named = [self.table, self.function.python if self.function else None]
        for case in self.cases.values():
            named += case.recordings
        return sorted({Path(name) for name in named if name})

    def within(self, folder: Path) -> Experiment:
        """The same, with its files' names taken as relative to `folder`."""
        cases = {}
        for name, case in self.cases.items():
            recordings = tuple(str(folder / file) for file in case.recordings)
            cases[name] = case.model_copy(update={"recordings": recordings})
        table = self.table and str(folder / self.table)
        function = self.function
        if function:
            function = function.model_copy(update={"python": str(folder / function.python)})
        return self.model_copy(update={"table": table, "cases": cases, "function": function})

    def readings(self, role: str | None = None) -> list[tuple[str, str]]:
        """Each (case, measurand) that was measured."""
        pairs = []
        for name, case in self.cases.items():
            if role in (None, case.role):
                pairs += [(name, measurand) for measurand in self.measurands_of(name)]
        return pairs

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if sum(map(bool, (self.scene, self.ode, self.pde, self.function))) != 1:
            raise ValueError("give exactly one model: `scene`, `ode`, `pde` or `function`")
        if self.function and not self.function.python.endswith(".py"):
            raise ValueError("`function.python` must name a file that ends in .py")
        for name in self.parameters:
            try:
                self.parameter_unit(name)
            except ValueError as error:
                raise ValueError(f"parameter {name}: {error}") from None
        return self

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        for name, case in self.cases.items():
            unknown = set(case.measurands) - self.measurands.keys()
            if unknown:
                raise ValueError(f"case {name} lists {min(unknown)}; add it to `measurands`")
            self._require_one_meaning(name)
            self._require_values(name)
        return self

    def _require_one_meaning(self, case: str) -> None:
        meanings = {
            "an input": set(self.inputs),
            "a parameter": set(self.parameters),
            "a drive": set(self.drives_of(case)),
            f"a name of the {self.model.KEY}'s own": self.model.own_names,
        }
        for one, other in combinations(meanings, 2):
            both = meanings[one] & meanings[other]
            if both:
                raise ValueError(f"{min(both)} is both {one} and {other}; keep one")

    def _require_values(self, name: str) -> None:
        case, model, drives = self.cases[name], self.model, self.drives_of(name)
        changing = drives.keys() | model.own_names
        fixed = model.fixed_names | names(tuple(drives.values())) | case.set.keys()
        if fixed & changing:
            raise ValueError(
                f"{min(fixed & changing)} changes in the course of a run, but is set or used where "
                "a constant must stand; use another name there"
            )
        used = model.names | names(tuple(drives.values()))
        given_by_case = case.set.keys() | drives.keys()
        wanted = (used - given_by_case) | names(case.set)
        unknown = wanted - self.inputs.keys() - self.parameters.keys()
        if unknown:
            raise ValueError(
                f"case {name} gives no value for {min(unknown)}; "
                "add it to `inputs`, `parameters`, `drives` or the case's `set`"
            )
        read = names(tuple(each.of for each in self.measurands.values()))
        idle = given_by_case - used - read
        if idle and not self.function:
            raise ValueError(f"case {name} sets {min(idle)}, which the {model.KEY} does not use")

    @model_validator(mode="after")
    def _measurands_fit(self) -> Self:
        for name, measurand in self.measurands.items():
            try:
                _require_readable(measurand, self.model)
            except ValueError as error:
                raise ValueError(f"measurand {name}: {error}") from None
        return self

    @model_validator(mode="after")
    def _data_declared(self) -> Self:
        for name, measurand in self.readings():
            case, read = self.cases[name], self.measurands[measurand]
            if case.recordings and not self.recording:
                raise ValueError(f"case {name} has recordings; say how to read them in `recording`")
            recorded = any(isinstance(d, RecordedDrive) for d in self.drives_of(name).values())
            if not case.recordings and (read.is_trace or recorded or case.span or not self.table):
                raise ValueError(f"case {name} needs `recordings`, or rows in a `table`")
            if case.recordings and read.kind == "force":
                raise ValueError(
                    f"case {name}: a force at a depth comes from the `table`; "
                    "for a recorded one, give `kind: force-trace`"
                )
            if case.recordings and self.recording:
                _require_like_units(measurand, read, self.recording, bool(self.scene))
        return self

    @model_validator(mode="after")
    def _roles_apart(self) -> Self:
        if not self.readings("validation"):
            raise ValueError("give at least one case with `role: validation`")
        if bool(self.parameters) != bool(self.readings("calibration")):
            raise ValueError("`parameters` and cases with `role: calibration` need each other")
        self.require_separate_recordings(Path)
        return self

    def require_separate_recordings(self, identity: Callable[[str], Hashable]) -> None:
        """No sample may both calibrate and validate. Files with one `identity` are the same."""
        files = {name: set(map(identity, case.recordings)) for name, case in self.cases.items()}
        for (one, first), (other, second) in combinations(self.cases.items(), 2):
            first_start, first_end = first.span or _ALL_TIME
            second_start, second_end = second.span or _ALL_TIME
            overlap = max(first_start, second_start) < min(first_end, second_end)
            if first.role != second.role and overlap and files[one] & files[other]:
                raise InputError(
                    f"cases {one} and {other} would calibrate and validate on the same "
                    "recording; give them different files, or spans that do not overlap"
                )


def _require_readable(measurand: MeasurandSpec, model: ModelSpec) -> None:
    axes = len(model.box) if isinstance(model, PdeSpec) else 0
    if len(measurand.point) != axes:
        raise ValueError("a `pde` needs a `point` with a number for each axis, and no other does")
    if isinstance(model, PdeSpec):
        if measurand.kind not in ("value", "trace"):
            raise ValueError("a `pde` gives a `value` or a `trace`; choose one")
        for place, (low, high) in zip(measurand.point, model.box.values(), strict=True):
            if not low <= place <= high or low == high:
                raise ValueError("its `point` must lie in the `box`, whose ends must rise")
    if not isinstance(model, SceneSpec):
        if measurand.kind in ("force", "force-trace"):
            raise ValueError("outside a scene, give `kind: value` or `trace`, and a formula `of`")
        return
    if measurand.of:
        raise ValueError("in a scene, give a `node` and an `axis` in place of `of`")
    if max(measurand.node, measurand.relative_to or 0) >= len(model.nodes):
        raise ValueError(f"it must name nodes from 0 to {len(model.nodes) - 1}")
    if measurand.kind in ("deflection", "trace", "value"):
        measurand.require_dimension(COORDINATE)


def _require_like_units(
    name: str, measurand: MeasurandSpec, recording: Recording, in_scene: bool
) -> None:
    if measurand.kind in ("frequency", "decay-rate"):  # these come from a signal in any unit
        if not recording.value:
            raise ValueError(f"{name} is taken from `recording.value`; give it, with its `unit`")
    elif recording.unit is not None:
        both = {units.unit(recording.unit).dimension, measurand.conversion.dimension}
        if len(both) > 1 and not (in_scene and both == set(COORDINATE)):
            raise ValueError(
                f"the recording is in {recording.unit}, but {name} is in {measurand.unit}; leave "
                "out `recording.value` and `unit`, and each measurand reads a column of its own"
            )


class Phenomenon(Record):
    importance: Level
    knowledge: Level


class IntendedUse(Record):
    """The context of use and its risk (ASME V&V 40), and the ranked phenomena (a PIRT)."""

    context: str = ""
    risk: Level | None = None
    phenomena: dict[str, Phenomenon] = {}
