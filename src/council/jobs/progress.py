"""Run the workflow for the command line, with a progress display in place of Snakemake's log."""

from __future__ import annotations

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from council.jobs.documents import read_document
from council.jobs.files import ERROR, MANIFEST, PROGRESS, RESULT, SNAKEFILE, STORE
from council.launcher.guard import Guard
from council.launcher.launch import require_space

# Conventions.
QUOTED_LINES = 25  # of Snakemake's log, where no job explains a failure
TICK = 0.2  # s between looks at the jobs
GRACE = 20  # s in which Snakemake may cancel its jobs

_PROFILE = Path("profiles", "default")  # Snakemake takes a project's own without being asked


@dataclass(frozen=True)
class Finished:
    status: int
    results: Mapping[Path, Path]  # for each folder under results/, this run's own stored result


def run_check(
    request: Mapping[str, str], configfile: Path | None, cores: str, options: Sequence[str]
) -> Finished:
    """Snakemake has a part only where an option or a profile asks something of it."""
    has_profile = _PROFILE.exists() or "SNAKEMAKE_PROFILE" in os.environ
    usual_cores = not cores or (cores.isdecimal() and int(cores) > 0)
    if usual_cores and not (options or has_profile):
        return _run_in_forks(request, configfile, int(cores or len(os.sched_getaffinity(0))))
    words = ["--cores", cores] if cores else []
    words += options
    if configfile:
        words += ["--configfile", str(configfile)]
    return run_workflow(words, check=json.dumps(request))


def _run_in_forks(request: Mapping[str, str], configfile: Path | None, cores: int) -> Finished:
    from council.jobs.config import read_project
    from council.jobs.workflow import JOB_SETTINGS, Workflow

    workflow = Workflow(read_project([configfile] if configfile else []), request)
    results = {folder: job.result for folder, job in workflow.published.items()}
    pending = workflow.pending()
    if pending or workflow.unpublished():
        workflow.start()
    if not pending:
        return Finished(0, results)
    needs = {str(folder): list(map(str, others)) for folder, others in pending.items()}
    command = [sys.executable, "-Pm", "council.jobs.forking", str(cores), json.dumps(needs)]
    with tempfile.TemporaryDirectory() as scratch:
        require_space(Path(scratch))
        out, err = Path(scratch, "out"), Path(scratch, "err")
        with _started(command, JOB_SETTINGS, out, err) as process:
            _show_progress(process, list(pending))
        if process.returncode:
            print(_explain(list(pending), err.read_text(errors="replace")), file=sys.stderr)
            require_space(STORE)
    return Finished(process.returncode, results)


def run_workflow(options: Sequence[str], check: str = "") -> Finished:
    """A failure is explained on stderr. What runs no job, such as a dry run, is shown as it is."""
    command = [sys.executable, "-Pm", "snakemake", "--snakefile", str(SNAKEFILE), "--nocolor"]
    # These come first, so that the user's options can replace them.
    command += ["--scheduler", "greedy"]
    if not any(option.startswith("--profile") for option in options):
        command += ["--cores", "all"]
    command += _with_config(options, [f"check={check}"] if check else [])
    with tempfile.TemporaryDirectory() as scratch:
        require_space(Path(scratch))
        require_space(Path.cwd())
        manifest, out, err = (Path(scratch, name) for name in ("manifest", "out", "err"))
        with _started(command, {MANIFEST: str(manifest)}, out, err) as process:
            _follow(process, manifest)
        printed, log = (path.read_text(errors="replace") for path in (out, err))
        if not manifest.exists():
            sys.stdout.write(printed)
            lines = log.splitlines(keepends=True)
            sys.stderr.writelines(line for line in lines if "specific profile" not in line)
            return Finished(process.returncode, {})
        told = json.loads(manifest.read_bytes())
    if process.returncode:
        jobs = [Path(folder) for folder in told["pending"]]
        jobs += [Path(result).parent for result in told["results"].values()]
        print(_explain(jobs, log), file=sys.stderr)
        require_space(STORE)
    results = {Path(folder): Path(result) for folder, result in told["results"].items()}
    return Finished(process.returncode, results)


@contextmanager
def _started(
    command: Sequence[str], settings: Mapping[str, str], out: Path, err: Path
) -> Iterator[subprocess.Popen[bytes]]:
    """However this process ends, the command is interrupted, so that it cancels its jobs."""
    guard = Guard(grace=GRACE)
    with out.open("wb") as stdout, err.open("wb") as stderr:
        process = subprocess.Popen(
            command,
            env={**os.environ, **settings},
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
            # A shell has its background commands ignore that signal.
            preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
        )
    guard.watch(process.pid)
    try:
        yield process
    finally:
        guard.release()
        process.wait()
        guard.wait()


def _with_config(options: Sequence[str], entries: list[str]) -> list[str]:
    """Snakemake keeps only the last --config and --configfile, so each is given once, in full."""
    parser = argparse.ArgumentParser("council", add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="extend", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="*", action="extend", default=[])
    given, others = parser.parse_known_args(options)
    # It reads the files before the Snakefile, and would answer a fault with a traceback.
    for file in given.configfile:
        read_document(Path(file)).parse(dict[str, Any])
    if given.configfile:
        others += ["--configfile", *given.configfile]
    if given.config or entries:
        others += ["--config", *given.config, *entries]
    return others


def _follow(process: subprocess.Popen[bytes], manifest: Path) -> None:
    while not (_ended(process) or manifest.exists()):
        pass
    if not manifest.exists():
        return
    told = json.loads(manifest.read_bytes())
    os.chdir(told["project"])  # Snakemake's --directory may have named another
    _show_progress(process, list(map(Path, told["pending"])))


def _show_progress(process: subprocess.Popen[bytes], pending: list[Path]) -> None:
    console = Console(stderr=True, markup=False, highlight=False)
    text = TextColumn("{task.description}", markup=False)
    columns = (text, BarColumn(), TextColumn("{task.percentage:3.0f}%"), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        total = len(pending)
        whole = bar.add_task("all jobs", total=total)
        tasks: dict[Path, TaskID] = {}
        ended = False
        while not ended:
            ended = _ended(process)  # the last jobs are still to be shown
            started = [folder for folder in pending if (folder / PROGRESS).exists()]
            for folder in started:
                if folder not in tasks:
                    tasks[folder] = bar.add_task(f"  {_label(folder)}", total=1)
                with suppress(OSError, ValueError):  # it is being written
                    bar.update(tasks[folder], completed=float((folder / PROGRESS).read_text()))
                failed = (folder / ERROR).exists()
                if not (failed or (folder / RESULT).exists()):
                    continue
                pending.remove(folder)
                done = total - len(pending)
                bar.remove_task(tasks[folder])
                bar.update(whole, completed=done)
                if not console.is_terminal:
                    remark = " failed" if failed else ""
                    console.print(f"[{done}/{total}] {_label(folder)}{remark}")


def _ended(process: subprocess.Popen[bytes]) -> bool:
    with suppress(subprocess.TimeoutExpired):
        process.wait(TICK)
    return process.returncode is not None


def _owner(folder: Path) -> str:
    """A job's folder is OWNER/STEP/KEY. An owner that is no solver starts with `_`."""
    return folder.parts[-3].lstrip("_")


def _label(folder: Path) -> str:
    return f"{_owner(folder)}: {folder.parent.name}"


def _explain(pending: Sequence[Path], log: str) -> str:
    """Each distinct error of each solver once; failing that, the end of Snakemake's log."""
    failed = [folder for folder in pending if (folder / ERROR).exists()]
    if not failed:
        return "\n".join(log.splitlines()[-QUOTED_LINES:])
    errors = [f"{_owner(folder)}: {(folder / ERROR).read_text()}" for folder in failed]
    return "\n".join(dict.fromkeys(errors))
