"""Names for files that still hold when the project, the council or the environment is moved."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from council.jobs.files import HOME, PACKAGE


class Places:
    """`homes` gives the folder that each mark stands for."""

    def __init__(self, homes: Mapping[str, str] | None = None) -> None:
        self.homes = homes or {
            "@project": str(Path.cwd()),
            "@council": str(PACKAGE),
            "@bundle": str(HOME),
            "@python": sys.prefix,
            "@base": sys.base_prefix,
        }
        self._innermost_first = sorted(self.homes.items(), key=lambda home: -len(home[1]))

    def name(self, path: Path | str) -> str:
        for mark, home in self._innermost_first:
            if f"{path}/".startswith(f"{home}/"):
                return mark + str(path).removeprefix(home)
        return str(path)

    def path(self, name: str) -> str:
        mark, slash, rest = name.partition("/")
        return self.homes.get(mark, mark) + slash + rest

    def names(self, path: str) -> list[str]:
        """A file near the project may have been reached from it, so it has that name too."""
        name, project = self.name(path), self.homes["@project"]
        if name.startswith("@") or os.path.commonpath([path, project]) == os.sep:
            return [name]
        return [name, f"@project/{os.path.relpath(path, project)}"]

    def within(self, text: str) -> str:
        """The text with a mark for each home in it."""
        for mark, home in self._innermost_first:
            text = text.replace(home, mark)
        return text
