"""The council's place in Snakemake's own process. All use of Snakemake's internals is here.

Snakemake reads a Snakefile before it says what for: a run, a dry run, `--lint` or a graph. So the
plan is made at once, and nothing on disk changes until the graph shows that jobs will run.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from snakemake.settings.enums import RerunTrigger

from council.errors import InputError
from council.jobs import publication, server
from council.jobs.config import read_project
from council.jobs.documents import Document, read_text, retyped
from council.jobs.workflow import JOB_SETTINGS, Rules, Workflow


def open_workflow(snakemake: Any, config: Mapping[str, Any]) -> Rules:
    """Read the config as Snakemake was given it. A fault in it ends the run with status 2."""
    conda = any(way.name == "CONDA" for way in snakemake.deployment_settings.deployment_method)
    is_main = snakemake.modifier.is_main_snakefile()
    with _errors_end_the_run():
        if is_main:
            files, overrides = snakemake.overwrite_configfiles, _command_line_config(snakemake)
        else:
            files, overrides = (), _module_config(snakemake, config)
        request = Document("the given config", {"check": overrides.pop("check", {})})
        check = request.parse(dict[Literal["solver", "baseline"], str], ("check",))
        project = read_project(files, overrides, alone=snakemake.modifier.skip_configfile)
        if not snakemake.is_main_process:
            return Rules(project, conda=conda)
        workflow = Workflow(
            project, check, conda=conda, forced=lambda: snakemake.dag_settings.forcerun
        )
    _attach(workflow, snakemake, is_main)
    return workflow


def _command_line_config(snakemake: Any) -> dict[str, Any]:
    """Snakemake reads each value within a `--config` entry as text, so they are read again."""
    given = dict(snakemake.config_settings.config)
    for key, text in _entries(snakemake):
        if isinstance(given.get(key), dict | list):
            again = read_text(text, f"--config {key}").data
            given[key] = given[key] | again if isinstance(again, dict) else again
    return given


def _module_config(snakemake: Any, config: Mapping[str, Any]) -> dict[str, Any]:
    """The other workflow has read its config by YAML 1.1, in which 1e-9 is text."""
    texts = [Path(file).read_text("utf-8") for file in snakemake.configfiles]
    return retyped(dict(config), texts + [text for _, text in _entries(snakemake)])


def _entries(snakemake: Any) -> Iterator[tuple[str, str]]:
    for entry in snakemake.config_settings.config_args or ():
        key, _, text = entry.partition("=")
        yield key, text


def _attach(workflow: Workflow, snakemake: Any, is_main: bool) -> None:
    def force_publishing() -> None:
        """Snakemake would take any file at a published name for a finished job's output."""
        for folder in workflow.unpublished():
            names = publication.outputs(folder)
            snakemake.dag.forcefiles.update(str(folder / name) for name in names)

    def configure() -> None:
        """Whatever the profile. Results are written whole, each in a folder of the run's own."""
        if is_main:
            settings = snakemake.execution_settings
            settings.lock = False  # it would only outlive a killed run
            settings.ignore_incomplete = True
            settings.keep_going = True  # one broken adapter must not cost the others their reports
            snakemake.dag_settings.rerun_triggers = {RerunTrigger.MTIME}
        _around(snakemake, "_build_dag", after=start)

    def start() -> None:
        if snakemake.dryrun:
            return
        if snakemake.touch:
            raise InputError("--touch cannot make a result current; run the jobs")
        has_jobs = any(True for _ in snakemake.dag.needrun_jobs())
        if has_jobs or (workflow.is_check and workflow.unpublished()):
            workflow.start()
            snakemake.iocache.deactivate()  # it remembers the files that were just withdrawn
            pending = workflow.pending()
            if len(pending) > 1 and snakemake.local_exec and not workflow.conda:
                server.start(pending, JOB_SETTINGS)
        workflow.announce()

    def require_ours() -> None:
        for folder in workflow.published:
            publication.require_room(folder)

    def require_current() -> None:
        for folder in workflow.unpublished():
            if folder in workflow.wanted:
                raise InputError(f"{folder} is not current; run the workflow first")

    _around(snakemake, "_build_dag", before=force_publishing)
    _around(snakemake, "execute", before=configure)
    _around(snakemake, "delete_output", before=require_ours)
    _around(
        snakemake,
        "create_report",
        before=lambda: _around(snakemake, "_build_dag", after=require_current),
    )


def _around(
    snakemake: Any,
    name: str,
    before: Callable[[], Any] = lambda: None,
    after: Callable[[], Any] = lambda: None,
) -> None:
    """Have one of Snakemake's methods call `before` first, and `after` last."""
    method = getattr(snakemake, name)

    def around(*arguments: Any, **options: Any) -> Any:
        with _errors_end_the_run():
            before()
        result = method(*arguments, **options)
        with _errors_end_the_run():
            after()
        return result

    setattr(snakemake, name, around)


@contextmanager
def _errors_end_the_run() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        print(error, file=sys.stderr)
        raise SystemExit(2) from None
