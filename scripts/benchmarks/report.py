"""Processor time to render verdicts: `python scripts/benchmarks/report.py VERDICT.json...`."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from council.report.publish import publish
from council.report.verdict import Verdict


def main() -> None:
    print(f"imports: {time.process_time():.2f} s; the first plot also imports matplotlib")
    for path in map(Path, sys.argv[1:]):
        for brief in (True, False):
            with TemporaryDirectory() as name:
                start, folder = time.process_time(), Path(name)
                publish(Verdict.read(path), folder, brief=brief)
                seconds = time.process_time() - start
                plots = len(list(folder.glob("plots/*.png")))
                size = (folder / "report.html").stat().st_size / 1e6
            kind = "findings only" if brief else "whole"
            print(f"{path}, {kind}: {seconds:.2f} s, {plots} plots, a page of {size:.1f} MB")


if __name__ == "__main__":
    main()
