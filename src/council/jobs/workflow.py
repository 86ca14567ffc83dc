"""The whole plan of a run, and what the Snakefile sees of it."""

from __future__ import annotations

import fcntl
import json
import math
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from council.errors import InputError
from council.jobs import plan, publication
from council.jobs.compiled import borrow_twins, discard_damaged
from council.jobs.config import Project
from council.jobs.files import ERROR, HOME, MANIFEST, PACKAGE, RESULTS, STORE, write_atomically
from council.jobs.keys import Keys
from council.jobs.store import Job, reachable
from council.launcher.launch import require_space
from council.transports.child import NO_SPINNING, THREAD_COUNTS

_CONDA_IMPORTS = Path(".snakemake", "council")
# A solver's process may be a fork of its job's, so what NumPy reads on import is set for the job.
_SETTINGS = {
    "PYTHONHASHSEED": "0",
    "OPENBLAS_THREAD_TIMEOUT": NO_SPINNING["OPENBLAS_THREAD_TIMEOUT"],
}
# For a process that forks jobs. Snakemake itself holds each of its own to one thread.
JOB_SETTINGS = _SETTINGS | dict.fromkeys(THREAD_COUNTS, "1")
_OWN_MEMORY = 2000  # MB that a job may take beside its solver; a convention


class Rules:
    """What every process needs in order to read the rules. A cluster's node needs no more.

    It plans nothing: its job's ticket is there, and Snakemake has waited for the job's inputs.
    """

    solver_pattern = "[^/]+"

    def __init__(self, project: Project, *, conda: bool = False) -> None:
        self.project, self.conda = project, conda
        self.environment = str(project.conda)

    def targets(self, wildcards: object) -> list[str]:
        return []

    def needs(self, wildcards: Any) -> list[str]:
        return []

    def stored(self, *folder: str) -> str | list[str]:
        return []

    def keys_of(self, *functions: str) -> str:
        return "[^/]+"

    def memory(self, wildcards: Any) -> int:
        """MB for a job that runs a solver. One check holds two of its processes."""
        subject = self.project.subjects.get(wildcards.owner)
        allowed = subject.card.limits.memory * 2**20 / 1e6 if subject else 0
        processes = 2 if wildcards.step == "metamorphic" else 1
        return _OWN_MEMORY + math.ceil(processes * allowed)

    def command(self, script: str) -> list[str]:
        """A conda environment has its own Python, which is shown this package and no other."""
        python = [sys.executable]
        if self.conda:
            python = [f"PYTHONPATH={_CONDA_IMPORTS.resolve()}", "python"]
        settings = [f"{name}={value}" for name, value in _SETTINGS.items()]
        return ["env", *settings, *python, str(HOME / "scripts" / script)]

    def salvage(self) -> None:
        pass


class Workflow(Rules):
    """`check` holds the `solver` of a `council check`, and perhaps the path of a `baseline`."""

    def __init__(
        self,
        project: Project,
        check: Mapping[Any, str] = {},
        *,
        conda: bool = False,
        forced: Callable[[], object] = lambda: False,
    ) -> None:
        super().__init__(project, conda=conda)
        self.is_check, self.forced = bool(check), forced
        self.keys = Keys([project.conda] if conda else [])
        self.examinations = {
            name: plan.Examination(subject, project, self.keys)
            for name, subject in project.subjects.items()
        }
        self.tables = {
            name: plan.table(self.keys, name, table) for name, table in project.tables.items()
        }
        self.solver_pattern = _any_of(self.examinations)
        # The job whose files each folder under results/ is to hold.
        self.published = self._one_report(check) if check else self._everything()
        self.jobs = {job.folder: job for job in reachable(self.published.values())}
        # The folders that this run fills. Snakemake asks for the rest as it builds its graph.
        self.wanted = set(self.published) if check else set()

    def _one_report(self, check: Mapping[Any, str]) -> dict[Path, Job]:
        name = self.project.subject(check.get("solver", "")).name
        baseline = Path(check["baseline"]).read_text("utf-8") if "baseline" in check else None
        return {RESULTS / name: self.examinations[name].report(waits=False, baseline=baseline)}

    def _everything(self) -> dict[Path, Job]:
        reports = {
            RESULTS / name: examination.report(waits=True)
            for name, examination in self.examinations.items()
        }
        tables = {publication.TABLES / name: job for name, job in self.tables.items()}
        index = plan.index(self.keys, list(reports.values()), self.tables)
        return reports | tables | {RESULTS: index}

    def targets(self, wildcards: object) -> list[str]:
        """A check ends in the store, where no other run can come between. Its command publishes."""
        if self.is_check:
            return [str(job.result) for job in self.published.values()]
        return [str(folder / publication.outputs(folder)[0]) for folder in self.published]

    def keys_of(self, *functions: str) -> str:
        """A wildcard constraint that gives a rule the jobs which call these functions."""
        calls = {f"council.jobs.steps.{function}" for function in functions}
        return _any_of(folder.name for folder, job in self.jobs.items() if job.function in calls)

    def needs(self, wildcards: Any) -> list[str]:
        job = self.jobs[STORE / wildcards.owner / wildcards.step / wildcards.key]
        # A new self-test, say, is no reason to run again a job whose own result holds.
        needed = list(job.needs)
        if job.result.exists():
            needed = [need for need in needed if need.result.exists()]
        return [self._input(need) for need in needed]

    def stored(self, *folder: str) -> str:
        """The result whose files belong in a folder under results/."""
        self.wanted.add(RESULTS.joinpath(*folder))
        return self._input(self.published[RESULTS.joinpath(*folder)])

    def _input(self, job: Job) -> str:
        """Dates play no part, unless a rule is forced to run: then what follows it must run too."""
        from snakemake.io import ancient  # only here, since a plain check does without it

        return str(job.result) if self.forced() else ancient(str(job.result))

    def unpublished(self) -> list[Path]:
        """The folders that are not copies of their results."""
        return [
            folder
            for folder, job in self.published.items()
            if not publication.is_published(job.result, folder)
        ]

    def start(self) -> None:
        """Make ready for the jobs. Until this is called, nothing on disk has changed."""
        for folder in sorted(self.wanted):
            publication.require_room(folder)
        STORE.mkdir(parents=True, exist_ok=True)
        require_space(STORE)
        claims = [each.claims for each in self.examinations.values()]
        claims += [job.claims for job in self.tables.values()]
        configured = {RESULTS, *(RESULTS / name for name in self.examinations)}
        configured |= {publication.TABLES / name for name in self.tables}
        publication.withdraw_stale(frozenset().union(*claims), configured)
        for job in self.jobs.values():
            job.stage()
        if not self.is_check:
            borrow_twins()
        self._tidy()
        self.keys.digests.save(only_used=True)
        if self.conda:
            _CONDA_IMPORTS.mkdir(parents=True, exist_ok=True)
            (_CONDA_IMPORTS / PACKAGE.name).unlink(missing_ok=True)
            (_CONDA_IMPORTS / PACKAGE.name).symlink_to(PACKAGE)

    def _tidy(self) -> None:
        """Remove what is old or damaged, unless another run may be using it."""
        self._running = (STORE / ".running").open("a+")  # held for as long as this run lasts
        try:
            fcntl.lockf(self._running, fcntl.LOCK_EX | fcntl.LOCK_NB)
            alone = True
        except OSError as error:  # some cluster file systems have no locks
            alone = not isinstance(error, BlockingIOError | PermissionError)
        if alone:
            for job in self.jobs.values():
                job.prune()
            discard_damaged(self.keys.digests)
        with suppress(OSError):
            fcntl.lockf(self._running, fcntl.LOCK_SH)

    def pending(self) -> dict[Path, list[Path]]:
        """The folder of each job that must run, with those of the jobs that it waits for."""
        found = {}
        unseen = list(self.published.values())
        while unseen:
            job = unseen.pop(0)
            if job.folder not in found and not job.result.exists():
                found[job.folder] = [need.folder for need in job.needs]
                unseen += job.needs
        return found

    def announce(self) -> None:
        """Tell the command line, if it started this run, which jobs to follow."""
        if MANIFEST in os.environ:
            pending = [str(job.folder) for job in self.jobs.values() if not job.result.exists()]
            results = {str(folder): str(job.result) for folder, job in self.published.items()}
            manifest = {"project": str(Path.cwd()), "pending": pending, "results": results}
            write_atomically(Path(os.environ[MANIFEST]), json.dumps(manifest).encode())

    def salvage(self) -> None:
        """After a failure, report on each solver that the voting seats finished with."""
        if RESULTS in self.wanted:
            reports = {name: each.report(waits=False) for name, each in self.examinations.items()}
            made = []
            for name, job in reports.items():
                if _finish(job, RESULTS / name):
                    made.append(job)
            tables = {name: job for name, job in self.tables.items() if job.result.exists()}
            if made or tables:
                _finish(plan.index(self.keys, made, tables), RESULTS)


def _finish(job: Job, folder: Path) -> bool:
    """Run and publish one job outside Snakemake, if all that it needs is there."""
    if all(need.result.exists() for need in job.needs) and not (job.folder / ERROR).exists():
        with suppress(OSError, InputError, subprocess.CalledProcessError):
            job.stage()
            if not job.result.exists():
                script = HOME / "scripts" / "run_job.py"
                subprocess.run([sys.executable, script, job.result], check=True)
            publication.publish(job.result, folder)
            return True
    return False


def _any_of(names: Iterable[str]) -> str:
    """A regular expression. With no names, it matches nothing."""
    escaped = [re.escape(name) for name in sorted(set(names))]
    return "|".join(escaped) or "(?!)"
