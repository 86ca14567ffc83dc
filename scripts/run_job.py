"""Make one keyed result: run_job.py RESULT."""

import sys
from pathlib import Path

from council.jobs.runner import main

sys.exit(main(Path(sys.argv[1])))
