"""A view that lies over the project itself, in mounts that only the launched process sees."""

from __future__ import annotations

import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path

import psutil

from council.launcher.kernel import call
from council.launcher.view import (
    HIDDEN,
    SHARED_MEMORY,
    View,
    entries_of,
    files_below,
    may_share_memory,
    names_in,
)

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000  # CLONE_NEWNS, CLONE_NEWUSER
_BIND, _RECURSIVE, _SLAVE = 0x1000, 0x4000, 0x80000  # MS_BIND, MS_REC, MS_SLAVE
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE = 442, -100, 0x8000


class Overlay(View):
    read_only_elsewhere = True

    def __init__(self, project: Path, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.folder, self.layer = project, scratch / "project" / "upper"

    def enter(self) -> None:
        """Raises `OSError` where the system refuses."""
        if self.scratch.is_relative_to(self.project):
            raise OSError("the overlay would cover its own scratch folder")
        mounts = (Path(each.mountpoint) for each in psutil.disk_partitions(all=True))
        if any(self.project in mount.parents for mount in mounts):
            raise OSError("the overlay would hide what is mounted inside the project")
        self._original = _handle(self.project)
        if self._built:
            self._built = _handle(self._built)
        owner = self.project.stat()
        theirs = (owner.st_uid, owner.st_gid) != (os.getuid(), os.getgid())
        as_root = _own_mounts()
        if theirs and not as_root:
            raise OSError("only root's overlay can change files of another owner or group")
        _set_read_only(Path("/"), True)
        _set_read_only(Path("/proc"), False)  # a thread is named by a write there
        _bind(self.scratch, self.scratch)
        self.cache.mkdir()
        _bind(self._kept, self.cache)
        if not (self.project / HIDDEN.parent).is_symlink() and (self.project / HIDDEN).exists():
            (self.layer / HIDDEN.parent).mkdir(exist_ok=True)
            os.mknod(self.layer / HIDDEN, stat.S_IFCHR)
        _overlay(self.project, self.scratch / "project", as_root)
        folders = filter(Path.is_dir, (self.layer, self.layer / HIDDEN.parent))
        self._first = {os.open(folder, os.O_RDONLY): len(entries_of(folder)) for folder in folders}
        self._has_products = any(name != HIDDEN for name in files_below(self.layer))
        if may_share_memory(self):
            _overlay(SHARED_MEMORY, self.scratch / "shared-memory", as_root)
        super().enter()

    def is_quiet(self) -> bool:
        """The first change anywhere adds to one of the folders with which the layer starts."""
        grown = any(len(os.listdir(each)) > count for each, count in self._first.items())  # noqa: PTH208
        return not (grown or self._has_products)

    def _maybe_changed(self, folder: Path = Path()) -> Iterator[Path]:
        original, present = (names_in(home / folder) for home in (self._original, self.folder))
        yield from (folder / name for name in original - present)
        for entry in entries_of(self.layer / folder):
            if entry.is_dir(follow_symlinks=False):
                yield from self._maybe_changed(folder / entry.name)
            elif entry.name in original or self._built:
                yield folder / entry.name


def _handle(folder: Path) -> Path:
    """A path that leads to the folder even once a mount covers it."""
    return Path(f"/proc/self/fd/{os.open(folder, os.O_PATH)}")


def _own_mounts() -> bool:
    """Give this process mounts that no other sees. Returns whether it has root's powers."""
    user, group = os.getuid(), os.getgid()
    as_root = Path("/proc/self/uid_map").read_text().split() == ["0", "0", str(2**32 - 1)]
    try:
        call("unshare", _NEW_MOUNTS)
    except PermissionError:
        as_root = False
        call("unshare", _NEW_MOUNTS | _NEW_USER)
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    call("mount", None, b"/", None, _RECURSIVE | _SLAVE, None)
    return as_root


def _set_read_only(path: Path, on: bool) -> None:
    """For the mount at `path`; when setting it, for all below too."""
    change = struct.pack("4Q", on, not on, 0, 0)
    flags = _AT_RECURSIVE if on else 0
    call("syscall", _MOUNT_SETATTR, _AT_CWD, bytes(path), flags, change, len(change))


def _bind(folder: Path, place: Path) -> None:
    call("mount", bytes(folder), bytes(place), None, _BIND, None)
    _set_read_only(place, False)


def _overlay(folder: Path, store: Path, as_root: bool) -> None:
    for name in ("upper", "work"):
        (store / name).mkdir(parents=True, exist_ok=True)
    # Handles, since the options give commas and colons a meaning. Only root may move folders.
    layers = [_handle(path) for path in (folder, store / "upper", store / "work")]
    options = "lowerdir={},upperdir={},workdir={},".format(*layers)
    options += "redirect_dir=on,metacopy=off" if as_root else "userxattr"
    # Without `volatile`, its end would wait until the whole disk is synchronised.
    call("mount", b"overlay", bytes(folder), b"overlay", 0, f"{options},volatile".encode())
