"""Where results live, and writes that a kill or a full disk cannot leave half done."""

from __future__ import annotations

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from council.modules import PACKAGE

# The folder of the Snakefile: inside an installed package, else the checkout.
HOME = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
SNAKEFILE = HOME / "Snakefile"
RESULTS = Path("results")
STORE = RESULTS / "store"
COMPILED = STORE / ".compiled"  # numba's code, which keeps its own keys
MANIFEST = "COUNCIL_MANIFEST"  # names the file in which the command line follows a run

# What a job's folder, STORE/OWNER/STEP/KEY-RUN, can hold.
TICKET = "job.json"
RECEIPT = "receipt.json"  # what it used and made
RESULT = "result.json"  # written last
FILES = "files"  # a folder of what is published or built
LOG = "log"
PROGRESS = "progress"
ERROR = "error.txt"

MISSING = "missing"  # stands for the digest of a file that cannot be read


def digest_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:20]


def digest_file(path: Path) -> str:
    """Of a file's content, through any link."""
    if not path.is_file() or not os.access(path, os.R_OK):
        return MISSING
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
def locked(path: Path) -> Iterator[None]:
    """One process at a time. The lock dies with its holder, so none is ever left behind."""
    import fcntl  # only here, since Windows lacks it and can still read tables

    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        with suppress(OSError):  # some cluster file systems have no locks
            fcntl.lockf(file, fcntl.LOCK_EX)
        yield
