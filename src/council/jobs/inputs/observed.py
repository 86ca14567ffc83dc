"""What a job was seen to use, as questions with answers. Its result holds while they all do.

| question         | answer                                             |
|------------------|----------------------------------------------------|
| `reads PATH`     | the file's digest                                  |
| `quotes PATH`    | the same, in which even a comment counts           |
| `lists PATH`     | the names in the folder                            |
| `finds PATH`     | what stands there, and the digest if it is a file  |
| `imports F/NAME` | what the folder F holds that could be that module  |
| `variable NAME`  | its value                                          |
| `environment`    | all variables                                      |
"""

from __future__ import annotations

import mmap
import os
import re
import stat
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path

from council.jobs.files import MISSING, RESULTS, STORE, digest_bytes
from council.jobs.inputs import variables
from council.jobs.inputs.digests import Digests
from council.jobs.inputs.places import Places
from council.launcher.notes import Note
from council.launcher.trace import AccessTrace
from council.launcher.view import SHARED_MEMORY, View
from council.modules import is_installed
from council.transports.build import is_compiled

ENVIRONMENT = "environment"

# What the kernel makes up, and the machine's own settings, which differ between a cluster's nodes.
_SYSTEM = ("/dev/", "/etc/", "/proc/", "/sys/")
_STANDARD_LIBRARY = re.compile(r"/lib(64)?/python3\.\d+/")  # of any Python: a job may have its own
_BOOKKEEPING = {"__pycache__", ".snakemake", RESULTS.name}
# Where compiled code reads no variable beyond `variables.settings`.
_KNOWN_FOLDERS = (
    "/lib/",
    "/lib64/",
    "/usr/lib/",
    "/usr/lib64/",
    "@base/lib/",
    "@python/lib/",
    "@project/.snakemake/conda/",
)
_KNOWN_PACKAGES = {
    "glfw",
    "llvmlite",
    "mujoco",
    "numba",
    "numpy",
    "pandas",
    "scipy",
    "_cffi_backend",
}


class Answers:
    """The present answer to each question. `environment` replaces this process's own digest."""

    def __init__(self, digests: Digests, places: Places, environment: str = "") -> None:
        self.digests, self.places = digests, places
        self.environment = environment or variables.whole(places)
        self._modules = cache(_modules)
        self.to = cache(self._answer)

    def _answer(self, question: str) -> str:
        verb, _, name = question.partition(" ")
        if verb == ENVIRONMENT:
            return self.environment
        if verb == "variable":
            return variables.named(name, self.places)
        path = self.places.path(name)
        if verb == "finds":
            return self._kind(path)
        if verb == "quotes":
            return self.digests.raw(path)
        if verb == "lists":
            return digest_bytes(os.fsencode("/".join(sorted(_names(path) - _BOOKKEEPING))))
        if verb == "imports":
            folder, _, module = path.rpartition("/")
            return " ".join(self._modules(folder).get(module, ()))
        if os.path.isdir(path):  # noqa: PTH112
            return "folder"
        return self._content(path)

    def _content(self, path: str) -> str:
        unedited = is_installed(path) or _STANDARD_LIBRARY.search(path)
        return self.digests.raw(path) if unedited else self.digests.meaning(path)

    def _kind(self, path: str) -> str:
        link = ""
        with suppress(OSError):
            link = f" at {self.places.within(os.readlink(path))}"  # noqa: PTH115
        try:
            mode = os.stat(path).st_mode  # noqa: PTH116
        except OSError:
            return MISSING + link
        if stat.S_ISDIR(mode):
            return "folder" + link
        # make, or a solver's own cache, may go by the date of a file that it does not open.
        content = "" if is_installed(path) else f" {self._content(path)}"
        return ("program" if mode & stat.S_IXUSR else "file") + content + link


def questions(trace: AccessTrace, places: Places, known: Collection[str], built: bool) -> set[str]:
    """`known` files are left out, since the job's key covers them or its card waives them."""
    read = _all_inputs(trace.read, places)
    found = _all_inputs(trace.found, places)
    homes = [f"{home}/" for home in places.homes.values()]
    asked: set[str] = set()
    for path in read.difference(known):
        verb = "lists" if os.path.isdir(path) else "reads"  # noqa: PTH112
        asked.update(f"{verb} {name}" for name in places.names(path))
    for path in found.difference(known):
        on_the_way = any(home.startswith(f"{path.rstrip('/')}/") for home in homes)
        if not on_the_way and (path not in read or os.path.islink(path)):  # noqa: PTH114
            asked.update(f"finds {name}" for name in places.names(path))
    for note, text in trace.notes:
        if note is Note.module:
            asked.update(f"imports {name}" for name in places.names(_normal(text)))
        elif note is Note.variable:
            asked.add(f"variable {text}")
    opaque = built or trace.started_programs or any(_is_foreign(path, places) for path in read)
    if opaque or (Note.environment, "") in trace.notes:
        asked.add(ENVIRONMENT)
    return asked


def quotations(files: Iterable[Path], digests: Digests) -> dict[str, str]:
    """The questions, with their answers, for files in which even a comment counts."""
    return {f"quotes {Places().name(file)}": digests.raw(file) for file in files}


def settled(trace: AccessTrace, view: View, places: Places, since: int) -> bool:
    """Whether all that the job used has stood still `since` that change time."""
    copied = {str(view.project / name) for name in view.copied}
    for name in trace.read | trace.found:
        for path in _inputs(name, places):
            if not os.path.lexists(path):
                if name in trace.existed or (path in copied and not view.was_built(path)):
                    return False
            elif _changed(path) >= since and (name in trace.read or not Path(path).is_dir()):
                return False
    return True


def _changed(path: str) -> int:
    link = Path(path).lstat().st_ctime_ns
    return max(link, Path(path).stat().st_ctime_ns) if Path(path).exists() else link


def _all_inputs(names: Iterable[str], places: Places) -> set[str]:
    paths: set[str] = set()
    for name in names:
        paths.update(_inputs(name, places))
    return paths


def _inputs(name: str, places: Places) -> Iterator[str]:
    """The file that a traced path stands for, unless it is no input."""
    path, project = _normal(name), places.homes["@project"]
    ordinary = path.startswith((f"{project}/", f"{SHARED_MEMORY}/"))
    if f"{path}/".startswith(_SYSTEM) and not ordinary:
        return
    if f"{path}/".startswith(f"{project}/{STORE}/") or ".dist-info/" in f"{path}/":
        return
    if "/__pycache__" not in path:
        yield path
    elif path.endswith(".pyc"):
        with suppress(ValueError):
            yield source_from_cache(path)


def _normal(path: str) -> str:
    """After a link, `..` leads to the parent of the link's target."""
    before, dots, after = f"{path}/".rpartition("/../")
    whole = f"{os.path.realpath(before + dots)}/{after}" if dots else path
    return "/" + os.path.normpath(whole).lstrip("/")


def _is_foreign(path: str, places: Places) -> bool:
    """Whether it is compiled code that may read any variable."""
    if is_installed(path):
        package = re.split(r"[./]", path.rpartition("-packages/")[2])[0]
        return ".so" in path and package not in _KNOWN_PACKAGES and _names_environment(path)
    if path.startswith(_KNOWN_FOLDERS) or places.name(path).startswith(_KNOWN_FOLDERS):
        return False
    return Path(path).is_file() and os.access(path, os.R_OK) and is_compiled(Path(path))


def _names_environment(library: str) -> bool:
    """To read a variable, it must name the C library's `getenv` or `environ`."""
    with suppress(OSError, ValueError), Path(library).open("rb") as file:
        content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return content.find(b"getenv") >= 0 or content.find(b"environ") >= 0
    return False


def _names(folder: str) -> set[str]:
    try:
        return set(os.listdir(folder))  # noqa: PTH208
    except OSError:
        return {MISSING}


def _modules(folder: str) -> dict[str, list[str]]:
    found = defaultdict(list)
    for name in sorted(_names(folder)):
        if "." not in name or name.endswith((".py", ".pyc", ".so")):
            found[name.partition(".")[0]].append(name)
    return found
