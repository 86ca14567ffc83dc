"""Which jobs examine a solver, and what each of them depends on."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from pathlib import Path
from typing import Any

from council.audit.accepted import finding_id
from council.audit.referee.records import Code
from council.contract.domain import DOMAINS, module_name
from council.contract.parts import laboratory
from council.contract.seat import VERIFICATION
from council.jobs.config import Project, Subject
from council.jobs.files import PACKAGE, digest_bytes
from council.jobs.keys import Keys
from council.jobs.seat_code import seat_code
from council.jobs.store import Job, Launch, Receipt
from council.jobs.table_config import TableConfig
from council.jobs.voters import module_of, open_seat
from council.mutation.shards import shards
from council.transports.load import bundled_card

TEMPLATES = [path for path in (PACKAGE / "report" / "templates").rglob("*") if path.is_file()]
_NOT_DRAWN = ("diagnosed", "own_tests")  # the report draws the few plots of these itself


class Examination:
    """The jobs of one solver."""

    def __init__(self, subject: Subject, project: Project, keys: Keys) -> None:
        self.subject, self.project, self.keys = subject, project, keys
        # No other job depends on the user's tests, so naming them reruns none.
        self.card = subject.card.model_copy(update={"tests": ()})
        self.references = keys.engines(*self.card.REFERENCES)

    def report(self, *, waits: bool, baseline: str | None = None) -> Job:
        """Unless it `waits` for them, what lies beyond the voting seats is used only if stored.

        `baseline` is the text of an earlier verdict.
        """

        def taken(jobs: Mapping[str, Job]) -> dict[str, Job]:
            return {name: job for name, job in jobs.items() if waits or job.result.exists()}

        parts, rulings = taken(self._beyond), taken(self.rulings)
        job = self._report(parts, rulings, baseline)
        return replace(job, claims=self._claims([*parts.values(), *rulings.values()]))

    @cached_property
    def claims(self) -> frozenset[str]:
        """All that a current report can rest on."""
        return self._claims([*self._beyond.values(), *self.rulings.values()])

    def _claims(self, beyond: Iterable[Job]) -> frozenset[str]:
        return frozenset([self._report({}, {}, None).key, *(job.folder.name for job in beyond)])

    @property
    def _beyond(self) -> dict[str, Job]:
        jobs = {"agreement": self.agreement, "audit": self.audit}
        if "sensitivity" in self.card.FURTHER_SEATS:
            jobs["sensitivity"] = self.sensitivity
        if self.subject.experiments:
            jobs["influences"] = self.influences
        if self.subject.card.tests:
            jobs["own_tests"] = self.own_tests
        return jobs

    def _report(self, parts: dict[str, Job], rulings: dict[str, Job], baseline: str | None) -> Job:
        evidence = parts | {
            "name": self.subject.name,
            "sources": self.keys.version(self.card),
            "receipts": [Receipt(job) for job in (self.build, self.self_test) if job],
            "card": self.subject.card,
            "probes": self.self_test,
            "seats": self.seats,
            "validation": self.validation,
            "diagnosed": self.diagnosis,
        }
        # The plots take most of the time, and no comment, grade or acceptance changes them.
        whole = (parts, rulings) == (self._beyond, self.rulings)
        wording = self._parts("wording")
        plots = None
        if whole:
            drawn = {key: part for key, part in evidence.items() if key not in _NOT_DRAWN}
            drawn["card"] = self.card
            plots = self._job("report.plots", "render:draw", {"evidence": drawn}, files=wording)
        judged = {"accepted": self.subject.accepted, "today": self._today()}
        arguments: dict[str, Any] = {
            "evidence": evidence | judged | {"rulings": list(rulings.values())},
            "pictures": plots or [],
            "baseline": baseline,
        }
        # A comment moves the lines on which surviving mutants are shown.
        sources = self.keys.sources(self.card).used
        verbatim = sources if "audit" in parts else ()
        files = wording.union(TEMPLATES, sources)
        return self._job("report", "render:report", arguments, files=files, verbatim=verbatim)

    @cached_property
    def build(self) -> Job | None:
        if not self.card.build:
            return None
        files = self.keys.sources(self.card).used
        arguments = {"card": self.card}
        return self._job("build", "build:build_solver", arguments, files=files, launch=Launch())

    @cached_property
    def self_test(self) -> Job:
        files = self._parts("selftest")
        return self._simulation("self-test", "self_test:probe_adapter", {}, files=files, first=True)

    @cached_property
    def seats(self) -> dict[str, Job]:
        jobs = {}
        for name in (*VERIFICATION, *self.project.seats):
            own = self.project.seats.get(name)  # a user's seat is never imported to plan
            features = (
                self.card.FEATURES if own else open_seat(name, self.card.domain).possible_features
            )
            files = self._code(name) | self.references
            arguments = {"seat": str(own or name)}
            jobs[name] = self._simulation(
                name, "examine:examine_solver", arguments, self._other_than(features), files
            )
        return jobs

    @cached_property
    def diagnosis(self) -> Job:
        """It leaves aside each finding that has an acceptance, whatever that one's bound."""
        accepted = sorted(map(finding_id, self.subject.accepted))
        arguments = {
            "seats": {name: job.arguments["seat"] for name, job in self.seats.items()},
            "examined": self.seats,
            "probes": self.self_test,
            # It runs no experiment, so accepting one's finding need not rerun it.
            "accepted": [id for id in accepted if not id.startswith("validation/")],
        }
        files = self.references.union(
            self._parts("cases", "controls"), *map(self._code, self.seats)
        )
        return self._simulation("diagnosis", "diagnose:diagnose_solver", arguments, files=files)

    @cached_property
    def validation(self) -> Job | None:
        if not self.subject.experiments:
            return None
        arguments = {"use": self.subject.use, "manufactured": self.seats["manufactured"]}
        return self._on_experiments("validation", "validate:validate_solver", arguments)

    @cached_property
    def influences(self) -> Job:
        arguments = {"validation": self.validation}
        return self._on_experiments("influences", "validate:find_influences", arguments)

    def _on_experiments(self, step: str, function: str, arguments: dict[str, Any]) -> Job:
        experiments = self.subject.experiments
        features: set[str] = set()
        files = set(self._parts("boundary"))
        for each in experiments.values():
            features |= each.model.features
            files |= self.keys.code(module_name(each.model.DOMAIN, "experiment"))
            files |= {path.resolve() for path in each.files()}
        arguments = {"experiments": experiments} | arguments
        return self._simulation(step, function, arguments, self._other_than(features), files)

    @cached_property
    def sensitivity(self) -> Job:
        return self._simulation(
            "sensitivity", "sensitivity:locate_error", {}, files=self.references
        )

    @cached_property
    def agreement(self) -> Job:
        """Solvers with one operating point share the engines' measurements."""
        domain = self.card.domain
        design = laboratory(domain).design(self.card)
        listed = [name for name in self.project.engines if bundled_card(name).domain == domain]
        engines = listed or list(laboratory(domain).ENGINES)
        code = self._parts("laboratory", "adapters")
        peers = self.keys.job(
            "_engines",
            f"design-{digest_bytes(design.model_dump_json().encode())[:8]}",
            "engines:measure_engines",
            {"domain": domain, "design": design, "engines": engines},
            files=code | self.keys.engines(*engines),
        )
        arguments = {"name": self.subject.name, "design": design, "peers": peers}
        return self._simulation("agreement", "engines:compare_solver", arguments, files=code)

    @cached_property
    def labels(self) -> dict[str, Job]:
        return {
            shard.name: self._simulation(
                f"labels-{shard.name}",
                "label:label_shard",
                {"shard": shard, "steps": self.subject.mutation.steps},
                shard.without,
                self._parts("controls"),
                after=self._compile_ahead if shard.source else (),
            )
            for shard in shards(self.card)
        }

    @cached_property
    def _compile_ahead(self) -> list[Job]:
        """numba takes longest over the switched build, so that does not wait for the self-test."""
        files = self.keys.sources(self.card).used
        if not any(path.parent.match("numba-*-info") for path in files):
            return []
        controls = self._parts("controls")
        return [self._simulation("compile", "label:compile_ahead", {}, files=controls, first=True)]

    @cached_property
    def votes(self) -> dict[str, list[Job]]:
        """Each seat's column of the vote matrix."""
        return {
            name: [
                self._simulation(
                    f"votes-{name}-{shard.name}",
                    "vote:vote_on_shard",
                    {
                        "seat": seat,
                        "shard": shard,
                        "labels": [self.labels[each] for each in shard.labels],
                    },
                    shard.without,
                    self._code(name) | self.references | self._parts("controls"),
                )
                for shard in shards(self.card)
            ]
            for name, seat in self._voters.items()
        }

    @cached_property
    def audit(self) -> Job:
        arguments = {
            "domain": self.card.domain,
            "labels": list(self.labels.values()),
            "votes": [job for column in self.votes.values() for job in column],
            "seats": self._voters,
            "modules": {name: _module_names(self._code(name)) for name in self._voters},
        }
        code = frozenset().union(*map(self._code, self._voters))
        return self._job(
            "audit", "audit:audit_matrix", arguments, files=code, launch=Launch(self.build)
        )

    @cached_property
    def own_tests(self) -> Job:
        """The files that pytest reads are observed, as a solver's are."""
        labels = list(self.labels.values())
        arguments = {"card": self.subject.card, "labels": labels}
        tests = self._simulation("own-tests", "own_tests:run_tests", arguments)
        votes = [job for column in self.votes.values() for job in column]
        scored = {"tests": tests, "labels": labels, "votes": votes}
        return self._job("own-tests.score", "own_tests:score_tests", scored)

    @cached_property
    def rulings(self) -> dict[str, Job]:
        """Each depends on its own seat's column alone."""
        common = {"labels": list(self.labels.values()), "steps": self.subject.mutation.steps}
        return {
            name: self._simulation(
                f"referee-{name}",
                "referee:grade_seat",
                common | {"seat": seat, "code": self._seat_code(name), "votes": self.votes[name]},
                files=self._code(name) | self.references | self._parts("controls"),
            )
            for name, seat in self._voters.items()
        }

    @cached_property
    def _voters(self) -> dict[str, str | Job]:
        named: dict[str, str | Job] = {n: job.arguments["seat"] for n, job in self.seats.items()}
        # No fault in the solver can reach an experiment's plain function.
        if self.validation and not all(e.function for e in self.subject.experiments.values()):
            named["validation"] = self.validation
        return named

    def _code(self, seat: str) -> frozenset[Path]:
        if own := self.project.seats.get(seat):
            return self.keys.imports.closure([own.resolve()], [own.resolve().parent, Path.cwd()])
        code = self.keys.code(module_of(seat, self.card.domain))
        return code | self._parts("experiment") if seat == "validation" else code

    def _seat_code(self, seat: str) -> Code:
        path = (
            self.project.seats.get(seat)
            or self.keys.imports.module(module_of(seat, self.card.domain))[-1]
        )
        return seat_code(path, self.card, self.keys.imports)

    def _simulation(
        self,
        step: str,
        function: str,
        arguments: dict[str, Any],
        without: Iterable[str] = (),
        files: Iterable[Path] = (),
        *,
        first: bool = False,
        after: Iterable[Job] = (),
    ) -> Job:
        """A job that runs the solver on scenes that lack the features in `without`.

        All but the `first` wait for the self-test.
        """
        sources = self.keys.sources(self.card, without)
        return self._job(
            step,
            function,
            {"card": self.card} | arguments,
            files=sources.used.union(files, self._parts("adapters")),
            after=[] if first else [self.self_test, *after],
            launch=Launch(self.build, sources.waived),
        )

    def _job(
        self,
        step: str,
        function: str,
        arguments: dict[str, Any],
        files: Iterable[Path] = (),
        **depends: Any,
    ) -> Job:
        files = self._parts().union(files)
        return self.keys.job(self.subject.name, step, function, arguments, files=files, **depends)

    def _parts(self, *names: str) -> frozenset[Path]:
        return self.keys.parts(self.card.domain, *names)

    def _other_than(self, features: Iterable[str]) -> set[str]:
        return set(self.card.FEATURES).difference(features)

    def _today(self) -> date:
        """The first day that is like today for each acceptance, so that only an expiry rekeys."""
        ends = [entry.expires for entry in self.subject.accepted.values() if entry.expires]
        return max((end + timedelta(1) for end in ends if end < date.today()), default=date.min)


def table(keys: Keys, name: str, config: TableConfig) -> Job:
    files = [path.resolve() for path in config.files()]
    job = keys.job("_tables", name, "table:write_table", {"config": config}, files=files)
    return replace(job, claims=frozenset([job.key]))


def index(keys: Keys, reports: list[Job], tables: Mapping[str, Job]) -> Job:
    arguments = {"verdicts": reports, "tables": tables}
    wording = [keys.parts(domain, "wording") for domain in DOMAINS]
    files = frozenset(TEMPLATES).union(*wording)
    job = keys.job("_all", "index", "render:index", arguments, files=files)
    return replace(job, claims=frozenset().union(*(part.claims for part in job.needs)))


def _module_names(files: Iterable[Path]) -> list[str]:
    paths = (path.with_suffix("") for path in files if path.suffix == ".py")
    parts = (
        p.relative_to(PACKAGE.parent).parts if PACKAGE in p.parents else [p.name] for p in paths
    )
    return sorted(".".join(each).removesuffix(".__init__") for each in parts)
