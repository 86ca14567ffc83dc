"""Warm processes beside Snakemake, which save each job on this machine its imports.

    python -m council.jobs.server LISTENER FOLDER ...

LISTENER is an open socket, and the folders are those of the jobs that it serves. It ends with its
input.
"""

from __future__ import annotations

import atexit
import fcntl
import json
import os
import select
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from council.jobs import runner, warming
from council.jobs.handover import SERVER, STREAMS, socket_name
from council.launcher.guard import Guard


def start(folders: Iterable[Path], settings: Mapping[str, str]) -> None:
    """For Snakemake's process. Where no socket can be made, each job starts by itself."""
    private = Path(tempfile.mkdtemp(prefix="council-"))
    guard = Guard(private)
    atexit.register(guard.wait)
    atexit.register(guard.release)
    os.environ[SERVER] = str(private)
    groups: dict[bool, list[Path]] = {}
    for folder in folders:
        groups.setdefault(warming.takes_libraries(folder), []).append(folder)
    for number, group in enumerate(groups.values()):
        with suppress(OSError):
            _start_one(private / str(number), group, settings)


def _start_one(address: Path, folders: list[Path], settings: Mapping[str, str]) -> None:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(address))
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
    atexit.register(process.communicate)
    for folder in folders:
        address.with_name(socket_name(str(folder))).symlink_to(address.name)


def _serve(listener: socket.socket, folders: Iterable[Path]) -> None:
    warming.warm_up(folders)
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
    _serve(socket.socket(fileno=int(number)), map(Path, names))
    os._exit(0)
