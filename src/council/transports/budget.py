"""How long a solver may take, counted so that a busy machine does not use it up.

A call is charged its processor time and the time that it sleeps, but not the time that it waits
for a core or a disk.
"""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

import psutil

from council.contract.card import Limits
from council.errors import Runaway

TICK = 0.1  # s between looks at the process
STEPS = 10_000  # that `limits.seconds` pays for
MOST_STOPS = 5


class Usage(NamedTuple):
    seconds: float  # of processor time
    memory: float  # MiB
    asleep: bool


class Budget:
    """One solver's limits, over all its calls and restarts."""

    def __init__(self, limits: Limits, asleep_hint: str = "") -> None:
        self._limits = limits
        self._asleep_hint = asleep_hint
        self._stops: list[str] = []
        self._dearest = 0.0  # the largest share of the full limit that an answer has needed
        self._allowed = self._spent = 0.0
        self._clock: float | None = None
        self._looked = time.monotonic()

    def admit(self) -> None:
        """Refuse a solver that keeps running away."""
        if len(self._stops) >= MOST_STOPS:
            raise Runaway(f"not run again after {MOST_STOPS} stops; at first {self._stops[0]}")

    @contextmanager
    def call(self, steps: int, *, in_full: bool = False) -> Iterator[None]:
        """Allow for one call. Once stopped, a solver gets little more than its answers needed."""
        self.admit()
        full = self._limits.seconds * max(1, steps / STEPS)
        share = 1 if in_full or not self._stops else min(1, 0.1 + 4 * self._dearest)
        self._allowed, self._spent, self._clock = share * full, 0.0, None
        try:
            yield
        except Runaway as stop:
            self._stops.append(str(stop))
            raise
        self._dearest = max(self._dearest, self._spent / full)

    def charge(self, pid: int) -> None:
        """Look at the process and its descendants, at most once a tick; raise past a limit."""
        if time.monotonic() - self._looked < TICK:
            return
        usage = _usage(pid)
        self._looked = time.monotonic()
        if self._clock is not None:
            self._spent += max(usage.seconds - self._clock, TICK * usage.asleep)
        self._clock = usage.seconds
        if usage.memory > self._limits.memory:
            raise Runaway(
                f"it held more than {self._limits.memory:g} MiB of memory. If it needs that, "
                "raise `limits.memory` on the card"
            )
        if self._spent > self._allowed:
            raise Runaway(
                f"it gave no answer within its time (`limits.seconds` is {self._limits.seconds:g})"
                + (f" and was asleep{self._asleep_hint}" if usage.asleep else "")
                + ". If it is only slow, raise that limit on the card"
            )


def _usage(pid: int) -> Usage:
    seconds, memory, asleep = 0.0, 0, True
    family = []
    with suppress(psutil.Error):
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    for process in family:
        with suppress(psutil.Error):  # it may end at any moment
            seconds += sum(process.cpu_times()[:4])  # its own, and its finished children's
            memory += process.memory_info().rss
            asleep = asleep and not _busy(process)
    return Usage(seconds, memory / 2**20, asleep)


def _busy(process: psutil.Process) -> bool:
    # On Linux a process's status is only that of its first thread.
    threads = (psutil.Process(t.id) for t in process.threads()) if psutil.LINUX else [process]
    return any(t.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP) for t in threads)
