"""Write a verdict, and all that is rendered from it, into a folder."""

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
    _replace(folder / "plots", "png", _files(pictures))
    _replace(folder / "tables", "csv", {k: text.encode() for k, text in sheets(verdict).items()})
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


def write_plots(plots: Iterable[Plot], folder: Path) -> list[Path]:
    """Save each as a PNG under a safe name, and leave the folder's other files alone."""
    return _write(folder, "png", _files(gallery.draw(("", plot) for plot in plots)))


def _by_place(pictures: Iterable[Picture]) -> dict[str, list[Picture]]:
    places = defaultdict(list)
    for picture in pictures:
        places[picture.place].append(picture)
    return places


def _files(pictures: Iterable[Picture]) -> dict[str, bytes]:
    return {picture.stem: b64decode(picture.png) for picture in pictures}


def _replace(folder: Path, suffix: str, files: Mapping[str, bytes]) -> None:
    for stale in folder.glob(f"*.{suffix}"):
        stale.unlink()
    _write(folder, suffix, files)


def _write(folder: Path, suffix: str, files: Mapping[str, bytes]) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = {folder / f"{stem}.{suffix}": content for stem, content in files.items()}
    for path, content in paths.items():
        path.write_bytes(content)
    return list(paths)
