"""Run one job from its ticket, and store its result only if its key still tells the truth."""

from __future__ import annotations

import errno
import json
import py_compile
import shutil
import sys
import time
import traceback
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import cache_from_source
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from council.errors import InputError, SolverError
from council.jobs.compiled import built
from council.jobs.desk import Desk
from council.jobs.files import ERROR, PACKAGE, TICKET, digest_file, locked, write_atomically
from council.jobs.inputs import ledger
from council.jobs.inputs.imports import Imports
from council.jobs.store import STORED
from council.solvers.probes import Probes

# A result that the machine may have spoilt is shown, but the next run does not reuse it.
_MISHAPS = (b"the system killed it", b"No space left on device")
_LITTLE_SPACE = 2**20  # bytes


def main(result: Path) -> int:
    """The exit status of the job that makes `result`."""
    try:
        with locked(result.parent):
            if not result.exists():  # a job that outlived a killed run may have finished it
                _run(result)
        return 0
    except (InputError, SolverError) as error:
        message = str(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            message = f"{error.strerror}; free some space and run again"
        else:
            traceback.print_exc()
            message = f"{type(error).__name__}: {error} (the traceback is in {result.parent}/log)"
    with suppress(OSError):
        write_atomically(result.with_name(ERROR), message.encode(errors="replace"))
        print(message, file=sys.stderr)
    return 2


def _run(result: Path) -> None:
    started = time.time_ns()
    ticket = json.loads(result.with_name(TICKET).read_bytes())
    watched = {Path(name): digest for name, digest in ticket["watched"].items()}
    stamps = {path: _stamp(path) for path in watched}
    _require_unchanged(path for path, digest in watched.items() if digest_file(path) != digest)
    for path in watched:
        _distrust_dates(path)
    desk = Desk(result.parent)
    desk.progress(0)
    shutil.rmtree(desk.files, ignore_errors=True)
    read = ledger.watch_reads()
    users = {path for path in watched if PACKAGE not in path.parents}
    probes = Probes(Path.cwd(), cache(lambda file: Path(file).absolute() in users)).found
    answer = _call(ticket["function"], desk, ticket["arguments"])
    # An inode's change time cannot be set back, so this also sees an edit that was undone.
    _require_unchanged(path for path, stamp in stamps.items() if _stamp(path) != stamp)
    step = result.parents[1]
    _enter_reads({step: set(read), step.parent: desk.files_read}, set(watched), started)
    ledger.enter_variables(step.parent, desk.variables_read)
    settled = ledger.enter_probes(step, probes, ticket["expected"])
    settled &= ledger.enter_probes(step.parent, desk.probes, ticket["expected"])
    text = to_json(answer, inf_nan_mode="null")
    cramped = shutil.disk_usage(step).free < _LITTLE_SPACE
    if cramped or not settled or any(words in text for words in _MISHAPS):
        ledger.enter_files(step, {result.with_name("mishap").absolute(): ledger.UNSETTLED})
    write_atomically(result, text)


def _enter_reads(reads: Mapping[Path, set[Path]], known: set[Path], started: int) -> None:
    """Put what was read beyond the `known` files into the ledger of each folder."""
    imports = Imports()
    for folder, paths in reads.items():
        found = {
            path: imports.meaning(path) if _stamp(path) < started else ledger.UNSETTLED
            for path in set(ledger.dependencies(paths, imports)) - known - built()
        }
        if found:
            _require_unchanged(ledger.enter_files(folder, found))


def _call(name: str, desk: Desk, arguments: Mapping[str, Any]) -> Any:
    """Each argument is read as the type that the function declares for it."""
    function = resolve_name(name)
    kinds = get_type_hints(function, include_extras=True)
    typed = {k: TypeAdapter(kinds[k]).validate_python(_fetch(v)) for k, v in arguments.items()}
    return function(**typed, **({"desk": desk} if "desk" in kinds else {}))


def _fetch(value: Any) -> Any:
    if isinstance(value, list):
        return [_fetch(item) for item in value]
    if not isinstance(value, dict):
        return value
    if STORED not in value:
        return {key: _fetch(item) for key, item in value.items()}
    path = Path(value[STORED])
    try:
        return json.loads(path.read_bytes())
    except ValueError:
        path.unlink()
        raise InputError(f"{path} was damaged, and is now removed; run again") from None


def _stamp(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0


def _require_unchanged(changed: Iterable[Path]) -> None:
    for path in changed:
        raise InputError(f"{path} changed during the run, so this result is not kept; run again")


def _distrust_dates(path: Path) -> None:
    """Have Python check bytecode by its source's hash: an edit can keep both size and date."""
    if path.suffix == ".py" and PACKAGE in path.parents:
        cached = Path(cache_from_source(str(path)))
        if not cached.exists() or cached.read_bytes()[4:5] != b"\x03":
            checked = py_compile.PycInvalidationMode.CHECKED_HASH
            with suppress(OSError):  # an installation may be read-only
                py_compile.compile(str(path), invalidation_mode=checked, quiet=2)
