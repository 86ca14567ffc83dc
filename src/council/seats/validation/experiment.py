"""What a user declares: experiments, and the use that the solver is meant for."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, FiniteFloat, field_validator, model_validator

from council.contract.card import NonNegative
from council.contract.record import Record
from council.errors import InputError
from council.seats.validation.formula import NumberOrFormula, names
from council.seats.validation.spec import LENGTHS, MeasurandSpec, Requirement, SceneSpec

Tier = Literal["unit", "benchmark", "subsystem", "system"]
Level = Literal["high", "medium", "low"]
Identifier = Annotated[str, Field(pattern=r"^\w[\w.%+-]*$", coerce_numbers_to_str=True)]
_ALL_TIME = (-math.inf, math.inf)


class Input(Record):
    """A quantity known apart from the experiment, in SI units."""

    value: FiniteFloat
    uncertainty: NonNegative = 0.0  # standard, whatever the distribution
    distribution: Literal["normal", "uniform", "triangular"] = "normal"


class Parameter(Record):
    """A quantity that calibration finds, in SI units."""

    guess: FiniteFloat
    unit: str = ""  # for the report
    signed: bool = False  # may cross zero; otherwise it keeps the guess's sign

    @model_validator(mode="after")
    def _sized(self) -> Self:
        if not self.guess:
            raise ValueError("the guess sets the search's scale; give one that is not zero")
        return self


class Case(Record):
    role: Literal["calibration", "validation"]
    set: dict[str, NumberOrFormula] = {}  # names in the scene that differ from case to case
    measurands: tuple[Identifier, ...] = ()  # by default all
    recordings: tuple[str, ...] = ()  # a file for each repeat; else the table's rows of this name
    span: tuple[FiniteFloat, FiniteFloat] | None = None  # s on the recordings' clock

    @field_validator("role", mode="before")
    @classmethod
    def _one_role(cls, role: object) -> object:
        if isinstance(role, list | tuple) or role == "both":
            raise ValueError(
                "a case cannot both calibrate and validate; give `calibration` or `validation`"
            )
        return role


class Recording(Record):
    """How to read a table of a coordinate against time."""

    time: str
    value: str | tuple[str, ...]  # several columns are averaged
    unit: str
    time_unit: Literal["s", "ms"] = "s"
    start: FiniteFloat | None = None  # s on its clock at the scene's t = 0; by default row one
    sign: Literal[1, -1] = 1  # -1 where the scene's axis points the other way

    @field_validator("unit")
    @classmethod
    def _length(cls, unit: str) -> str:
        if unit not in LENGTHS:
            raise ValueError(f"give one of {', '.join(LENGTHS)}")
        return unit


class Experiment(Record):
    title: str = ""
    credit: str = ""
    provenance: str = ""  # how the figures were derived and the cases split
    tier: Tier = "unit"
    phenomena: tuple[str, ...] = ()
    table: str | None = None  # a row for each repeat: `case`, and a column for each measurand
    recording: Recording | None = None
    scene: SceneSpec
    inputs: dict[str, Input | FiniteFloat] = {}
    parameters: dict[str, Parameter] = {}
    measurands: Annotated[dict[Identifier, MeasurandSpec], Field(min_length=1)]
    cases: dict[Identifier, Case]
    requirement: Requirement | None = None
    draws: Annotated[int, Field(ge=32, le=100_000)] = 256  # of the Monte Carlo method

    def files(self) -> list[Path]:
        named = [self.table]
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
        return self.model_copy(update={"table": table, "cases": cases})

    def readings(self, role: str | None = None) -> list[tuple[str, str]]:
        """Each (case, measurand) that was measured."""
        pairs = []
        for name, case in self.cases.items():
            if role in (None, case.role):
                measured = dict.fromkeys(case.measurands or self.measurands)
                pairs += [(name, measurand) for measurand in measured]
        return pairs

    @model_validator(mode="after")
    def _names_resolve(self) -> Self:
        both = self.inputs.keys() & self.parameters.keys()
        if both:
            raise ValueError(f"{min(both)} is both an input and a parameter; keep one")
        known = self.inputs.keys() | self.parameters.keys()
        for name, case in self.cases.items():
            used = self.scene.names - case.set.keys()
            for formula in case.set.values():
                used |= names(formula)
            unknown = used - known
            if unknown:
                raise ValueError(
                    f"case {name} gives no value for {min(unknown)}; "
                    "add it to `inputs`, `parameters` or the case's `set`"
                )
            idle = case.set.keys() - self.scene.names
            if idle:
                raise ValueError(f"case {name} sets {min(idle)}, which the scene does not use")
            unknown = set(case.measurands) - self.measurands.keys()
            if unknown:
                raise ValueError(f"case {name} lists {min(unknown)}; add it to `measurands`")
        for name, measurand in self.measurands.items():
            if max(measurand.node, measurand.relative_to or 0) >= len(self.scene.nodes):
                raise ValueError(
                    f"measurand {name} must name nodes from 0 to {len(self.scene.nodes) - 1}"
                )
        return self

    @model_validator(mode="after")
    def _data_declared(self) -> Self:
        for name, measurand in self.readings():
            case = self.cases[name]
            kind = self.measurands[measurand].kind
            if case.recordings and not self.recording:
                raise ValueError(f"case {name} has recordings; say how to read them in `recording`")
            if not case.recordings and (kind == "trace" or case.span or not self.table):
                raise ValueError(f"case {name} needs `recordings`, or rows in a `table`")
            if case.recordings and kind == "force":
                raise ValueError(f"case {name}: a force comes from the `table`, not a recording")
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


class Phenomenon(Record):
    importance: Level
    knowledge: Level


class IntendedUse(Record):
    """The context of use and its risk (ASME V&V 40), and the ranked phenomena (a PIRT)."""

    context: str = ""
    risk: Level | None = None
    phenomena: dict[str, Phenomenon] = {}
