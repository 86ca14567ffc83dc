"""Jobs, and the folders that hold their results.

A stored result serves a job if it has the job's key, its files are whole, and all that it was seen
to use is still as it was. Otherwise the job gets a new folder, which no other run knows of.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from council.jobs.files import (
    ERROR,
    FILES,
    HOME,
    PROGRESS,
    RECEIPT,
    RESULT,
    STORE,
    TICKET,
    digest_bytes,
    write_atomically,
)
from council.jobs.inputs import variables
from council.jobs.inputs.digests import Digests
from council.jobs.inputs.observed import Answers
from council.jobs.inputs.places import Places

KEPT = 4  # results of each step, so that a revert is free; a convention
STORED = "$stored"  # marks an argument that is another job's result or receipt
_FOLDER = re.compile(r"[0-9a-f]{20}(-[0-9a-f]{8})?")  # a key, and the run that made it


class Store:
    """The stored results, as one run sees them."""

    def __init__(self) -> None:
        self.places = Places()
        self.answers = Answers(Digests(), self.places)
        self.settings = variables.settings(self.places)
        self._run = uuid.uuid4().hex[:8]

    def folder(self, step: Path, key: str) -> Path:
        stored = sorted(step.glob(f"{key}-*"))
        return next(filter(self._serves, stored), step / f"{key}-{self._run}")

    def fingerprint(self, digests: Mapping[Path, str]) -> str:
        """One digest of many files, the same wherever the project and the environment lie."""
        names = [f"{self.places.name(path)} {digest}" for path, digest in digests.items()]
        return digest_bytes(os.fsencode("\n".join(sorted(names))))

    def _serves(self, folder: Path) -> bool:
        try:
            receipt = json.loads((folder / RECEIPT).read_bytes())
            made, used, reusable = receipt["made"], receipt["used"], receipt["reusable"]
        except (OSError, ValueError, KeyError, TypeError):
            return False
        whole = all(self.answers.digests.raw(folder / name) == made[name] for name in made)
        if not (reusable and whole):
            return False
        return all(self.answers.to(question) == used[question] for question in used)


@dataclass(frozen=True)
class Launch:
    """For a job that runs a user's code, and so goes through the launcher."""

    build: Job | None = None  # whose files take the place of the project's
    waived: frozenset[Path] = frozenset()  # it may read these, but by the card to no effect


@dataclass(frozen=True)
class Receipt:
    """As an argument: what that job used and made, in place of its result."""

    job: Job


@dataclass(frozen=True, eq=False)
class Job:
    """A call of one function."""

    store: Store
    owner: str
    step: str
    function: str  # module:name
    arguments: Mapping[str, Any]  # plain data, records and other jobs
    keyed: Mapping[Path, str]  # the digest of what each file means
    after: tuple[Job, ...] = ()  # it waits for these, and does not read them
    launch: Launch | None = None
    claims: frozenset[str] = frozenset()  # its files are current while a plan makes all of these

    @cached_property
    def needs(self) -> tuple[Job, ...]:
        build = self.launch.build if self.launch else None
        return tuple(_jobs_in([self.arguments, self.after, build]))

    @cached_property
    def key(self) -> str:
        call = [sys.version_info[:3], self.function, _plain(self.arguments)]
        if self.launch:
            call += [self.store.settings, _plain(self.launch.build)]
        text = json.dumps(call).replace(f"{HOME}/", "")  # a bundled experiment names its data
        return digest_bytes(f"{text} {self.store.fingerprint(self.keyed)}".encode())

    @cached_property
    def folder(self) -> Path:
        return self.store.folder(STORE / self.owner / self.step, self.key)

    @property
    def result(self) -> Path:
        return self.folder / RESULT

    def stage(self) -> None:
        """Leave the ticket where the job will look for it, which marks it as the latest used."""
        text = json.dumps(self._ticket(), indent=1).encode()
        path = self.folder / TICKET
        if not path.exists() or path.read_bytes() != text:
            write_atomically(path, text)
        for name in (ERROR, PROGRESS):
            (self.folder / name).unlink(missing_ok=True)
        os.utime(path)

    def prune(self) -> None:
        """Remove the step's other folders, but for those last used."""
        others = [folder for folder in self.folder.parent.iterdir() if folder != self.folder]
        others = [folder for folder in others if _FOLDER.fullmatch(folder.name)]
        others.sort(key=_last_used, reverse=True)
        # A failed attempt takes no finished result's place.
        finished = [folder for folder in others if (folder / RESULT).exists()]
        for folder in set(others[KEPT:]) - set(finished[:KEPT]):
            shutil.rmtree(folder, ignore_errors=True)

    def _ticket(self) -> dict[str, Any]:
        """What the job's process is told."""
        answers = self.store.answers
        ticket = {
            "function": self.function,
            "arguments": _plain(self.arguments),
            "claims": sorted(self.claims),
            "keyed": {str(path): answers.digests.raw(path) for path in sorted(self.keyed)},
        }
        if self.launch:
            build = self.launch.build
            ticket["launch"] = {
                "built": str(build.folder / FILES) if build else None,
                "waived": sorted(map(str, self.launch.waived)),
                "homes": self.store.places.homes,
                "environment": answers.environment,
            }
        return ticket


def reachable(jobs: Iterable[Job]) -> list[Job]:
    """These jobs and all that they need."""
    found: dict[Path, Job] = {}
    pending = list(jobs)
    while pending:
        job = pending.pop()
        if job.folder not in found:
            found[job.folder] = job
            pending += job.needs
    return list(found.values())


def _last_used(folder: Path) -> int:
    return (folder / TICKET).stat().st_mtime_ns if (folder / TICKET).exists() else 0


def _plain(value: Any) -> Any:
    if isinstance(value, Job):
        return {STORED: str(value.result)}
    if isinstance(value, Receipt):
        return {STORED: str(value.job.folder / RECEIPT)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return to_jsonable_python(value)


def _jobs_in(value: Any) -> Iterator[Job]:
    if isinstance(value, Job):
        yield value
    elif isinstance(value, Receipt):
        yield value.job
    elif isinstance(value, Mapping):
        yield from _jobs_in(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _jobs_in(item)
