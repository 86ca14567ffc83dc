"""Run one job from its ticket, and store its result with a receipt of what it used and made."""

from __future__ import annotations

import errno
import json
import os
import py_compile
import shutil
import sys
import traceback
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from importlib.util import cache_from_source
from numbers import Integral, Real
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, get_type_hints

from pydantic import TypeAdapter
from pydantic_core import to_json

from council.errors import InputError, SolverError
from council.jobs.compiled import keep_twins
from council.jobs.context import JobContext
from council.jobs.files import (
    COMPILED,
    ERROR,
    LOG,
    PACKAGE,
    RECEIPT,
    RESULT,
    TICKET,
    digest_bytes,
    digest_file,
    write_atomically,
)
from council.jobs.inputs import observed
from council.jobs.inputs.digests import Digests
from council.jobs.inputs.places import Places
from council.jobs.store import STORED
from council.launcher.launch import launch

BUILD = "council.jobs.steps.build:build_solver"
# The longest chain of jobs starts with these. The others give way where processors are too few.
_LEADING = (BUILD, "council.jobs.steps.label:", "council.jobs.steps.self_test:")
_NICENESS = 10
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_CHECKED_BY_HASH = b"\x03"  # the fifth byte of a bytecode file, which holds its flags (PEP 552)


def main(result: Path) -> int:
    """The exit status of the job that makes `result`."""
    try:
        _run(result.parent)
        return 0
    except (InputError, SolverError) as error:
        message = str(error)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in _NO_SPACE:
            message = f"{error.strerror} in {result.parent}; free some space and run again"
        else:
            traceback.print_exc()
            message = f"{type(error).__name__}: {error} (the traceback is in {result.parent / LOG})"
    with suppress(OSError):
        write_atomically(result.with_name(ERROR), message.encode(errors="replace"))
        print(message, file=sys.stderr)
    return 2


def _run(folder: Path) -> None:
    ticket = json.loads((folder / TICKET).read_bytes())
    if not ticket["function"].startswith(_LEADING):
        os.nice(_NICENESS)
    digests = Digests()
    keyed = {Path(name): digest for name, digest in ticket["keyed"].items()}
    stamps = {path: _stamp(path) for path in keyed}
    _require_unchanged(path for path, digest in keyed.items() if digests.raw(path) != digest)
    distrust_dates(keyed)
    context = JobContext(folder)
    shutil.rmtree(context.files, ignore_errors=True)
    work = _bound(ticket["function"], context, ticket["arguments"])
    if "launch" in ticket:
        text, receipt = _launched(work, ticket, context, digests)
    else:
        text = _as_json(work)
        receipt = {"used": observed.quotations(context.quoted, digests), "reusable": True}
    # An inode's change time cannot be set back, so this also sees an edit that was undone.
    _require_unchanged(path for path, stamp in stamps.items() if _stamp(path) != stamp)
    made = {str(path.relative_to(folder)): digest_file(path) for path in context.files.rglob("*")}
    receipt["made"] = made | {RESULT: digest_bytes(text)}
    digests.save(only_used=False)
    write_atomically(folder / RECEIPT, json.dumps(receipt, indent=1).encode())
    write_atomically(folder / RESULT, text)


def _launched(
    work: Callable[[], Any], ticket: Mapping[str, Any], context: JobContext, digests: Digests
) -> tuple[bytes, dict[str, Any]]:
    how = ticket["launch"]
    built = Path(how["built"]) if how["built"] else None
    places = Places(how["homes"])
    answers = observed.Answers(digests, places, how["environment"])
    with launch(partial(_as_json, work), built=built, cache=COMPILED, traced=True) as done:
        if ticket["function"] == BUILD:
            # What it keeps will cover the project's own file, so an edit of that must be seen.
            kept = done.view.keep_written(context.files)
            done.trace.found.update(str(done.view.project / name) for name in kept)
        known = {*ticket["keyed"], *how["waived"]}
        asked = observed.questions(done.trace, places, known, built=built is not None)
        used = {question: answers.to(question) for question in sorted(asked)}
        settled = observed.settled(done.trace, done.view, places, context.started)
    keep_twins()
    receipt = {
        "used": used,
        "reusable": done.trace.complete and settled,
        "system_confined": done.system_confined,
    }
    return done.value.replace(done.view.mirror.encode(), b""), receipt


def _as_json(work: Callable[[], Any]) -> bytes:
    return to_json(work(), inf_nan_mode="null", fallback=_python_number)


def _python_number(value: object) -> int | float:
    """A user's seat may give its runs NumPy's own numbers."""
    if isinstance(value, Integral):
        return int(value)
    if isinstance(value, Real):
        return float(value)
    raise TypeError(f"a result cannot hold {value!r:.60}")


def _bound(name: str, context: JobContext, arguments: Mapping[str, Any]) -> Callable[[], Any]:
    """Each argument is read as the type that the function declares for it."""
    function = resolve_name(name)
    kinds = get_type_hints(function, include_extras=True)
    typed = {}
    for parameter, value in arguments.items():
        typed[parameter] = TypeAdapter(kinds[parameter]).validate_python(_fetch(value))
    if "context" in kinds:
        typed["context"] = context
    return partial(function, **typed)


def _fetch(value: Any) -> Any:
    if isinstance(value, list):
        return [_fetch(item) for item in value]
    if not isinstance(value, dict):
        return value
    if STORED in value:
        return json.loads(Path(value[STORED]).read_bytes())
    return {key: _fetch(item) for key, item in value.items()}


def _stamp(path: Path) -> int:
    return path.stat().st_ctime_ns if path.exists() else 0


def _require_unchanged(changed: Iterable[Path]) -> None:
    for path in changed:
        raise InputError(f"{path} changed during the run, so this result is not kept; run again")


def distrust_dates(paths: Iterable[Path]) -> None:
    """Have Python check bytecode by its source's hash: an edit can keep both size and date."""
    for path in paths:
        if path.suffix == ".py" and path.is_relative_to(PACKAGE) and not _is_checked_by_hash(path):
            checked = py_compile.PycInvalidationMode.CHECKED_HASH
            with suppress(OSError):  # an installation may be read-only
                py_compile.compile(str(path), invalidation_mode=checked, quiet=2)


def _is_checked_by_hash(source: Path) -> bool:
    cached = Path(cache_from_source(str(source)))
    return cached.exists() and cached.read_bytes()[4:5] == _CHECKED_BY_HASH
