"""`council table`."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from council.errors import InputError
from council.jobs.files import RESULTS

Json = Annotated[bool, Option("--json", help="Print the figures as JSON.")]


def table(
    context: typer.Context,
    kind: Literal["agreement", "mandel", "youden", "panel", "convergence"],
    file: Annotated[str, Argument(help="CSV, TSV, columns of text or xlsx; long or wide.")],
    as_json: Json = False,
    plots: Annotated[
        Path | None,
        Option(help="The plots' folder; by default results/plots/FILE, and none with --json."),
    ] = None,
    column: Annotated[
        list[str] | None, Option(metavar="OURS=THEIRS", help="A column's other name.")
    ] = None,
    ignore: Annotated[list[str] | None, Option(help="A column to leave out.")] = None,
    sheet: str | None = None,
    decimal: Annotated[str | None, Option(help="The decimal mark, where it is in doubt.")] = None,
    unit: str | None = None,
    multiplier: Annotated[
        float | None, Option(help="agreement: of the SD; 1.96 by default.")
    ] = None,
    reference: Annotated[str | None, Option(help="agreement: the method to compare with.")] = None,
    paired: Annotated[
        bool | None,
        Option(help="agreement: replicates were taken together; by default the data decide."),
    ] = None,
    abstain: Annotated[
        list[str] | None, Option(help="panel: a label that is no vote, besides NA and the like.")
    ] = None,
    vote: Annotated[
        list[str] | None, Option(help="panel: a label such as NA that is a vote after all.")
    ] = None,
    order: Annotated[float | None, Option(help="convergence: the formal order.")] = None,
    exact: Annotated[
        float | None, Option(help="convergence: the known value; 0 for error norms.")
    ] = None,
    dimension: Annotated[
        int | None, Option(help="convergence: of the grids, to take h from a column `cells`.")
    ] = None,
) -> None:
    """Analyse a table of your own.

    Exits 1 if a series misses --order, and 2 for bad input.
    """
    from council.jobs.documents import Document
    from council.jobs.table import analyse
    from council.jobs.table_config import TableConfig

    given = {}
    for option, value in context.params.items():
        if option in TableConfig.model_fields and value not in (None, ()):
            given[option] = value
    given["columns"] = _renamed_columns(column or [])
    result = analyse(Document("council table", given).parse(TableConfig))
    if as_json:
        print(result.model_dump_json(indent=2))
    if plots or not as_json:
        from council.jobs.steps.table import show

        folder = plots or RESULTS / "plots" / Path(file).stem
        show(result, folder, quiet=as_json)
    if result.misses_order():
        raise typer.Exit(1)


def _renamed_columns(pairs: list[str]) -> dict[str, str]:
    """The file's name for each of our columns, from the values of --column."""
    names = {}
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--column {pair}: give OURS=THEIRS, as in value=PEFR")
        ours, theirs = pair.split("=", 1)
        names[ours] = theirs
    return names
