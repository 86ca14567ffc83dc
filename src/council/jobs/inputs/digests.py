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
from functools import cached_property
from pathlib import Path
from typing import Any

from council import modules
from council.jobs.files import MISSING, STORE, digest_bytes, digest_file, write_atomically
from council.jobs.inputs import syntax

_MEMO = STORE / ".digests.json"
_SHARED_MEMO = modules.INSTALLATION_CACHE / "digests.json"
_INSTALLATION = (f"{modules.PACKAGE}/", f"{sys.prefix}/lib", f"{sys.base_prefix}/lib")
_MOST_SHARED = 8000  # entries, of which a run uses a quarter; a convention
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
        self._memo = self._stored(_MEMO)
        self._to_share: dict[str, Any] = {}

    def save(self, *, only_used: bool) -> None:
        """A plan uses all that is still needed. A job adds to that."""
        if self._used.keys() <= self._memo.keys():
            return
        kept = self._used if only_used else self._stored(_MEMO) | self._used
        self._store(_MEMO, kept)
        if self._to_share and _SHARED_MEMO.parent.is_dir():
            entries = self._stored(_SHARED_MEMO) | self._to_share
            with suppress(OSError):  # an installation may be read-only
                self._store(_SHARED_MEMO, dict(list(entries.items())[-_MOST_SHARED:]))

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
        content = b""
        if raw not in self._memo and raw not in self._used:
            content = path.read_bytes()
            raw = digest_bytes(content)
            self._raw[str(path)] = raw
        installed = str(path).startswith(_INSTALLATION)
        return syntax.Syntax(*self.remembered(raw, lambda: syntax.parse(content), installed))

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
        return self.remembered(f"{kind} {state}", compute, path.startswith(_INSTALLATION))

    def remembered(self, name: str, compute: Callable[[], Any], installed: bool) -> Any:
        """`name` tells all that the value depends on. `installed` is for no project's own file."""
        if name in self._used:
            return self._used[name]
        if name in self._memo:
            value = self._memo[name]
        elif installed and name in self._shared:
            value = self._shared[name]
        else:
            value = compute()
            if installed:
                self._to_share[name] = value
        self._used[name] = value
        return value

    @cached_property
    def _shared(self) -> dict[str, Any]:
        return self._stored(_SHARED_MEMO)

    def _stored(self, memo: Path) -> dict[str, Any]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            return json.loads(memo.read_bytes())[self._dialect]
        return {}

    def _store(self, memo: Path, entries: dict[str, Any]) -> None:
        write_atomically(memo, json.dumps({self._dialect: entries}).encode())


def _record(path: Path) -> str:
    lines = _LOCAL.sub(b"", path.read_bytes()).split()
    return digest_bytes(b" ".join(sorted(lines)))
