"""Run staged jobs, each in a fork of one process that has done their imports.

    python -m council.jobs.forking CORES NEEDS

NEEDS is JSON, which gives for each job's folder the folders that it waits for. A check's jobs are
so short that Snakemake and an interpreter for each would take as long as they do.
"""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Set
from pathlib import Path

from council.jobs import runner
from council.jobs.files import LOG, RESULT
from council.jobs.warming import warm_up


def run_jobs(needs: Mapping[Path, Set[Path]], cores: int) -> bool:
    """Returns whether all succeeded. A failure stops only the jobs that wait for it."""
    warm_up(needs)
    waiting = list(needs)
    running: dict[int, Path] = {}
    unfinished = set(needs)
    while True:
        ready = [folder for folder in waiting if not needs[folder] & unfinished]
        for folder in ready[: cores - len(running)]:
            waiting.remove(folder)
            running[_start(folder)] = folder
        if not running:
            return not unfinished
        pid, status = os.wait()
        folder = running.pop(pid)
        if status:
            code = os.waitstatus_to_exitcode(status)
            print(f"The job in {folder} ended with status {code}; see its log.", file=sys.stderr)
        else:
            unfinished.remove(folder)


def _start(folder: Path) -> int:
    pid = os.fork()
    if pid:
        return pid
    status = 1
    try:
        with (folder / LOG).open("wb") as log:
            os.dup2(log.fileno(), 1)
            os.dup2(log.fileno(), 2)
        status = runner.main(folder / RESULT)
        sys.stdout.flush()
    finally:
        os._exit(status)


if __name__ == "__main__":
    cores, told = sys.argv[1:]
    needs = {Path(job): set(map(Path, others)) for job, others in json.loads(told).items()}
    os._exit(0 if run_jobs(needs, int(cores)) else 1)
