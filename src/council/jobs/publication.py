"""The fixed names under results/: copies of stored files, there only while they are current.

One rule guards the user's files. A file is removed or replaced only if the council wrote it at that
very place and nobody has changed it since.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from council.contract.record import Record
from council.errors import InputError
from council.jobs.files import (
    FILES,
    RESULTS,
    STORE,
    TICKET,
    digest_bytes,
    digest_file,
    locked,
    write_atomically,
)

MARK = ".published"
TABLES = RESULTS / "tables"


class Mark(Record):
    """What the council wrote in a folder."""

    folder: str = ""  # as the project names it, so that a copy's mark counts for nothing
    place: str = ""  # a digest of its real path
    files: dict[str, str] = {}  # each one's digest
    claims: list[str] = []  # see `Job.claims`


def outputs(folder: Path) -> list[str]:
    """The files in a published folder that Snakemake knows of."""
    if folder == RESULTS:
        return ["index.html"]
    if folder.parent == TABLES:
        return ["figures.json"]
    return ["report.html", "verdict.json", "junit.xml", "summary.md"]


def publish(result: Path, folder: Path) -> None:
    """Copy the files that lie beside a job's result, in place of those published before."""
    stored = result.with_name(FILES)
    files = {name: (stored / name).read_bytes() for name in _digests(stored)}
    claims = json.loads(result.with_name(TICKET).read_bytes())["claims"]
    with locked(STORE / ".publishing"):
        earlier = _ours(folder)
        _write(folder, files, earlier)
        _remove(folder, earlier.keys() - files.keys())
        _mark(folder, _digests(stored), claims)


def add(files: Mapping[str, bytes], folder: Path) -> None:
    """Write files that no job stored into a folder of the user's choice."""
    if _read_mark(folder) == Mark():  # whatever stands there is no mark of the council's
        _require_free(folder, MARK, ours={})
    earlier = _ours(folder)
    claims = _read_mark(folder).claims if earlier else []  # a report there must still go stale
    _write(folder, files, earlier)
    added = {name: digest_bytes(content) for name, content in files.items()}
    _mark(folder, earlier | added, claims)


def is_published(result: Path, folder: Path) -> bool:
    stored = _digests(result.with_name(FILES)) if result.exists() else {}
    whole = all(digest_file(folder / name) == digest for name, digest in stored.items())
    return bool(stored) and whole and _read_mark(folder).files == stored


def require_room(folder: Path) -> None:
    """Raise if something else stands where the folder's main files belong."""
    ours = _ours(folder)
    for name in outputs(folder):
        _require_free(folder, name, ours)


def withdraw_stale(current: Set[str], configured: Set[Path]) -> None:
    """Take down what each folder holds, unless all its claims are `current`.

    A folder that is not `configured` may be a copy from another project, with its name kept.
    """
    marks = [RESULTS / MARK, *RESULTS.glob(f"*/{MARK}"), *TABLES.glob(f"*/{MARK}")]
    with locked(STORE / ".publishing"):
        for folder in (mark.parent for mark in marks):
            mark = _read_mark(folder)
            # A mark that cannot be read vouches for nothing. One with no claims is `add`'s.
            stale = not mark.place or not current >= set(mark.claims)
            if not stale:
                continue
            ours = _ours(folder, by_name=folder in configured)
            if ours:
                _remove(folder, [*ours, MARK])


def _ours(folder: Path, *, by_name: bool = True) -> dict[str, str]:
    """The digests of the files there that the council wrote and nobody has changed.

    The mark vouches for them if it was made at that path or, `by_name`, at that place in a project
    that has since moved. So does the store's own copy.
    """
    mark = _read_mark(folder)
    made_here = mark.place == _place(folder) or (by_name and mark.folder == str(folder))
    proofs = [mark.files] if made_here else []
    step = _step(folder)
    if step:
        proofs += [_digests(stored) for stored in step.glob(f"*/{FILES}")]
    ours = {}
    for files in proofs:
        for name, digest in files.items():
            if not _link_to(folder, name) and digest_file(folder / name) == digest:
                ours[name] = digest
    return ours


def _step(folder: Path) -> Path | None:
    """Where the store keeps the results that are published in that folder."""
    if folder == RESULTS:
        return STORE / "_all" / "index"
    if folder.parent == TABLES:
        return STORE / "_tables" / folder.name
    if folder.parent == RESULTS:
        return STORE / folder.name / "report"
    return None


def _link_to(folder: Path, name: str) -> Path | None:
    """A link on the way to the file. `results` itself may be one."""
    path = folder / name
    top = RESULTS if path.is_relative_to(RESULTS) else folder
    below = [each for each in (path, *path.parents) if top in each.parents]
    return next(filter(Path.is_symlink, below), None)


def _obstacle(folder: Path, name: str) -> Path | None:
    """What stands at the file's place, or where a folder on the way to it belongs."""
    link = _link_to(folder, name)
    if link:
        return link
    path = folder / name
    if path.exists():
        return path
    for parent in path.parents:
        if parent.exists() and not parent.is_dir():
            return parent
    return None


def _require_free(folder: Path, name: str, ours: Mapping[str, str]) -> None:
    other = _obstacle(folder, name)
    if other and name not in ours:
        raise InputError(
            f"{other} is in the way: the council did not write it there, or it has been changed "
            "since. Move it, and run again"
        )


def _write(folder: Path, files: Mapping[str, bytes], ours: Mapping[str, str]) -> None:
    """All or nothing. A file that is already what it should be is left alone."""
    new = [name for name in files if digest_file(folder / name) != digest_bytes(files[name])]
    for name in new:
        _require_free(folder, name, ours)
    for name in new:
        write_atomically(folder / name, files[name])


def _remove(folder: Path, names: Iterable[str]) -> None:
    paths = [folder / name for name in names]
    for path in paths:
        path.unlink(missing_ok=True)
    for emptied in sorted({path.parent for path in paths} - {RESULTS}, reverse=True):
        with suppress(OSError):
            emptied.rmdir()


def _mark(folder: Path, files: dict[str, str], claims: list[str]) -> None:
    mark = Mark(folder=str(folder), place=_place(folder), files=files, claims=claims)
    write_atomically(folder / MARK, mark.model_dump_json(indent=1).encode())


def _read_mark(folder: Path) -> Mark:
    try:
        return Mark.model_validate_json((folder / MARK).read_bytes())
    except (OSError, ValidationError):
        return Mark()


def _place(folder: Path) -> str:
    return digest_bytes(bytes(folder.resolve()))


def _digests(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): digest_file(path) for path in files}
