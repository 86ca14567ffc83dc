"""An entry under `tables:` in the config; `council table` takes the same options."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from council.contract.card import Positive
from council.contract.record import Record

Kind = Literal["agreement", "mandel", "youden", "panel", "convergence"]

_ONLY_FOR = {
    "multiplier": "agreement",
    "reference": "agreement",
    "paired": "agreement",
    "abstain": "panel",
    "vote": "panel",
    "order": "convergence",
    "exact": "convergence",
    "dimension": "convergence",
}


class TableConfig(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # YAML reads a header of 1 as a number

    kind: Kind
    file: str  # text or xlsx; long or wide
    columns: dict[str, str] = {}  # our name for a column, and the file's
    ignore: tuple[str, ...] = ()  # the file's columns to leave out
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    unit: str = ""
    multiplier: Positive = 1.96  # of the SD, for the limits of agreement
    reference: str | None = None  # the method that each other one is set against
    paired: bool | None = None  # replicates were taken together; by default the data decide
    abstain: tuple[str, ...] | None = None  # more labels that are no vote
    vote: tuple[str, ...] = ()  # labels such as NA that are votes after all
    order: Positive | None = None  # the scheme's formal order
    exact: Annotated[float, Field(ge=-1e70, le=1e70)] | None = None  # 0 for error norms
    dimension: Annotated[int, Field(ge=1, le=9)] | None = None  # of a grid given by its `cells`

    @model_validator(mode="after")
    def _options_fit_kind(self) -> Self:
        for option, kind in _ONLY_FOR.items():
            is_set = getattr(self, option) != TableConfig.model_fields[option].default
            if is_set and self.kind != kind:
                raise ValueError(f"`{option}` is an option of the kind `{kind}` only; remove it")
        return self

    def files(self) -> list[Path]:
        return [Path(self.file)]
