"""Copy a stored result's files to their fixed names: publish.py RESULT PAGE."""

import sys
from pathlib import Path

from council.jobs.publication import publish

result, page = map(Path, sys.argv[1:])
publish(result, page.parent)
