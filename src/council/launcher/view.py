"""A private view of the project, in which whatever is written or deleted is thrown away.

An `Overlay` lies over the project itself, so it costs nothing and absolute paths lead into it too.
It needs mounts of its own, which containers and some distributions refuse. A `Copy` works anywhere.
"""

from __future__ import annotations

import os
import shutil
import stat
import struct
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from council.launcher.kernel import call

HIDDEN = Path("results", "store")  # other jobs write there meanwhile
SHARED_MEMORY = Path("/dev/shm")  # where OpenMP and multiprocessing keep their locks
# What a copy may hold, so that a job spends about a second on it at most. The rest is linked.
MOST_FILES, MOST_BYTES = 5000, 2**28

_NEW_MOUNTS, _NEW_USER = 0x20000, 0x10000000  # CLONE_NEWNS, CLONE_NEWUSER
_BIND, _RECURSIVE, _SLAVE = 0x1000, 0x4000, 0x80000  # MS_BIND, MS_REC, MS_SLAVE
_MOUNT_SETATTR, _AT_CWD, _AT_RECURSIVE = 442, -100, 0x8000


class View:
    """`folder` is where the code finds the project. `layer` holds what differs from it.

    `scratch` is this view's own part of the launch's scratch folder.
    """

    folder: Path
    layer: Path
    read_only_elsewhere = False

    def __init__(self, project: Path, scratch: Path) -> None:
        self.project, self.scratch = project, scratch
        self.cache = scratch / "cache"  # leads to a folder that outlives the view
        self.mirror = ""  # what comes before a real path, where the view has paths of its own
        self.copied: dict[Path, tuple[int, int] | None] = {}  # each file's size and date
        self._original = project
        self._adopted = {HIDDEN}
        self._built: Path | None = None

    def prepare(self, built: Path | None, cache: Path) -> None:
        """Lay out the view, with the files in `built` in place of the project's."""
        self._built, self._kept = built, cache
        self.layer.mkdir(parents=True)
        if built:
            shutil.copytree(built, self.layer, symlinks=True, dirs_exist_ok=True)

    def enter(self) -> None:
        """For the launched process."""
        os.chdir(self.folder)

    def real(self, path: str) -> str | None:
        """The real path that one in the view stands for. None elsewhere in the scratch folder."""
        for private, real in ((self.mirror, ""), (str(self.layer), str(self.project))):
            if private and f"{path}/".startswith(f"{private}/"):
                return real + path.removeprefix(private) or "/"
        return None if f"{path}/".startswith(f"{self.scratch.parent}/") else path

    def through_links(self, path: str) -> str:
        """Where the path leads by the links that the code has made."""
        if not self.mirror and path.startswith(f"{self.project}/"):
            path = str(self.layer) + path.removeprefix(str(self.project))
        return os.path.realpath(path)

    def was_built(self, path: str) -> bool:
        return bool(
            self._built and os.path.lexists(self._built / os.path.relpath(path, self.project))
        )

    def keep_written(self, folder: Path) -> None:
        """Copy the files and links that the code made or changed."""
        folder.mkdir(exist_ok=True)
        for name in _files(self.layer):
            written = self.layer / name
            regular = written.is_symlink() or written.is_file()  # an overlay marks a deletion too
            if regular and self.copied.get(name) != _look(written):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(written, folder / name, follow_symlinks=False)

    def adopt(self) -> None:
        """Take the changes so far as the unchanged solver's own, which need no mending."""
        self._adopted.update(self._suspects())

    def mend(self) -> None:
        """Put back the project's files, so that what one mutant deletes the next does not miss."""
        for name in set(self._suspects()) - self._adopted:
            for home in filter(None, (self._built, self._original)):
                if os.path.lexists(home / name):
                    with suppress(OSError):
                        _restore(home / name, self.folder / name)
                    break

    def is_quiet(self) -> bool:
        """Whether a quick look shows that nothing has changed."""
        return False

    def _suspects(self) -> Iterable[Path]:
        """The names of all that may have been changed or deleted."""
        raise NotImplementedError


class Overlay(View):
    read_only_elsewhere = True

    def __init__(self, project: Path, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.folder, self.layer = project, scratch / "project" / "upper"

    def enter(self) -> None:
        """Raises `OSError` where the system refuses."""
        if self.scratch.is_relative_to(self.project):
            raise OSError("the overlay would cover its own scratch folder")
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
        self._first = {os.open(folder, os.O_RDONLY): len(_entries(folder)) for folder in folders}
        self._has_products = any(name != HIDDEN for name in _files(self.layer))
        if may_share_memory(self):
            _overlay(SHARED_MEMORY, self.scratch / "shared-memory", as_root)
        super().enter()

    def is_quiet(self) -> bool:
        """The first change anywhere adds to one of the folders with which the layer starts."""
        grown = any(len(os.listdir(each)) > count for each, count in self._first.items())  # noqa: PTH208
        return not (grown or self._has_products)

    def _suspects(self, folder: Path = Path()) -> Iterator[Path]:
        original, present = (_names(home / folder) for home in (self._original, self.folder))
        yield from (folder / name for name in original - present)
        for entry in _entries(self.layer / folder):
            if entry.is_dir(follow_symlinks=False):
                yield from self._suspects(folder / entry.name)
            elif entry.name in original or self._built:
                yield folder / entry.name


class Copy(View):
    """It stands below a mirror of the project's parents, so that `..` leads where it should."""

    def __init__(self, project: Path, scratch: Path) -> None:
        super().__init__(project, scratch)
        self.mirror = str(scratch / "mirror")
        self.folder = self.layer = Path(self.mirror + str(project))

    def prepare(self, built: Path | None, cache: Path) -> None:
        super().prepare(built, cache)
        self.cache.symlink_to(cache)
        for parent in self.project.parents:
            for entry in _entries(parent):
                with suppress(FileExistsError):
                    os.symlink(entry.path, self.mirror + entry.path)  # noqa: PTH211
        self._copy_nearest_first()
        self.copied = {name: _look(self.layer / name) for name in _files(self.layer)}

    def _copy_nearest_first(self) -> None:
        files, size = MOST_FILES, MOST_BYTES
        pending = deque([Path()])
        while pending:
            folder = pending.popleft()
            entries = _entries(self.project / folder)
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

    def _suspects(self) -> list[Path]:
        return [name for name, was in self.copied.items() if _look(f"{self.layer}/{name}") != was]


def is_tooling(folder: Path) -> bool:
    """A repository's records, Snakemake's, or a Python environment."""
    marks = (folder / "pyvenv.cfg", folder / "conda-meta")
    return folder.name in (".git", ".snakemake") or any(map(os.path.exists, marks))


def may_share_memory(view: View) -> bool:
    """Not where that folder holds the project or its scratch."""
    holds = any(path.is_relative_to(SHARED_MEMORY) for path in (view.project, view.scratch))
    return SHARED_MEMORY.is_dir() and not holds


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def _names(folder: Path) -> set[str]:
    return {entry.name for entry in _entries(folder)}


def _files(root: Path, folder: Path = Path()) -> Iterator[Path]:
    """The names of all below `root` that is no folder. Links are not followed."""
    for entry in _entries(root / folder):
        if entry.is_dir(follow_symlinks=False):
            yield from _files(root, folder / entry.name)
        else:
            yield folder / entry.name


def _look(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def _restore(original: Path, copy: Path) -> None:
    if _look(copy) == _look(original):
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    if original.is_dir() and not original.is_symlink():
        shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns(HIDDEN.name))
    else:
        shutil.copy2(original, copy, follow_symlinks=False)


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
