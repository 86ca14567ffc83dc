"""The digests of files. Each is read once, and again only when its inode has changed."""

from __future__ import annotations

import json
import os
import re
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from council import modules
from council.jobs.files import MISSING, STORE, digest_bytes, digest_file, write_atomically
from council.jobs.inputs import syntax

_MEMO = STORE / ".digests.json"
_SETTLED = 2 * 10**9  # ns: a file changed this lately could change again within one clock tick
# The lines of a RECORD that hold an environment's path, or tell only how it was installed.
_LOCAL = re.compile(rb"(?m)^(\.\./|__editable__|.*(\.pyc|\.pth),|.*\.dist-info/).*\n?")


class Digests:
    """One look at the files."""

    def __init__(self) -> None:
        self._raw: dict[str, str] = {}
        self._used: dict[str, Any] = {}
        readers = [
            digest_file(Path(file)) for file in (__file__, syntax.__file__, modules.__file__)
        ]
        self._dialect = " ".join([*readers, sys.version])
        self._memo = self._stored()

    def save(self, *, only_used: bool) -> None:
        """A plan uses all that is still needed. A job adds to that."""
        if self._used.keys() <= self._memo.keys():
            return
        kept = self._used if only_used else self._stored() | self._used
        write_atomically(_MEMO, json.dumps({self._dialect: kept}).encode())

    def raw(self, path: Path | str) -> str:
        """A digest of the file's bytes."""
        name = str(path)
        if name not in self._raw:
            self._raw[name] = self.of_content(name, "bytes", lambda: digest_file(Path(name)))
        return self._raw[name]

    def meaning(self, path: Path | str) -> str:
        """A digest that ignores the comments, docstrings and layout of Python files."""
        name = str(path)
        if name.endswith(".dist-info/RECORD"):
            return self.of_content(name, "record", lambda: _record(Path(name)))
        if name.endswith(".py"):
            return self.syntax(Path(name)).digest
        return self.raw(name)

    def syntax(self, path: Path) -> syntax.Syntax:
        raw = self.raw(path)
        if raw == MISSING:
            return syntax.Syntax(raw, [])
        if raw not in self._memo and raw not in self._used:
            content = path.read_bytes()
            raw = digest_bytes(content)
            self._raw[str(path)] = raw
            self._used[raw] = syntax.parse(content)
        return syntax.Syntax(*self.remembered(raw, list))

    def of_content(self, path: str, kind: str, compute: Callable[[], str]) -> str:
        """No program can set an inode's change time back, so it vouches for the content."""
        try:
            status = os.stat(path)  # noqa: PTH116
        except (OSError, ValueError):
            return MISSING
        if not stat.S_ISREG(status.st_mode):
            return MISSING
        if time.time_ns() - status.st_ctime_ns < _SETTLED:
            return compute()
        state = status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return self.remembered(f"{kind} {state}", compute)

    def remembered(self, name: str, compute: Callable[[], Any]) -> Any:
        if name not in self._used:
            self._used[name] = self._memo[name] if name in self._memo else compute()
        return self._used[name]

    def _stored(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return json.loads(_MEMO.read_bytes())[self._dialect]
        return {}


def _record(path: Path) -> str:
    lines = _LOCAL.sub(b"", path.read_bytes()).split()
    return digest_bytes(b" ".join(sorted(lines)))
