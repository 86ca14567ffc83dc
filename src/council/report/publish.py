"""Write a verdict, and all that is rendered from it, into a new folder of the store."""

from __future__ import annotations

from base64 import b64decode
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from council.audit.independence_records import Independence
from council.audit.table import TableResult
from council.report import gallery
from council.report.audit_summary import summarise_agreement, summarise_independence
from council.report.changes import changes
from council.report.gallery import Picture
from council.report.render import render
from council.report.sheets import sheets
from council.report.table_summary import summarise
from council.report.verdict import Verdict

if TYPE_CHECKING:
    from council.report.plots.style import Plot


def publish(
    verdict: Verdict,
    folder: Path,
    *,
    brief: bool = False,
    baseline: Verdict | None = None,
    pictures: Sequence[Picture] = (),
) -> None:
    """`brief` draws only the findings' plots, and none is drawn where the `pictures` are given.

    With a `baseline`, what changed since is shown.
    """
    stored = verdict.model_dump_json(indent=1) + "\n"
    verdict = Verdict.model_validate_json(stored)  # so that nothing is shown that is not stored
    pictures = pictures or gallery.draw(gallery.plots(verdict, brief))
    pictures = [*pictures, *gallery.draw(gallery.diagnosis_plots(verdict))]
    audit = verdict.independence
    values = {
        "verdict": verdict,
        "pictures": _by_place(pictures),
        "independence": summarise_independence(audit) if isinstance(audit, Independence) else None,
        "agreement": summarise_agreement(verdict.agreement) if verdict.agreement else None,
        "changes": changes(baseline, verdict) if baseline else [],
        "baseline": baseline,
    }
    texts = {name: render(name, **values) for name in ("report.html", "junit.xml", "summary.md")}
    _write(folder / "plots", _files(pictures))
    tables = {f"{name}.csv": text.encode() for name, text in sheets(verdict).items()}
    _write(folder / "tables", tables)
    for name, text in (texts | {"verdict.json": stored}).items():
        (folder / name).write_bytes(text.encode())


def publish_index(
    verdicts: Sequence[Verdict], folder: Path, tables: Mapping[str, TableResult] | None = None
) -> None:
    """All solvers side by side, each linked to a folder of its name, and the user's tables."""
    tables = tables or {}
    pictures = _by_place(gallery.draw(gallery.table_plots(tables)))
    summaries = {name: summarise(table) for name, table in tables.items()}
    page = render("index.html", verdicts=verdicts, tables=summaries, pictures=pictures)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "index.html").write_bytes(page.encode())


def plot_files(plots: Iterable[Plot]) -> dict[str, bytes]:
    """Each as a PNG under a safe name."""
    return _files(gallery.draw(("", plot) for plot in plots))


def _by_place(pictures: Iterable[Picture]) -> dict[str, list[Picture]]:
    places = defaultdict(list)
    for picture in pictures:
        places[picture.place].append(picture)
    return places


def _files(pictures: Iterable[Picture]) -> dict[str, bytes]:
    return {f"{picture.stem}.png": b64decode(picture.png) for picture in pictures}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
