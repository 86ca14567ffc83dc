"""A private view of the project, in which whatever is written or deleted is thrown away.

An `Overlay` lies over the project itself, so it costs nothing and absolute paths lead into it too.
It needs mounts of its own, which containers and some distributions refuse. A `Copy` works anywhere.
"""

from __future__ import annotations

import filecmp
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

HIDDEN = Path("results", "store")  # other jobs write there meanwhile
SHARED_MEMORY = Path("/dev/shm")  # where OpenMP and multiprocessing keep their locks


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
                return (real + path.removeprefix(private)) or "/"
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

    def keep_written(self, folder: Path) -> list[Path]:
        """Copy the files, links and folders that the code made or changed. Returns the files."""
        folder.mkdir(exist_ok=True)
        for made, _, _ in os.walk(self.layer):
            name = Path(made).relative_to(self.layer)
            if not (self.project / name).exists():
                (folder / name).mkdir(parents=True, exist_ok=True)
        kept = list(filter(self._was_written, files_below(self.layer)))
        for name in kept:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(self.layer / name, folder / name, follow_symlinks=False)
            if self.mirror:
                substitute(folder / name, self.mirror, self._padding)
        return kept

    def _was_written(self, name: Path) -> bool:
        path, original = self.layer / name, self.project / name
        if not (path.is_symlink() or path.is_file()):  # an overlay marks a deletion too
            return False
        status = path.lstat()
        if status.st_mtime_ns == 0 and original.is_file():  # it may have been dated, and no more
            return not filecmp.cmp(path, original, shallow=False)
        before = self.copied.get(name)
        if before:
            is_copy = original.is_file() and not path.is_symlink()
            other_mode = is_copy and status.st_mode != original.stat().st_mode
            _, date_as_copied = before
            return status.st_mtime_ns != date_as_copied or other_mode
        return True

    @property
    def _padding(self) -> str:
        """Stands for `mirror` in a product. It keeps a binary's offsets, and a path's meaning."""
        return "/" * len(os.fsencode(self.mirror))

    def redirect_paths(self) -> None:
        """Have the project's own path, wherever a text file holds it, lead to the view."""

    def adopt(self) -> None:
        """Take the changes so far as the unchanged solver's own, which need no mending."""
        self._adopted.update(self._maybe_changed())

    def mend(self) -> None:
        """Put back the project's files, so that what one mutant deletes the next does not miss."""
        for name in set(self._maybe_changed()) - self._adopted:
            for home in filter(None, (self._built, self._original)):
                if os.path.lexists(home / name):
                    with suppress(OSError):
                        _restore(home / name, self.folder / name)
                    break

    def is_quiet(self) -> bool:
        """Whether a quick look shows that nothing has changed."""
        return False

    def _maybe_changed(self) -> Iterable[Path]:
        """The names of all that may have been changed or deleted."""
        raise NotImplementedError


def is_tooling(folder: Path) -> bool:
    """A repository's records, Snakemake's, or a Python environment."""
    marks = (folder / "pyvenv.cfg", folder / "conda-meta")
    return folder.name in (".git", ".snakemake") or any(map(os.path.exists, marks))


def may_share_memory(view: View) -> bool:
    """Not where that folder holds the project or its scratch."""
    holds = any(path.is_relative_to(SHARED_MEMORY) for path in (view.project, view.scratch))
    return SHARED_MEMORY.is_dir() and not holds


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted(entries, key=lambda entry: entry.name)
    except OSError:
        return []


def names_in(folder: Path) -> set[str]:
    return {entry.name for entry in entries_of(folder)}


def files_below(root: Path, folder: Path = Path()) -> Iterator[Path]:
    """The names of all below `root` that is no folder. Links are not followed."""
    for entry in entries_of(root / folder):
        if entry.is_dir(follow_symlinks=False):
            yield from files_below(root, folder / entry.name)
        else:
            yield folder / entry.name


def size_and_date(path: Path | str) -> tuple[int, int] | None:
    try:
        status = os.lstat(path)
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def substitute(file: Path, old: str, new: str) -> None:
    """In the file's content or the link's target. The date stays."""
    if file.is_symlink():
        target = str(file.readlink())
        if old in target:
            file.unlink()
            file.symlink_to(target.replace(old, new))
        return
    content, status = file.read_bytes(), file.stat()
    if os.fsencode(old) in content:
        file.chmod(status.st_mode | stat.S_IWUSR)
        file.write_bytes(content.replace(os.fsencode(old), os.fsencode(new)))
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _restore(original: Path, copy: Path) -> None:
    if size_and_date(copy) == size_and_date(original):
        return
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.unlink(missing_ok=True)
    if original.is_dir() and not original.is_symlink():
        shutil.copytree(original, copy, symlinks=True, ignore=shutil.ignore_patterns(HIDDEN.name))
    else:
        shutil.copy2(original, copy, follow_symlinks=False)
