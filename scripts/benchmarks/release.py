"""The first release, from git, to measure against."""

import io
import subprocess
import tarfile
from pathlib import Path

RELEASE = "46264bf"
HOME = Path(__file__).resolve().parents[2]


def unpack_release(folder: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HOME, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
