"""Write a verdict, and all that is rendered from it, into a folder."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from council.report import gallery
from council.report.changes import changes
from council.report.render import Picture, render
from council.report.sheets import sheets
from council.report.verdict import Verdict

if TYPE_CHECKING:
    from council.report.plots.style import Plot


def publish(
    verdict: Verdict, folder: Path, *, brief: bool = False, baseline: Verdict | None = None
) -> None:
    """`brief` draws only the findings' plots. With a `baseline`, what changed since is shown."""
    stored = verdict.model_dump_json(indent=1) + "\n"
    verdict = Verdict.model_validate_json(stored)  # so that nothing is shown that is not stored
    pictures, files = _draw(gallery.plots(verdict, brief))
    values = {
        "verdict": verdict,
        "pictures": pictures,
        "changes": changes(baseline, verdict) if baseline else [],
        "baseline": baseline,
    }
    texts = {f"tables/{name}.csv": text for name, text in sheets(verdict).items()}
    texts |= {name: render(name, **values) for name in ("report.html", "junit.xml", "summary.md")}
    texts["verdict.json"] = stored
    files |= {name: text.encode() for name, text in texts.items()}
    for stale in [*folder.glob("plots/*.png"), *folder.glob("tables/*.csv")]:
        stale.unlink()
    for name in ("plots", "tables"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    _write(folder, files)


def publish_index(verdicts: Sequence[Verdict], folder: Path) -> None:
    """All solvers side by side. Each one's report is expected in a folder of its name."""
    folder.mkdir(parents=True, exist_ok=True)
    _write(folder, {"index.html": render("index.html", verdicts=verdicts).encode()})


def _draw(plots: Iterable[tuple[str, Plot]]) -> tuple[dict[str, list[Picture]], dict[str, bytes]]:
    """The pictures by their place on the page, and the same by file name."""
    pictures, files = defaultdict(list), {}
    for place, plot in plots:
        stem = re.sub(r"[^a-z0-9]+", "-", plot.name.lower())[:80].strip("-")
        names = (f"plots/{stem}{f'-{number}' * (number > 1)}.png" for number in count(1))
        name = next(name for name in names if name not in files)
        files[name] = plot.png()
        pictures[place].append(Picture(files[name], plot.caption))
    return pictures, files


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    """Each file appears whole or not at all."""
    for name, content in files.items():
        partial = folder / ".partial"
        partial.write_bytes(content)
        partial.replace(folder / name)
