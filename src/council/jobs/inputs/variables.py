"""The environment variables that can change a result. Only digests of their values are stored."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable

from council.jobs.files import digest_bytes
from council.jobs.inputs.places import Places

# The launcher sets threads, folders and caches itself. The rest tell of the login and its terminal.
_INCIDENTAL = re.compile(
    r"(OMP|GOTO|OPENBLAS|MKL|NUMEXPR|NUMBA|RAYON|JULIA)_NUM_THREADS|VECLIB_MAXIMUM_THREADS"
    r"|TE?MP(DIR)?|(OLD)?PWD|NUMBA_CACHE_DIR|PYTHONHASHSEED"
    r"|COUNCIL_(MANIFEST|NO_CACHE|SERVER|WRITABLE)"
    r"|_|SHLVL|SHELL|PS1|MAKE(FLAGS|LEVEL)|VIRTUAL_ENV_PROMPT"
    r"|HOME|USER(NAME)?|LOGNAME|HOSTNAME|DISPLAY|(COLOR)?TERM|COLUMNS|LINES"
    r"|SSH_\w+|TMUX(_PANE)?|STY|WINDOWID|(TERM|XDG)_SESSION_ID"
)
# The settings of the loader, of Python and of the compiled libraries that the council itself uses.
_SETTINGS = re.compile(r"(LD|NUMBA|NPY|OMP|OPENBLAS|MKL|MUJOCO)_\w+|PYTHON(PATH|OPTIMIZE|WARNINGS)")


def named(name: str, places: Places) -> str:
    if name not in os.environ or _INCIDENTAL.fullmatch(name):
        return "unset"
    return digest_bytes(os.fsencode(places.within(os.environ[name])))


def whole(places: Places) -> str:
    return _digest(os.environ, places)


def settings(places: Places) -> str:
    """Those that are read where no trace can see it."""
    return _digest(filter(_SETTINGS.fullmatch, os.environ), places)


def _digest(names: Iterable[str], places: Places) -> str:
    values = {name: named(name, places) for name in names if not _INCIDENTAL.fullmatch(name)}
    return digest_bytes(json.dumps(values, sort_keys=True).encode())
