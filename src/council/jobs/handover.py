"""Hand a job to the run's warm process, which forks for it. This imports next to nothing.

The job lives only as long as the line to whoever handed it over, so Snakemake can cancel it.
"""

import hashlib
import json
import os
import socket

SERVER = "COUNCIL_SERVER"  # names the folder of the warm processes' sockets, if there are any
STREAMS = (1, 2)  # the job writes to those of the process that handed it over
KILLED = 137  # the status that a shell gives for a killed program


def socket_name(folder: str) -> str:
    """For the job in that folder. It is short, since a socket's path must be."""
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def hand_over(result: str) -> int | None:
    """The job's exit status, or None if no process takes it."""
    if SERVER not in os.environ:
        return None
    address = f"{os.environ.pop(SERVER)}/{socket_name(result.rpartition('/')[0])}"
    with socket.socket(socket.AF_UNIX) as line:
        try:
            line.connect(address)
            socket.send_fds(line, [b"."], STREAMS)
            request = {"result": result, "folder": os.getcwd(), "environment": dict(os.environ)}  # noqa: PTH109
            line.sendall(json.dumps(request).encode() + b"\n")
            status = line.recv(1)
        except OSError:  # nobody has read the request
            return None
    return status[0] if status else KILLED
