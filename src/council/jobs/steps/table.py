"""A user's table as files: its figures and its plots."""

from __future__ import annotations

from pathlib import Path

from rich.console import Console

from council.audit.table import TableResult
from council.jobs import publication
from council.jobs.context import JobContext
from council.jobs.files import write_atomically
from council.jobs.table import analyse
from council.jobs.table_config import TableConfig
from council.report.plots.tables import plots
from council.report.publish import plot_files
from council.report.table_summary import print_table


def write_table(context: JobContext, config: TableConfig) -> TableResult:
    result = analyse(config)
    write_atomically(context.files / "figures.json", result.model_dump_json(indent=2).encode())
    for name, content in plot_files(plots(result)).items():
        write_atomically(context.files / name, content)
    return result


def show(result: TableResult, folder: Path, *, quiet: bool) -> None:
    """Write the plots and, unless `quiet`, print a summary."""
    console = Console(markup=False, emoji=False, highlight=False, quiet=quiet)
    print_table(result, console)
    files = plot_files(plots(result))
    publication.add(files, folder)
    for name in files:
        console.print(f"Plot: {folder / name}", soft_wrap=True)
