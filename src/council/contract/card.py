"""What any solver says about itself. Each domain's card adds the claims that its seats test."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    GetJsonSchemaHandler,
    JsonValue,
    SerializeAsAny,
    model_validator,
)

from council.contract import domain as domains
from council.contract.record import Record

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[float, Field(ge=0, allow_inf_nan=False)]
# One path may stand without a list.
Paths = Annotated[
    tuple[str, ...],
    BeforeValidator(
        lambda given: [given] if isinstance(given, str) else given,
        json_schema_input_type=str | list[str],
    ),
]


class Limits(Record):
    """Past these a solver is stopped."""

    seconds: Positive = 60.0  # of processor time or sleep, for a call or each 10,000 steps of it
    memory: Positive = 4096.0  # MiB, resident


class Card(Record):
    # What a domain declares for all its cards.
    FEATURES: ClassVar[tuple[str, ...]] = ()  # the optional parts of its problems, commonest first
    FAMILIES: ClassVar[tuple[str, ...]] = ()  # the kinds of fault that its wrappers plant
    FAULT_FEATURES: ClassVar[tuple[str, ...]] = ()  # that such a fault can add to a problem
    REFERENCES: ClassVar[tuple[str, ...]] = ()  # the bundled solvers that a run may name
    FURTHER_SEATS: ClassVar[tuple[str, ...]] = ()  # sensitivity, if it can locate an error

    domain: str
    python: str | None = None  # a file ending in .py, or a module's dotted name
    library: str | None = None  # a shared library with the interface of the domain's header
    command: str | list[str] | None = None  # a program that speaks JSON lines
    build: str | list[str] | None = None  # makes the library or program from `sources`
    sources: tuple[str, ...] = ()  # files that the results depend on, even if no run reads them
    tests: Paths = ()  # for pytest: the user's own tests, scored on the planted source faults
    options: dict[str, JsonValue] = {}  # keyword arguments for the adapter
    features: tuple[str, ...] = ()
    feature_files: dict[str, tuple[str, ...]] = {}  # sources that serve only that feature
    scheme: str | None = None
    lineage: tuple[str, ...] = ()
    limits: Limits = Limits()
    threads: Annotated[int, Field(ge=1, le=256)] = 2  # for OpenMP, numba, BLAS and the like
    effort: Literal["standard", "thorough"] = "standard"

    @model_validator(mode="after")
    def _reachable(self) -> Self:
        ways = [way for way in (self.python, self.library, self.command) if way is not None]
        if len(ways) != 1:
            raise ValueError("give exactly one of `python`, `library` and `command`")
        if self.tests and self.python is None:
            raise ValueError("`tests` are scored on edits of a `python` solver; remove them")
        for feature in (*self.features, *self.feature_files):
            if feature not in self.FEATURES:
                raise ValueError(f"`domain: {self.domain}` has no feature {feature}; remove it")
        return self

    @property
    def descent(self) -> list[str]:
        """Its lineage and its scheme: what it may have in common with another solver."""
        if self.scheme:
            return [*self.lineage, f"scheme {self.scheme}"]
        return list(self.lineage)

    def scope(self, features: Iterable[str]) -> str:
        """Where a pass on problems with these features holds, as a phrase."""
        return "on the problems that the seat poses"

    def envelope_limits(self) -> dict[str, float | None]:
        """The sizes beyond which nothing is claimed, by name."""
        return {}


def card_type(domain: object) -> type[Card]:
    if domain not in domains.DOMAINS:
        raise ValueError(f"there is no domain {domain!r}; choose from {', '.join(domains.DOMAINS)}")
    return domains.load(str(domain), "card").CARD


def read_card(keys: Any) -> Any:
    """Plain keys as the card of the domain that they name."""
    if not isinstance(keys, dict):
        return keys
    return card_type(keys.get("domain", domains.DEFAULT)).model_validate(keys)


class _EachDomain:
    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> Any:
        cards = [card_type(domain) for domain in domains.DOMAINS]
        for card in cards:
            card.model_rebuild()
        return {"anyOf": [handler(card.__pydantic_core_schema__) for card in cards]}


# For a field or an argument that is read from JSON, and may hold the card of any domain.
AnyCard = Annotated[Card, BeforeValidator(read_card), SerializeAsAny(), _EachDomain()]
