"""The user's config: read from files that replace each other section by section."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from council.audit.accepted import Acceptance, AcceptedFindings
from council.contract import domain as domains
from council.contract.card import Card, card_type
from council.contract.solver import Solver
from council.errors import InputError
from council.jobs.config_model import Config, MutationConfig, Name, solver_config
from council.jobs.documents import Document, Place, read_document
from council.jobs.files import HOME
from council.jobs.launching import launched_solver
from council.jobs.seat_file import NAME, RESERVED
from council.jobs.table_config import TableConfig
from council.seats.validation.experiment import Experiment, IntendedUse
from council.transports.build import command_words
from council.transports.load import bundled_card, open_solver

DEFAULT = Path("config", "config.yaml")
BUNDLED_EXPERIMENTS = HOME / "config" / "experiments"
# No seat may have these names. The last are steps of the store, as each seat is.
TAKEN = (
    *RESERVED,
    "self-test",
    "agreement",
    "audit",
    "report",
    "diagnosis",
    "influences",
    "own-tests",
)
T = TypeVar("T")


@dataclass(frozen=True)
class Subject:
    """A solver, with all that the config says of it."""

    name: str
    card: Card
    experiments: Mapping[str, Experiment]
    use: IntendedUse
    accepted: Mapping[str, Acceptance]
    mutation: MutationConfig


@dataclass(frozen=True)
class Project:
    subjects: Mapping[str, Subject]
    tables: Mapping[str, TableConfig]
    seats: Mapping[str, Path]
    engines: Sequence[str]
    mutation: MutationConfig
    conda: Path  # the file of the environment that jobs run in, if Snakemake is to use conda

    def subject(self, name: str) -> Subject:
        if name not in self.subjects:
            raise InputError(
                f"the config has no solver {name!r}, only {', '.join(self.subjects) or 'tables'}; "
                "add it under `solvers`, or start a project with `council init DIR`"
            )
        return self.subjects[name]


def read_project(
    files: Sequence[Path] = (), overrides: Mapping[str, Any] = {}, *, alone: bool = False
) -> Project:
    """The working directory's config, then `files`, then `overrides`; with none, the bundled.

    `alone` leaves out the working directory's, which under another workflow is that one's.
    """
    paths = list(files)
    if DEFAULT.exists() and not alone:
        paths.insert(0, DEFAULT)
    if not (paths or overrides.keys() & {"solvers", "tables"}):
        paths = [HOME / DEFAULT]
    sections: dict[str, Document] = {}
    for document in [*map(read_document, paths), Document("the given config", dict(overrides))]:
        document.parse(dict[str, Any])
        if "solvers" in document.data:  # what is said of the bundled solvers goes with them
            sections = {key: held for key, held in sections.items() if not _is_bundled(held)}
        sections |= dict.fromkeys(document.data, document)
    project = _Sections(sections).project()
    if not (project.subjects or project.tables):
        raise InputError(f"{paths[-1] if paths else 'the config'}: list `solvers` or `tables`")
    return project


def load_solver(name: str) -> Solver:
    """The solver of that name in the working directory's config, or else the bundled one."""
    subject = read_project().subjects.get(name) if DEFAULT.exists() else None
    card = subject.card if subject else bundled_card(name)
    if card.build or card.command is not None:
        return launched_solver(card)
    return open_solver(card)


def _is_bundled(document: Document) -> bool:
    return Path(document.source).resolve() == HOME / DEFAULT


class _Sections:
    """Each section is read from the last document that gives it."""

    def __init__(self, documents: Mapping[str, Document]) -> None:
        self.documents = documents
        for key in documents.keys() - Config.model_fields.keys():
            documents[key].parse(Config, data={key: None})

    def project(self) -> Project:
        experiments = self.section("experiments", dict[Name, Any])
        declared = {name: self.experiment(name, given) for name, given in experiments.items()}
        use = self.included("validation", IntendedUse) or IntendedUse()
        accepted = self.included("accepted", AcceptedFindings) or {}
        subjects = {}
        for name, solver in self.distinct("solvers", self.solvers()).items():
            listed = self.experiments_of(name, solver, declared)
            own = {each: declared.get(each) or self.bundled(name, each) for each in listed}
            kind = card_type(solver.domain)
            card = kind(**{key: getattr(solver, key) for key in kind.model_fields})
            intended = use if own else IntendedUse()
            mutation = solver.mutation or self.plain("mutation")
            subjects[name] = Subject(name, card, own, intended, accepted.get(name, {}), mutation)
        tables = self.distinct("tables", self.plain("tables"))
        conda = self.plain("conda")
        return Project(
            subjects,
            tables,
            self.seats(),
            list(dict.fromkeys(self.plain("engines"))),
            self.plain("mutation"),
            self.file(("conda",), conda).resolve() if conda else HOME / "envs" / "environment.yaml",
        )

    def error(self, place: Place, message: str) -> InputError:
        return self.documents[str(place[0])].error(place, message)

    def section(self, key: str, kind: Any) -> Any:
        if key not in self.documents or self.documents[key].data[key] is None:
            return {}
        return self.documents[key].parse(kind, (key,))

    def plain(self, key: str, data: Any = None) -> Any:
        """The section, or `data` in its stead, as `Config` declares it."""
        if data is None:
            data = self.section(key, Any)
        if data == {}:
            return Config.model_fields[key].default
        return getattr(self.documents[key].parse(Config, data={key: data}), key)

    def file(self, place: Place, name: str) -> Path:
        home = HOME if _is_bundled(self.documents[str(place[0])]) else Path()
        # Path.is_file raises on a text too long to be a name.
        if not os.path.isfile(home / name):  # noqa: PTH113
            raise self.error(
                place, f"there is no file {name} in {home.resolve()}; correct the path"
            )
        return home / name

    def included(self, key: str, kind: type[T]) -> T | None:
        """A section that may name a file in place of its content, which may repeat the key."""
        given = self.section(key, Any)
        if not given:
            return None
        if not isinstance(given, str):
            return self.section(key, kind)
        document = read_document(self.file((key,), given))
        repeats = document.parse(dict[str, Any]).keys() == {key}
        names_a_solver = key in self.section("solvers", dict[str, Any])
        if repeats and not names_a_solver:
            return document.parse(kind, (key,))
        return document.parse(kind)

    def distinct(self, key: str, named: dict[str, T]) -> dict[str, T]:
        folded: dict[str, str] = {}
        for name in named:
            first = folded.setdefault(name.casefold(), name)
            if first != name:
                raise self.error((key, name), f"some disks cannot tell it from {first}; rename one")
        return named

    def solvers(self) -> dict[str, Any]:
        given = self.section("solvers", dict[Name, dict[str, Any]])
        for name, keys in given.items():
            if "bundled" in keys:
                try:
                    card = bundled_card(str(keys["bundled"]))
                except InputError as error:
                    raise self.error(("solvers", name, "bundled"), str(error)) from None
                base = card.model_dump(exclude_defaults=True) | {"domain": card.domain}
                given[name] = _overlaid(base, keys)
        solvers = {
            name: self.solver(name, keys) for name, keys in self.plain("solvers", given).items()
        }
        for name, solver in solvers.items():
            for test in solver.tests:
                if not os.path.exists(test.partition("::")[0]):  # noqa: PTH110
                    advice = f"there is no {test} in {Path.cwd()}; correct the path"
                    raise self.error(("solvers", name, "tests"), advice)
            if solver.command is not None:
                try:
                    command_words(solver)
                except InputError as error:
                    raise self.error(("solvers", name), str(error)) from None
        return solvers

    def solver(self, name: str, keys: dict[str, Any]) -> Any:
        try:
            domain = card_type(keys.get("domain", domains.DEFAULT)).model_fields["domain"].default
        except ValueError as error:
            raise self.error(("solvers", name, "domain"), str(error)) from None
        return self.documents["solvers"].parse(solver_config(domain), ("solvers", name), keys)

    def experiments_of(
        self, name: str, solver: Any, declared: Mapping[str, Experiment]
    ) -> Iterable[str]:
        if solver.experiments is None:
            return [each for each in declared if declared[each].suits(solver.domain)]
        for each in solver.experiments:
            experiment = declared.get(each) or self.bundled(name, each)
            if not experiment.suits(solver.domain):
                advice = (
                    f"{each} is for `domain: {experiment.model.DOMAIN}`, and this solver's is "
                    f"{solver.domain}; remove it"
                )
                raise self.error(("solvers", name, "experiments"), advice)
        return solver.experiments

    def experiment(self, name: str, given: Any) -> Experiment:
        place = ("experiments", name)
        if isinstance(given, str):
            return _experiment_in(self.file(place, given))
        return self.documents["experiments"].parse(Experiment, place)

    def bundled(self, solver: str, name: str) -> Experiment:
        files = {table.stem: table for table in BUNDLED_EXPERIMENTS.glob("*.yaml")}
        files.pop("intended-use", None)
        if name not in files:
            raise self.error(
                ("solvers", solver, "experiments"),
                f"declare {name} under `experiments`, or choose from {', '.join(sorted(files))}",
            )
        return _experiment_in(files[name])

    def seats(self) -> dict[str, Path]:
        """A seat takes its name from its file."""
        seats: dict[str, Path] = {}
        for number, file in enumerate(self.plain("seats")):
            path = self.file(("seats", number), file)
            if not re.fullmatch(rf"{NAME}\.py", path.name):
                advice = "name the file NAME.py, in lower-case letters, digits, _ and -"
                raise self.error(("seats", number), advice)
            if path.stem in (*seats, *TAKEN):
                raise self.error(
                    ("seats", number), f"the name {path.stem} is taken; rename the file"
                )
            seats[path.stem] = path
        return seats


def _experiment_in(path: Path) -> Experiment:
    return read_document(path).parse(Experiment).within(path.parent)


def _overlaid(base: dict[str, Any], keys: dict[str, Any]) -> dict[str, Any]:
    """A record within a card, such as the envelope, keeps the keys that are not given."""
    overlaid = base | keys
    for key, given in keys.items():
        if isinstance(given, dict) and isinstance(base.get(key), dict):
            overlaid[key] = base[key] | given
    return overlaid
