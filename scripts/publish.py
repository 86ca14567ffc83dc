"""Copy a stored result's files to their fixed names: publish.py RESULT PAGE."""

import sys
from pathlib import Path

from council.errors import InputError
from council.jobs.files import ERROR
from council.jobs.publication import publish

result, page = map(Path, sys.argv[1:])
try:
    publish(result, page.parent)
except (InputError, OSError) as error:
    result.with_name(ERROR).write_text(str(error), "utf-8")
    sys.exit(str(error))
