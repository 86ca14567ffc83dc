"""The environment variables that can change a result. Only digests of their values are stored."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable

from council.jobs.files import digest_bytes

# Each job has its own threads and folders, and the rest tell of the login and its terminal. What
# the search paths lead to is in the keys already.
_INCIDENTAL = re.compile(
    r"(OMP|GOTO|OPENBLAS|MKL|NUMEXPR|NUMBA)_NUM_THREADS|VECLIB_MAXIMUM_THREADS|NUMBA_CACHE_DIR"
    r"|TE?MP(DIR)?|(OLD)?PWD|(PYTHON)?PATH|PYTHONHASHSEED|COUNCIL_(MANIFEST|NO_CACHE)|_|SHLVL|SHELL"
    r"|HOME|USER(NAME)?|LOGNAME|HOSTNAME|DISPLAY|(COLOR)?TERM|COLUMNS|LINES|LANG(UAGE)?|LC_\w+"
    r"|SSH_\w+|TMUX(_PANE)?|STY|WINDOWID|(TERM|XDG)_SESSION_ID"
)
_PREFIX = re.compile(r"([A-Z][A-Z0-9_]*_)(\{\w*\}|%s)?")


def digests(names: Iterable[str]) -> dict[str, str]:
    """Of each variable's value in this process."""
    return {
        name: digest_bytes(os.fsencode(os.environ[name])) if name in os.environ else "unset"
        for name in names
        if not _INCIDENTAL.fullmatch(name)
    }


def whole() -> str:
    """One digest of them all."""
    return digest_bytes(json.dumps(digests(os.environ), sort_keys=True).encode())


def named(texts: Iterable[str]) -> dict[str, str]:
    """The digests of the set variables that a text names, in full or by a prefix such as SIM_."""
    whole = set(texts)
    prefixes = tuple(match[1] for match in map(_PREFIX.fullmatch, whole) if match)
    return digests(name for name in os.environ if name in whole or name.startswith(prefixes))
