"""The files that stand behind a card, and the command that compiles them."""

from __future__ import annotations

import glob
import os
import shlex
import shutil
import subprocess
from pathlib import Path

from council.contract.card import Card
from council.errors import InputError

QUOTED_LINES = 30


def build(card: Card) -> str:
    """Run the card's `build` in the working directory, and return what it printed."""
    if not card.build:
        return ""
    source_files(card)
    line = card.build if isinstance(card.build, str) else shlex.join(card.build)
    done = subprocess.run(
        line,
        shell=True,
        # make goes by dates, so it would keep old code after a source is replaced by an older file.
        env=os.environ | {"MAKEFLAGS": "B"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )
    if done.returncode:
        tail = "\n".join(done.stdout.splitlines()[-QUOTED_LINES:])
        raise InputError(f"the build `{line}` failed with status {done.returncode}:\n{tail}")
    if card.library and not Path(card.library).is_file():
        raise InputError(f"the build `{line}` did not make {card.library}; correct one of the two")
    return done.stdout


def source_files(card: Card) -> list[Path]:
    """The card's `sources`, with patterns and folders expanded."""
    files: set[Path] = set()
    for source in card.sources:
        # Path.glob refuses absolute patterns.
        names = [source] if Path(source).exists() else glob.glob(source, recursive=True)  # noqa: PTH207
        found = {
            path
            for name in names
            for path in (Path(name), *Path(name).rglob("*"))
            if path.is_file() and "__pycache__" not in path.parts
        }
        if not found:
            raise InputError(f"`sources` lists {source}, but no file in {Path.cwd()} matches it")
        files |= found
    return sorted(files)


def program_files(card: Card) -> list[Path]:
    """The library, or the command's executable and each file that its arguments name."""
    names = [card.library] if card.library else []
    if card.command is not None:
        program, *arguments = command_words(card)
        names = [shutil.which(program) or program, *arguments]
    # Path.is_file raises on an argument too long to be a name.
    return [Path(name) for name in names if os.path.isfile(name)]  # noqa: PTH113


def command_words(card: Card) -> list[str]:
    """The program and its arguments. A string is split as a shell would, but no shell runs."""
    try:
        words = shlex.split(card.command) if isinstance(card.command, str) else card.command
    except ValueError as error:
        raise InputError(f"command: {error} in {card.command!r}") from None
    if not words:
        raise InputError("`command` is empty; give a program and its arguments")
    return words
