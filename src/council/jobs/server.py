"""A warm process beside Snakemake, which saves each job on this machine its imports.

    python -m council.jobs.server LISTENER FOLDER ...

LISTENER is an open socket, and the folders are those of the jobs to come. It ends with its input.
"""

from __future__ import annotations

import atexit
import fcntl
import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from council.jobs import forking, runner
from council.jobs.handover import SERVER, STREAMS


def start(folders: Iterable[Path], settings: Mapping[str, str]) -> None:
    """For Snakemake's process. Where no socket can be made, each job starts by itself."""
    private = Path(tempfile.mkdtemp(prefix="council-"))
    with socket.socket(socket.AF_UNIX) as listener:
        try:
            listener.bind(str(private / "jobs"))
        except OSError:
            private.rmdir()
            return
        listener.listen()
        words = [sys.executable, "-Pm", __name__, str(listener.fileno()), *map(str, folders)]
        process = subprocess.Popen(
            words,
            env={**os.environ, **settings},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
    os.environ[SERVER] = str(private / "jobs")
    atexit.register(process.communicate)


def _serve(listener: socket.socket, folders: Iterable[Path]) -> None:
    forking.warm_up(folders)
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        line, _ = listener.accept()
        with line:
            if os.fork() == 0:
                listener.close()
                _run_job(line)
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _run_job(line: socket.socket) -> NoReturn:
    try:
        _, streams, *_ = socket.recv_fds(line, 1, len(STREAMS))
        for number, stream in zip(STREAMS, streams, strict=True):
            os.dup2(stream, number)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        request = json.loads(line.makefile("rb").readline())
        _end_with(line)
        os.chdir(request["folder"])
        os.environ.clear()
        os.environ.update(request["environment"])
        status = runner.main(Path(request["result"]))
        sys.stdout.flush()
        line.send(bytes([status]))
    finally:
        os._exit(0)


def _end_with(line: socket.socket) -> None:
    """The other side sends no more, so its next stir is its end. The system then sends SIGIO."""
    fcntl.fcntl(line, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(line, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([line], [], [], 0)[0]:
        os._exit(0)


if __name__ == "__main__":
    number, *names = sys.argv[1:]
    given = socket.socket(fileno=int(number))
    try:
        _serve(given, map(Path, names))
    finally:
        shutil.rmtree(Path(given.getsockname()).parent, ignore_errors=True)
    os._exit(0)
