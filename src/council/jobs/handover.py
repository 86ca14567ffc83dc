"""Hand a job to the run's warm process, which forks for it. This imports next to nothing.

The job lives only as long as the line to whoever handed it over, so Snakemake can cancel it.
"""

import json
import os
import socket

SERVER = "COUNCIL_SERVER"  # names the warm process's socket, where this machine has one
STREAMS = (1, 2)  # the job writes to those of the process that handed it over
KILLED = 137  # the status that a shell gives for a killed program


def hand_over(result: str) -> int | None:
    """The job's exit status, or None if no process takes it."""
    with socket.socket(socket.AF_UNIX) as line:
        try:
            line.connect(os.environ.pop(SERVER, ""))
            socket.send_fds(line, [b"."], STREAMS)
            request = {"result": result, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
            line.sendall(json.dumps(request).encode() + b"\n")
        except OSError:
            return None
        status = line.recv(1)
    return status[0] if status else KILLED
