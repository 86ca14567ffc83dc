"""What the Snakefile sees: targets, each job's inputs, and the command that runs a job."""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

from snakemake.io import ancient

from council.errors import InputError
from council.jobs import plan
from council.jobs.config import Project, read_project
from council.jobs.documents import Document
from council.jobs.files import (
    ERROR,
    HOME,
    MANIFEST,
    PACKAGE,
    RESULTS,
    STORE,
    write_atomically,
)
from council.jobs.keys import Keys
from council.jobs.publication import outputs, publish, withdraw_stale, withdrawn_on_failure
from council.jobs.store import Job, reachable

_SHOWN = STORE / ".package"


class Workflow:
    """`check` holds the `solver` of a `council check`, and perhaps a `baseline` verdict."""

    def __init__(
        self,
        project: Project,
        check: Mapping[Any, str] = {},
        *,
        conda: bool = False,
        follows: bool = False,
        forced: Callable[[], object] = bool,
    ) -> None:
        self.conda, self.forced = conda, forced
        self.keys = Keys((HOME / "envs").glob("*.*") if conda else (), follows=follows)
        self.examinations = {
            name: plan.Examination(subject, project, self.keys)
            for name, subject in project.subjects.items()
        }
        baselines = {check.get("solver"): check.get("baseline")}
        self.reports = {
            name: examination.report(waits=not check, baseline=baselines.get(name))
            for name, examination in self.examinations.items()
        }
        self.tables = {n: plan.table(self.keys, n, table) for n, table in project.tables.items()}
        # What each folder under results/ may hold.
        self.published = {RESULTS / name: job for name, job in self.reports.items()}
        self.published |= {RESULTS / "tables" / name: job for name, job in self.tables.items()}
        self.published[RESULTS] = plan.index(self.keys, self.reports.values(), self.tables)
        self.wanted = [RESULTS / check.get("solver", "")] if check else list(self.published)
        last = [job for folder, job in self.published.items() if folder in self.wanted]
        self.jobs = {job.folder: job for job in reachable(last)}

    @property
    def targets(self) -> list[str]:
        return [str(outputs(folder)[0]) for folder in self.wanted]

    def keys_of(self, *functions: str) -> str:
        """A wildcard constraint that gives a rule the jobs which call these functions."""
        calls = {f"council.jobs.steps.{function}" for function in functions}
        return _any_of(f.name for f, job in self.jobs.items() if job.function in calls)

    @property
    def solver_pattern(self) -> str:
        return _any_of(self.reports)

    def needs(self, wildcards: Any) -> list[str]:
        folder = STORE / wildcards.owner / wildcards.step / wildcards.key
        if folder not in self.jobs:
            raise InputError(f"{folder} is out of date, as its sources have changed; run again")
        # A new self-test, say, is no reason to run again a job whose own key is unchanged.
        done = self.jobs[folder].result.exists()
        return [self._input(j) for j in self.jobs[folder].needs if not done or j.result.exists()]

    def stored(self, *folder: str) -> str:
        """The result whose files belong in a folder under results/."""
        return self._input(self.published[RESULTS.joinpath(*folder)])

    def _input(self, job: Job) -> str:
        """Dates play no part, unless a rule is forced to run: then what follows it must run too."""
        return str(job.result) if self.forced() else ancient(str(job.result))

    def command(self, script: str) -> list[str]:
        """A conda environment has its own Python, which is shown this package and no other."""
        python = [f"PYTHONPATH={_SHOWN.resolve()}", "python"] if self.conda else [sys.executable]
        return ["env", "PYTHONHASHSEED=0", *python, str(HOME / "scripts" / script)]

    def withdraw(self) -> None:
        """Take down what is no longer current, before anything can fail."""
        withdraw_stale({folder: job.result for folder, job in self.published.items()})

    def stage(self) -> None:
        for job in self.jobs.values():
            job.stage()
        self.keys.save()
        if self.conda:
            _SHOWN.mkdir(exist_ok=True)
            (_SHOWN / PACKAGE.name).unlink(missing_ok=True)
            (_SHOWN / PACKAGE.name).symlink_to(PACKAGE)
        if MANIFEST in os.environ:
            pending = [folder for folder, job in self.jobs.items() if not job.result.exists()]
            folders = {"pending": pending, "wanted": self.wanted}
            manifest = json.dumps(folders, default=os.path.abspath)
            write_atomically(Path(os.environ[MANIFEST]), manifest.encode())

    def salvage(self) -> None:
        """After a failure, report on each solver that the voting seats finished with."""
        if RESULTS in self.wanted:
            reports = {name: each.report(waits=False) for name, each in self.examinations.items()}
            made = [job for name, job in reports.items() if _finish(job, RESULTS / name)]
            tables = {name: job for name, job in self.tables.items() if job.result.exists()}
            if made or tables:
                _finish(plan.index(self.keys, made, tables), RESULTS)


def _finish(job: Job, folder: Path) -> bool:
    """Run and publish one job outside Snakemake, if all that it needs is there."""
    if all(need.result.exists() for need in job.needs) and not (job.folder / ERROR).exists():
        with suppress(OSError, subprocess.CalledProcessError):
            job.stage()
            subprocess.run([sys.executable, HOME / "scripts/run_job.py", job.result], check=True)
            publish(job.result, folder)
            return True
    return False


def _any_of(names: Iterable[str]) -> str:
    return "|".join(map(re.escape, sorted(set(names)))) or "(?!)"


def open_workflow(snakemake: Any, config: Mapping[str, Any]) -> Workflow:
    """Read the config as Snakemake was given it. A fault in it ends the run with status 2."""
    acts = snakemake.is_main_process and not snakemake.output_settings.dryrun
    conda = any(way.name == "CONDA" for way in snakemake.deployment_settings.deployment_method)
    files: Sequence[Path] = ()
    if snakemake.modifier.is_main_snakefile():
        files, config = snakemake.overwrite_configfiles, snakemake.config_settings.config
    overrides = dict(config)
    request = Document("the given config", {"check": overrides.pop("check", {})})
    try:
        with withdrawn_on_failure() if acts else nullcontext():
            check = request.parse(dict[Literal["solver", "baseline"], str], ("check",))
            project = read_project(files, overrides, alone=snakemake.modifier.skip_configfile)
            workflow = Workflow(
                project,
                check,
                conda=conda,
                follows=not snakemake.is_main_process,
                forced=lambda: snakemake.dag_settings.forcerun,  # not set until the rules are read
            )
        if acts:
            workflow.withdraw()
        if check:
            project.subject(check.get("solver", ""))
        if acts:
            workflow.stage()
        return workflow
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        raise SystemExit(2) from None
