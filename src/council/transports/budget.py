"""How long a solver may take, counted so that a busy machine does not use it up.

A call is charged its processor time and the time that it sleeps, but not the time that it waits
for a core or a disk.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from council.contract.card import Limits
from council.errors import Runaway

TICK = 0.1  # s between looks at the process
STEPS = 10_000  # that `limits.seconds` pays for; a convention
MOST_STOPS = 5  # after which a solver is not run again; a convention
# Once a solver has been stopped, a call gets this share of its full time, and this many times the
# largest share that an answer has needed. So one that hangs costs little. Both are conventions.
_LEAST_SHARE = 0.1
_HEADROOM = 4


class Usage(NamedTuple):
    seconds: float  # of processor time
    memory: float  # MiB
    asleep: bool


def full_seconds(limits: Limits, steps: int) -> float:
    """The time that the card allows for one call of so many steps."""
    return limits.seconds * max(1, steps / STEPS)


class Stopwatch:
    """Adds up what a process and its descendants are charged, from one look to the next."""

    def __init__(self) -> None:
        self._looked_at = time.monotonic()
        self.restart()

    def restart(self) -> None:
        self.spent = 0.0  # s
        self._last: Usage | None = None

    def look(self, pid: int) -> Usage | None:
        """None if the last look was less than a tick ago."""
        if time.monotonic() - self._looked_at < TICK:
            return None
        usage = _usage(pid)
        self._looked_at = time.monotonic()
        if self._last is not None:
            worked = usage.seconds - self._last.seconds
            slept = TICK if usage.asleep else 0.0
            self.spent += max(worked, slept)
        self._last = usage
        return usage


class Budget:
    """One solver's limits, over all its calls and restarts."""

    def __init__(self, limits: Limits, asleep_hint: str = "") -> None:
        self._limits = limits
        self._asleep_hint = asleep_hint
        self._stops: list[str] = []
        self._largest_share = 0.0  # of its full time, that an answer has needed
        self._allowed = 0.0  # s, for the present call
        self._stopwatch = Stopwatch()

    def admit(self) -> None:
        """Refuse a solver that keeps running away."""
        if len(self._stops) >= MOST_STOPS:
            raise Runaway(f"not run again after {MOST_STOPS} stops; at first {self._stops[0]}")

    @contextmanager
    def call(self, steps: int, *, in_full: bool = False) -> Iterator[None]:
        """Allow for one call. Once stopped, a solver gets little more than its answers needed."""
        self.admit()
        full = full_seconds(self._limits, steps)
        share = 1.0
        if self._stops and not in_full:
            share = min(1.0, _LEAST_SHARE + _HEADROOM * self._largest_share)
        self._allowed = share * full
        self._stopwatch.restart()
        try:
            yield
        except Runaway as stop:
            self._stops.append(str(stop))
            raise
        self._largest_share = max(self._largest_share, self._stopwatch.spent / full)

    def charge(self, pid: int) -> None:
        """Look at the process and its descendants, at most once a tick; raise past a limit."""
        usage = self._stopwatch.look(pid)
        if usage is None:
            return
        if usage.memory > self._limits.memory:
            raise Runaway(
                f"it held more than {self._limits.memory:g} MiB of memory. If it needs that, "
                "raise `limits.memory` on the card"
            )
        if self._stopwatch.spent > self._allowed:
            limit = self._limits.seconds
            message = f"it gave no answer within its time (`limits.seconds` is {limit:g})"
            if usage.asleep:
                message += f" and was asleep{self._asleep_hint}"
            raise Runaway(f"{message}. If it is only slow, raise that limit on the card")


def _usage(pid: int) -> Usage:
    seconds = 0.0
    memory = 0
    asleep = True
    for process in _family(pid):
        with suppress(psutil.Error):  # it may end at any moment
            seconds += sum(process.cpu_times()[:4])  # its own, and its finished children's
            memory += process.memory_info().rss
            asleep = asleep and not _busy(process)
    return Usage(seconds, memory / 2**20, asleep)


def _family(pid: int) -> list[psutil.Process]:
    """The process and its descendants, less any that end meanwhile."""
    family = []
    with suppress(psutil.Error, OSError):
        family.append(psutil.Process(pid))
        lists = list(Path(f"/proc/{pid}/task").glob("*/children"))
        if not lists:  # this way looks at every process on the machine
            return family + family[0].children(recursive=True)
        for children in lists:
            for child in children.read_text().split():
                family += _family(int(child))
    return family


def _busy(process: psutil.Process) -> bool:
    # On Linux a process's status is only that of its first thread.
    threads: Iterable[psutil.Process] = [process]
    if psutil.LINUX:
        threads = (psutil.Process(thread.id) for thread in process.threads())
    busy = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
    return any(thread.status() in busy for thread in threads)
