"""An entry under `tables:` in the config; `council table` takes the same options."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, model_validator

from council.contract.card import Positive
from council.contract.record import Record

Kind = Literal["agreement", "mandel", "youden", "panel", "convergence"]

_ONLY_FOR = {
    "multiplier": "agreement",
    "reference": "agreement",
    "abstain": "panel",
    "order": "convergence",
}


class TableConfig(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # YAML reads a header of 1 as a number

    kind: Kind
    file: str  # CSV, TSV or xlsx; long or wide
    columns: dict[str, str] = {}  # our name for a column, and the file's
    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    unit: str = ""
    multiplier: Positive = 1.96  # of the SD, for the limits of agreement
    reference: str | None = None  # the method that each other one is set against
    abstain: tuple[str, ...] | None = None  # the labels that are no vote
    order: Positive | None = None  # the scheme's formal order

    @model_validator(mode="after")
    def _options_fit_kind(self) -> Self:
        for option, kind in _ONLY_FOR.items():
            if (
                self.kind != kind
                and getattr(self, option) != TableConfig.model_fields[option].default
            ):
                raise ValueError(f"`{option}` is an option of the kind `{kind}` only; remove it")
        return self

    def files(self) -> list[Path]:
        return [Path(self.file)]
