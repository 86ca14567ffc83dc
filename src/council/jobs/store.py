"""Jobs, their keys, and the folders that hold their results."""

from __future__ import annotations

import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from council.jobs.files import (
    ERROR,
    PROGRESS,
    RESULT,
    STORE,
    TICKET,
    digest_bytes,
    portable,
    write_atomically,
)

KEPT = 4  # results of each step, so that a revert is free
STORED = "$stored"  # marks an argument that is another job's result


@dataclass(frozen=True, eq=False)
class Job:
    """A call of one function. All that can change its result is in its key."""

    owner: str
    step: str
    function: str  # module:name
    arguments: Mapping[str, Any]  # plain data, records and other jobs
    keyed: Mapping[Path, str]  # the digest of what each file means
    watched: Mapping[Path, str]  # the digest of each file's bytes, which must hold while it runs
    after: tuple[Job, ...] = ()  # it waits for these, and does not read them
    settings: Mapping[str, str] = field(default_factory=dict)  # digests of variables and of probes
    expected: Mapping[str, str] = field(default_factory=dict)  # what each known probe should find

    @cached_property
    def needs(self) -> tuple[Job, ...]:
        return (*_jobs_in(self.arguments), *self.after)

    @cached_property
    def ticket(self) -> dict[str, Any]:
        """What the job's process is told."""
        return {
            "function": self.function,
            "arguments": _plain(self.arguments),
            "watched": dict(sorted((str(path), raw) for path, raw in self.watched.items())),
            "expected": dict(sorted(self.expected.items())),
        }

    @cached_property
    def folder(self) -> Path:
        call = [sys.version_info[:3], self.function, self.ticket["arguments"]]
        key = digest_bytes(json.dumps([*call, fingerprint(self.keyed, self.settings)]).encode())
        return STORE / self.owner / self.step / key

    @property
    def result(self) -> Path:
        return self.folder / RESULT

    def stage(self) -> None:
        """Leave the ticket where the job will look for it, and mark the key as the latest used."""
        text, path = json.dumps(self.ticket, indent=1).encode(), self.folder / TICKET
        if not path.exists() or path.read_bytes() != text:
            write_atomically(path, text)
        for name in (ERROR, PROGRESS):
            (self.folder / name).unlink(missing_ok=True)
        os.utime(path)
        _prune(self.folder)


def fingerprint(digests: Mapping[Path, str], settings: Mapping[str, str] = {}) -> str:
    """One digest of files and variables, the same wherever the project and the package lie."""
    names = [f"{portable(path)} {digest}" for path, digest in digests.items()]
    names += [f"${name} {digest}" for name, digest in settings.items()]
    return digest_bytes(os.fsencode("\n".join(sorted(names))))


def reachable(jobs: Iterable[Job]) -> list[Job]:
    """These jobs and all that they need."""
    found: dict[Path, Job] = {}
    pending = list(jobs)
    while pending:
        if (job := pending.pop()).folder not in found:
            found[job.folder] = job
            pending += job.needs
    return list(found.values())


def _prune(current: Path) -> None:
    def last_used(folder: Path) -> int:
        return (folder / TICKET).stat().st_mtime_ns if (folder / TICKET).exists() else 0

    others = [f for f in current.parent.iterdir() if f.is_dir() and f != current]
    others.sort(key=last_used, reverse=True)
    # A failed attempt takes no finished result's place.
    finished = [folder for folder in others if (folder / RESULT).exists()]
    for folder in set(others[KEPT:]) - set(finished[:KEPT]):
        (folder / RESULT).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)


def _plain(value: Any) -> Any:
    if isinstance(value, Job):
        return {STORED: str(value.result)}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return to_jsonable_python(value)


def _jobs_in(value: Any) -> Iterator[Job]:
    if isinstance(value, Job):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _jobs_in(item)
