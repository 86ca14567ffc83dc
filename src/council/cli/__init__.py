"""The command line. Each command imports what it needs, so that `--help` comes at once."""

import atexit
import gc
import io
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from council.cli.table import Json, table
from council.errors import InputError, SolverError, Unsupported
from council.jobs.files import PACKAGE, RESULTS

if TYPE_CHECKING:
    from council.report.verdict import Verdict

BROKEN = 2
STATUS = {"pass": 0, "fail": 1, "inconclusive": 3, "not-applicable": 3}
_TO_SNAKEMAKE = {"allow_extra_args": True, "ignore_unknown_options": True}
TEMPLATES = {
    config.parent.name: config.parent
    for config in sorted(PACKAGE.glob("domains/*/templates/*/config"))
}

ConfigFile = Annotated[Path | None, Option(help="Replaces sections of config/config.yaml.")]

app = typer.Typer(
    help="Examine a physics solver by seven methods, and measure what their agreement is worth.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def init(
    directory: Path,
    template: Annotated[str, Option(help=f"One of {', '.join(TEMPLATES)}.")] = "python",
) -> None:
    """Make a working project with an example solver."""
    if template not in TEMPLATES:
        raise InputError(f"there is no template {template!r}; choose from {', '.join(TEMPLATES)}")
    source = TEMPLATES[template]
    common = PACKAGE / "templates" / "project"
    files = [p for p in source.rglob("*") if p.is_file() and "__pycache__" not in p.parts]
    copies = {directory / path.relative_to(source): path for path in files}
    for name, own in (("Snakefile", "Snakefile"), (".gitignore", "gitignore")):
        if os.path.lexists(directory / name):
            print(f"Kept your {directory / name}; {common / own} shows what it could add.")
        else:
            copies[directory / name] = common / own
    taken = sorted(path for path in copies if os.path.lexists(path))
    if taken:
        raise InputError(f"{taken[0]} exists already; give another directory")
    for copy, original in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(original, copy)
    print(f"Made {', '.join(sorted(map(str, copies)))}. Next:")
    print(f"  cd {shlex.quote(str(directory))} && council check mine")


@app.command(context_settings=_TO_SNAKEMAKE)
def run(context: typer.Context) -> None:
    """Run the whole workflow here. Further options go to Snakemake.

    Exits 0 when the reports are made, whatever they say.
    """
    from council.jobs.progress import run_workflow

    finished = run_workflow(context.args)
    for folder, result in finished.results.items():
        # After a failure, a folder may hold a report of the voting seats alone.
        verdict = result if result.exists() else folder / "verdict.json"
        if folder == RESULTS and (folder / "index.html").exists():
            print(f"\nAll results: {folder / 'index.html'}")
        elif folder.parent == RESULTS and verdict.exists():
            _summarise(verdict, folder)
    raise typer.Exit(BROKEN if finished.status else 0)


@app.command(context_settings=_TO_SNAKEMAKE)
def check(
    context: typer.Context,
    solver: str,
    since: Annotated[
        Path | None, Option(help="An earlier verdict.json: show what has changed.")
    ] = None,
    configfile: ConfigFile = None,
    cores: Annotated[str, Option(help="By default, all.")] = "",
) -> None:
    """Run the voting seats on one solver. Further options go to Snakemake.

    Exits 0 for a pass or accepted findings, 1 for a finding, 2 for a bad config or a broken
    adapter, and 3 if inconclusive.
    """
    from council.jobs.progress import run_check
    from council.jobs.publication import is_published, publish

    request = {"solver": solver}
    baseline = None
    if since:
        from council.report.verdict import Verdict

        baseline = Verdict.read(since)
        request["baseline"] = str(since.absolute())
    finished = run_check(request, configfile, cores, context.args)
    for folder, result in finished.results.items():
        if not finished.status and result.exists():
            if not is_published(result, folder):
                publish(result, folder)
            raise typer.Exit(_summarise(result, folder, baseline))
    raise typer.Exit(BROKEN)


@app.command()
def replay(
    solver: str,
    finding: Annotated[
        str | None,
        Argument(help="SEAT/CHECK, as the report gives it. By default, the smallest case found."),
    ] = None,
    verdict: Annotated[Path | None, Option(help="By default, results/SOLVER/verdict.json.")] = None,
    configfile: ConfigFile = None,
    save: Annotated[Path | None, Option(help="Write the whole trajectory as CSV.")] = None,
    test: Annotated[Path | None, Option(help="Write a new pytest file that tests for it.")] = None,
) -> None:
    """Run a finding's scene again, on the solver as it now is, beside the reference."""
    from council.jobs.config import read_project
    from council.jobs.replay import replay
    from council.report.verdict import Verdict

    project = read_project([configfile] if configfile else [])
    card = project.subject(solver).card
    stored = Verdict.read(verdict or RESULTS / solver / "verdict.json")
    replay(card, project.seats, stored, finding, save, test)


app.command()(table)


@app.command()
def new_seat(name: str) -> None:
    """Write seats/NAME.py, a seat of your own to fill in."""
    from council.jobs.seat_file import new_seat

    path = new_seat(name, Path("seats"))
    print(f"Made {path}. Fill in each TODO, and add to config/config.yaml:\n  seats: [{path}]")


@app.command()
def grade(
    files: Annotated[
        list[Path] | None, Argument(help="By default, an honest and a hollow example.")
    ] = None,
    solver: Annotated[str | None, Option(help="The solver to plant the faults in.")] = None,
    as_json: Json = False,
) -> None:
    """Have the referee grade seats of your own."""
    from council.jobs.grading import grade_command

    raise typer.Exit(grade_command(files or [], solver, as_json))


@app.command()
def referee(as_json: Json = False) -> None:
    """Measure the referee itself, and the independence audit."""
    from council.jobs.grading import referee_command

    raise typer.Exit(referee_command(as_json))


def _summarise(stored: Path, folder: Path, baseline: "Verdict | None" = None) -> int:
    """From this run's own verdict, since another run may have published in `folder` meanwhile."""
    from council.report.terminal import summarise
    from council.report.verdict import Verdict

    verdict = Verdict.read(stored)
    summarise(verdict, folder / "report.html", baseline)
    return STATUS[verdict.outcome]


def main() -> None:
    gc.set_threshold(100_000)  # imports make a million objects, and next to no garbage
    atexit.register(gc.freeze)  # nor need they be looked through at the end
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # stop the jobs too
    try:
        app()
    except (InputError, SolverError, Unsupported, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(BROKEN)
    except Exception:  # Python's own status, 1, would read as a finding
        sys.excepthook(*sys.exc_info())
        sys.exit(BROKEN)
