"""A view that is a copy of the project, for a system that allows no private mounts."""

from __future__ import annotations

import os
import shutil
from collections import deque
from contextlib import suppress
from pathlib import Path

from council.launcher.view import (
    HIDDEN,
    View,
    entries_of,
    files_below,
    is_tooling,
    size_and_date,
    substitute,
)

# What a copy may hold, so that a job spends about a second on it at most. The rest is linked.
MOST_FILES, MOST_BYTES = 5000, 2**28


class Copy(View):
    """It stands below a mirror of the project's parents, so that `..` leads where it should."""

    def __init__(self, project: Path, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.mirror = str(scratch / "mirror")
        self.folder = self.layer = Path(self.mirror + str(project))

    def prepare(self, built: Path | None, cache: Path) -> None:
        super().prepare(built, cache)
        for name in files_below(self.layer):
            substitute(self.layer / name, f"{self._padding}{self.project}", str(self.folder))
        self.cache.symlink_to(cache)
        for parent in self.project.parents:
            for entry in entries_of(parent):
                with suppress(FileExistsError):
                    os.symlink(entry.path, self.mirror + entry.path)  # noqa: PTH211
        self._copy_nearest_first()
        self.copied = {name: size_and_date(self.layer / name) for name in files_below(self.layer)}

    def redirect_paths(self) -> None:
        for name in self.copied:
            copy = self.layer / name
            if not copy.is_symlink() and b"\0" not in copy.read_bytes():
                substitute(copy, str(self.project), str(self.folder))

    def _copy_nearest_first(self) -> None:
        files, size = MOST_FILES, MOST_BYTES
        pending = deque([Path()])
        while pending:
            folder = pending.popleft()
            entries = entries_of(self.project / folder)
            copy = self.layer / folder
            if not copy.exists() and (len(entries) > files or is_tooling(self.project / folder)):
                copy.symlink_to(self.project / folder)
                continue
            copy.mkdir(exist_ok=True)
            files -= len(entries)
            for entry in entries:
                name = folder / entry.name
                if (
                    name == HIDDEN
                    or entry.name == "__pycache__"
                    or entry.path == str(self.scratch.parent)
                ):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append(name)
                elif not os.path.lexists(self.layer / name):
                    with suppress(FileNotFoundError, PermissionError):
                        size -= self._copy(entry, self.layer / name, size)

    def _copy(self, entry: os.DirEntry[str], copy: Path, room: int) -> int:
        """Returns the bytes that it took."""
        if entry.is_symlink():
            target = Path(entry.path).readlink()
            copy.symlink_to(f"{self.mirror}{target}" if target.is_absolute() else target)
        elif entry.is_file() and entry.stat().st_size <= room // 2:
            shutil.copy2(entry.path, copy)
            return entry.stat().st_size
        else:
            copy.symlink_to(entry.path)
        return 0

    def _maybe_changed(self) -> list[Path]:
        changed = []
        for name, as_copied in self.copied.items():
            if size_and_date(f"{self.layer}/{name}") != as_copied:
                changed.append(name)
        return changed
