"""Make one keyed result: run_job.py RESULT."""

import gc
import os
import sys

from council.jobs.handover import hand_over


def run_here(result: str) -> int:
    # A job makes a million objects as it imports, and few that only the collector can free.
    gc.set_threshold(100_000)
    from pathlib import Path

    from council.jobs.runner import main

    return main(Path(result))


if __name__ == "__main__":  # a solver's `multiprocessing` may import this file again
    status = hand_over(sys.argv[1])
    if status is None:
        status = run_here(sys.argv[1])
    sys.stdout.flush()
    os._exit(status)  # taking all those objects apart would add a tenth to a short job
