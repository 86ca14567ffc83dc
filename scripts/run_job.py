"""Make one keyed result: run_job.py RESULT."""

import gc
import os
import sys
from pathlib import Path

# A job makes a million objects as it imports, and few that only the collector can free.
gc.set_threshold(100_000)

from council.jobs.runner import main  # noqa: E402

if __name__ == "__main__":  # a solver's `multiprocessing` may import this file again
    status = main(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(status)  # taking all those objects apart would add a tenth to a short job
