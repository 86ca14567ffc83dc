"""What a config may hold. workflow/schemas/config.schema.json is generated from this."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveInt, TypeAdapter

from council.audit.accepted import AcceptedFindings
from council.contract.card import Card
from council.contract.record import Record
from council.domains.particles.laboratory import ENGINES
from council.jobs.table_config import TableConfig
from council.seats.validation.experiment import Experiment, IntendedUse
from council.transports.load import bundled_card


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_]([\w .+-]*[\w+])?", name) or len(name.encode()) > 100:
        raise ValueError(
            "a name becomes a folder; give up to 100 letters, digits, spaces and . _ + -, "
            "starting with a letter or digit"
        )
    if name.lower() in ("store", "tables", "plots", "index.html", "readme.md"):
        raise ValueError(f"results/{name} has another use; choose another name")
    return name


def _engine(name: str) -> str:
    bundled_card(name)
    return name


Name = Annotated[str, AfterValidator(_folder_name)]
Engine = Annotated[str, AfterValidator(_engine)]


class SolverConfig(Card):
    """A card, and the experiments that the solver is compared with."""

    bundled: str | None = None  # start from this bundled card; other keys replace its own
    experiments: tuple[str, ...] | None = None  # by default, all that the config declares


class MutationConfig(Record):
    steps: PositiveInt | None = None  # for the whole vote matrix; by default chosen from the card


class Config(Record):
    """Paths are relative to the working directory."""

    solvers: Annotated[dict[Name, SolverConfig], Field(max_length=100)] = {}
    experiments: dict[Name, Experiment | str] = {}  # in place, or in a YAML file
    validation: IntendedUse | str = IntendedUse()  # in place, or in a YAML file
    accepted: AcceptedFindings | str | None = None  # in place, or in a YAML file
    tables: Annotated[dict[Name, TableConfig], Field(max_length=1000)] = {}
    seats: Annotated[tuple[str, ...], Field(max_length=20)] = ()  # Python files that define SEAT
    engines: Annotated[tuple[Engine, ...], Field(min_length=2)] = ENGINES  # for the agreement
    mutation: MutationConfig = MutationConfig()
    conda: str | None = None  # an environment file, in place of the bundled one


def schema() -> dict[str, Any]:
    """For editors. A card that starts from a bundled one needs no key of its own."""
    generated = TypeAdapter(Config).json_schema()
    solver = generated["$defs"]["SolverConfig"]
    solver["anyOf"] = [{"required": solver.pop("required")}, {"required": ["bundled"]}]
    return generated
