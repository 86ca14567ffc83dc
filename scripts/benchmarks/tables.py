"""CPU time and memory of `council table` against the number of rows, plots included.

The last column is what the largest file adds to the peak of the smallest, over the file's size.

python scripts/benchmarks/tables.py [ROWS ...]
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd


def table(kind: str, rows: int) -> pd.DataFrame:
    random, i = np.random.default_rng(0), np.arange(rows)
    noise = random.normal(size=rows).round(4)
    gold = random.integers(2, size=rows)[i // 10]
    columns = {
        "agreement": {"subject": i // 2, "method": i % 2, "value": i // 2 % 97 + noise},
        "mandel": {"material": i // 40, "lab": i // 4 % 10, "replicate": i % 4, "value": noise},
        "youden": {"lab": i, "x": noise, "y": random.permutation(noise)},
        "panel": {"item": i // 10, "rater": i % 10, "label": gold ^ (noise > 1), "gold": gold},
        "convergence": {"series": i // 5, "h": 2 ** (i % 5), "value": 4 ** (i % 5) + noise / 9},
    }
    return pd.DataFrame(columns[kind])


def write(kind: str, rows: int, file: Path) -> None:
    table(kind, rows).to_csv(file, index=False)


def cost(kind: str, file: Path) -> tuple[float, float]:
    """CPU seconds, and peak MB; a child's peak is never below its parent's."""
    command = [Path(sys.executable).with_name("council"), "table", kind, file]
    child = subprocess.Popen(command, cwd=file.parent, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"council table {kind} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


if __name__ == "__main__":
    sizes = [int(rows) for rows in sys.argv[1:]] or [1000, 100_000, 1_000_000]
    print("| kind |", " | ".join(f"{rows:,} rows" for rows in sizes), "| memory added / file |")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "table.csv"
        for kind in ("agreement", "mandel", "youden", "panel", "convergence"):
            costs = []
            for rows in sizes:
                with ProcessPoolExecutor(1) as pool:  # so that our own peak stays small
                    pool.submit(write, kind, rows, file).result()
                costs.append(cost(kind, file))
            figures = " | ".join(f"{seconds:.1f} s, {peak:.0f} MB" for seconds, peak in costs)
            added = (costs[-1][1] - costs[0][1]) * 2**20 / file.stat().st_size
            print(f"| `{kind}` | {figures} | {added:.1f} |", flush=True)
