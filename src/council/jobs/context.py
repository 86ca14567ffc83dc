"""What a running job has to hand: a folder for its files, and a way to tell its progress."""

from __future__ import annotations

import os
from pathlib import Path

from council.jobs.files import FILES, PROGRESS


class JobContext:
    def __init__(self, folder: Path) -> None:
        self.files = folder / FILES  # a launched job cannot write there
        self.quoted: list[Path] = []  # files of which the result shows the very text
        # It stays open, so that a launched job can write to it.
        self._progress = os.open(folder / PROGRESS, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
        self.progress(0)
        self.started = os.fstat(self._progress).st_ctime_ns  # by the disk's own clock

    def progress(self, share: float) -> None:
        os.pwrite(self._progress, f"{min(share, 1):.3f}".encode(), 0)
