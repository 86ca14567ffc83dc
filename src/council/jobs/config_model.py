"""What a config may hold. workflow/schemas/config.schema.json is generated from this."""

from __future__ import annotations

import operator
import re
from functools import cache, reduce
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveInt, TypeAdapter, create_model

from council.audit.accepted import AcceptedFindings
from council.contract.card import card_type
from council.contract.domain import DEFAULT, DOMAINS
from council.contract.record import Record
from council.jobs.table_config import TableConfig
from council.seats.validation.experiment import Experiment, IntendedUse
from council.transports.load import bundled_card

# Conventions, far above what a project needs.
MOST_SOLVERS = 100
MOST_TABLES = 1000
MOST_SEATS = 20
_LONGEST_NAME = 100  # bytes


def _folder_name(name: str) -> str:
    if not re.fullmatch(r"[^\W_]([\w .+-]*[\w+])?", name) or len(name.encode()) > _LONGEST_NAME:
        raise ValueError(
            f"a name becomes a folder; give up to {_LONGEST_NAME} letters, digits, spaces and "
            ". _ + -, starting with a letter or digit"
        )
    if name.lower() in ("store", "tables", "plots", "index.html", "readme.md"):
        raise ValueError(f"results/{name} has another use; choose another name")
    return name


def _engine(name: str) -> str:
    bundled_card(name)
    return name


Name = Annotated[str, AfterValidator(_folder_name)]
Engine = Annotated[str, AfterValidator(_engine)]


class MutationConfig(Record):
    steps: PositiveInt | None = None  # for the whole vote matrix; by default chosen from the card


class Beside(Record):
    """The keys that a solver may have beside its card's."""

    bundled: str | None = None  # start from this bundled card; other keys replace its own
    # By default, all of its domain that the config declares.
    experiments: tuple[str, ...] | None = None
    mutation: MutationConfig | None = None  # in place of the config's own


@cache
def solver_config(domain: str) -> Any:
    """A card of that domain, with the keys of `Beside`."""
    card = card_type(domain)
    return create_model(f"{card.__name__}Config", __base__=(Beside, card))


class Config(Record):
    """Paths are relative to the working directory."""

    solvers: Annotated[dict[Name, Any], Field(max_length=MOST_SOLVERS)] = {}  # by `solver_config`
    experiments: dict[Name, Experiment | str] = {}  # in place, or in a YAML file
    validation: IntendedUse | str = IntendedUse()  # in place, or in a YAML file
    accepted: AcceptedFindings | str | None = None  # in place, or in a YAML file
    tables: Annotated[dict[Name, TableConfig], Field(max_length=MOST_TABLES)] = {}
    seats: Annotated[tuple[str, ...], Field(max_length=MOST_SEATS)] = ()  # files that define SEAT
    # For the agreement, if not the usual ones.
    engines: Annotated[tuple[Engine, ...], Field(min_length=2)] = ()
    mutation: MutationConfig = MutationConfig()
    conda: str | None = None  # an environment file, in place of the bundled one


def schema() -> dict[str, Any]:
    """For editors. A card that starts from a bundled one needs no key of its own."""
    solvers = reduce(operator.or_, map(solver_config, DOMAINS))
    field = Annotated[dict[Name, solvers], Field(max_length=MOST_SOLVERS)]  # type: ignore[valid-type]
    whole = create_model("Config", __base__=Config, __doc__=Config.__doc__, solvers=(field, {}))
    generated = TypeAdapter(whole).json_schema()
    for domain in DOMAINS:
        solver = generated["$defs"][solver_config(domain).__name__]
        required = solver.pop("required", [])
        if domain != DEFAULT:
            required.append("domain")
        solver["anyOf"] = [{"required": required}, {"required": ["bundled"]}]
    return generated
