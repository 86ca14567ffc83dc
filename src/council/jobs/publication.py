"""The fixed names under results/: copies of stored files, there only while they are current."""

from __future__ import annotations

import filecmp
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from council.jobs.files import FILES, RESULTS, write_atomically

MARK = ".published"  # lists our files in a folder, so that no one else's is ever removed
_OUTPUTS = {
    "": ["index.html"],
    "*/": ["report.html", "verdict.json", "junit.xml", "summary.md"],
    "tables/*/": ["figures.json"],
}


def outputs(folder: Path) -> list[Path]:
    """The files in a published folder that Snakemake knows of."""
    names = list(_OUTPUTS.values())[len(folder.relative_to(RESULTS).parts)]
    return [folder / name for name in names]


def publish(result: Path, folder: Path) -> None:
    """Copy the files that lie beside a job's result."""
    _withdraw(folder)
    names = _stored(result)
    write_atomically(folder / MARK, json.dumps(names).encode())
    for name in names:
        write_atomically(folder / name, (result.with_name(FILES) / name).read_bytes())


def withdraw_stale(current: Mapping[Path, Path]) -> None:
    """Empty each published folder, unless it is a copy for the result that `current` gives it."""
    marked = {mark.parent for depth in _OUTPUTS for mark in RESULTS.glob(depth + MARK)}
    for folder in marked | current.keys():
        if not (folder in current and _is_copy(current[folder], folder)):
            _withdraw(folder)


@contextmanager
def withdrawn_on_failure() -> Iterator[None]:
    """A run that fails before it knows what is current leaves nothing on show."""
    try:
        yield
    except Exception:
        withdraw_stale({})
        raise


def _withdraw(folder: Path) -> None:
    paths = [*outputs(folder), *(folder / name for name in _published(folder))]
    for path in [*paths, folder / MARK]:
        path.unlink(missing_ok=True)
    for emptied in sorted({path.parent for path in paths} - {RESULTS}, reverse=True):
        with suppress(OSError):
            emptied.rmdir()


def _stored(result: Path) -> list[str]:
    files = result.with_name(FILES)
    return sorted(str(path.relative_to(files)) for path in files.rglob("*") if path.is_file())


def _published(folder: Path) -> list[str]:
    return json.loads((folder / MARK).read_bytes()) if (folder / MARK).exists() else []


def _is_copy(result: Path, folder: Path) -> bool:
    filecmp.clear_cache()
    names = _stored(result) if result.exists() else []
    same = filecmp.cmpfiles(result.with_name(FILES), folder, names, shallow=False)[0]
    return bool(names) and same == names == _published(folder)
