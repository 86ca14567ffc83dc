"""The files that stand behind a card, and the command that compiles them."""

from __future__ import annotations

import glob
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from council.contract.card import Card
from council.errors import InputError
from council.launcher import inside
from council.launcher.notes import unwatched
from council.launcher.view import HIDDEN, is_tooling
from council.transports.child import hint

QUOTED_LINES = 30  # of a failed build's output
# How files start: ELF, an archive of objects, LLVM's bitcode, a Java class and WebAssembly.
_COMPILED = (b"\x7fELF", b"!<arch>", b"BC\xc0\xde", b"\xca\xfe\xba\xbe", b"\0asm")


def build(card: Card) -> str:
    """Run the card's `build`, and return what it printed. Only for a launched process."""
    if not card.build:
        return ""
    with unwatched():
        source_files(card)  # it raises for one that is missing
        _outdate_products(card)
        inside.redirect_paths()
    line = card.build if isinstance(card.build, str) else shlex.join(card.build)
    done = subprocess.run(
        line,
        shell=True,
        # A make that started the council must not hand its own flags down.
        env=dict(os.environ) | {"MAKEFLAGS": ""},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        tail = "\n".join(done.stdout.splitlines()[-QUOTED_LINES:])
        raise InputError(
            f"the build `{line}` failed with status {done.returncode}:\n{tail}{hint(tail)}"
        )
    if card.library and not Path(card.library).is_file():
        raise InputError(f"the build `{line}` did not make {card.library}; correct one of the two")
    return done.stdout


def _outdate_products(card: Card) -> None:
    """make goes by dates, and a compiled file that it finds may come from other flags.

    So those become the oldest files. All other dates stay, and no rule is forced to run.
    """
    for path in _below(Path()):
        with suppress(OSError):
            if is_compiled(path):
                os.utime(path, (0, 0))
    if card.library:
        with suppress(OSError):
            os.utime(card.library, (0, 0))


def is_compiled(path: Path) -> bool:
    """An object file, an archive of them, a library or a program."""
    with path.open("rb") as file:
        return file.read(8).startswith(_COMPILED)


def source_files(card: Card) -> list[Path]:
    """The card's `sources`, with patterns and folders expanded."""
    files: set[Path] = set()
    for source in card.sources:
        found: set[Path] = set()
        for path in _matches(source):
            found.update(_below(path))
        if not found:
            raise InputError(f"`sources` lists {source}, but no file in {Path.cwd()} matches it")
        files |= found
    return sorted(files)


def _matches(source: str) -> list[Path]:
    """The files and folders that one entry of `sources` names."""
    if Path(source).exists():
        return [Path(source)]
    # Path.glob refuses absolute patterns.
    paths = [Path(name) for name in glob.glob(source, recursive=True)]  # noqa: PTH207
    if source.startswith(HIDDEN.parent.name):  # it asks for generated files by name
        return paths
    return [path for path in paths if not _within_generated(path)]


def _within_generated(path: Path) -> bool:
    return any(_generated(each) for each in [path, *path.parents[:-1]])


def _below(path: Path) -> Iterator[Path]:
    """The file, or the folder's files, less those that tools and the council write."""
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = [name for name in folders if not _generated(Path(folder, name))]
        for name in names:
            file = Path(folder, name)
            if file.is_file():
                yield file


def _generated(folder: Path) -> bool:
    ours = folder.absolute() in (HIDDEN.absolute(), HIDDEN.parent.absolute())
    return ours or folder.name == "__pycache__" or is_tooling(folder)


def program_files(card: Card) -> list[Path]:
    """The library, or each file that the command's words name."""
    names = [card.library] if card.library else []
    if card.command is not None:
        names = command_words(card)
    # Path.is_file raises on an argument too long to be a name.
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113


def command_words(card: Card) -> list[str]:
    """The program and its arguments. A string is split as a shell would, but no shell runs."""
    words = card.command
    if isinstance(words, str):
        try:
            words = shlex.split(words)
        except ValueError as error:
            raise InputError(f"command: {error} in {card.command!r}") from None
    if not words:
        raise InputError("`command` is empty; give a program and its arguments")
    return words
