"""Where results live, and writes that a kill or a full disk cannot leave half done."""

from __future__ import annotations

import fcntl
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# The folder of the Snakefile: inside an installed package, else the checkout.
HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = HOME / "Snakefile"
RESULTS = Path("results")
STORE = RESULTS / "store"
COMPILED = STORE / ".compiled"  # mutants, which keep their own keys
MANIFEST = "COUNCIL_MANIFEST"  # names the file in which the command line follows a run

# What a job's folder, STORE/OWNER/STEP/KEY, can hold.
TICKET = "job.json"
RESULT = "result.json"  # written last
FILES = "files"  # a folder of what is published
PROGRESS = "progress"
ERROR = "error.txt"


def portable(path: Path) -> str:
    """A name that still holds when the project or the package is moved."""
    for home, mark in ((str(PACKAGE), "@council"), (os.getcwd(), ".")):  # noqa: PTH109
        if str(path).startswith(home + os.sep):
            return mark + str(path).removeprefix(home)
    return str(path)


def located(name: str) -> Path:
    """The inverse of `portable`."""
    return (PACKAGE if name.startswith("@") else Path.cwd()) / name.removeprefix("@council/")


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def digest_file(path: Path) -> str:
    """Of a file's content, through any link; of a folder, the names in it."""
    if path.is_dir() and os.access(path, os.R_OK):
        names = sorted(entry.name for entry in path.iterdir() if entry.name != "__pycache__")
        return digest_bytes(os.fsencode("/".join(names)))
    if not path.is_file() or not os.access(path, os.R_OK):
        return "missing"
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:20]


def write_atomically(path: Path, content: bytes) -> None:
    """Readers see the old content or all of the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One process at a time. The lock dies with its holder, so none is ever left behind."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".lock").open("w") as file:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.lockf(file, fcntl.LOCK_EX)
        yield
