"""Run a program through the launcher: python -m council.launcher PROJECT BUILT WORD ...

BUILT is a folder of the files that a build made.
"""

import os
import subprocess
import sys
from pathlib import Path

from council.launcher.launch import launch

project, built, *words = sys.argv[1:]
os.chdir(project)
try:
    with launch(lambda: subprocess.call(words), built=Path(built)) as launched:
        status = launched.value
except OSError as error:
    sys.exit(f"cannot start {words[0]}: {error.strerror}")
if status < 0:  # end by the same signal, so that the caller can name it
    os.kill(os.getpid(), -status)
sys.exit(status)
