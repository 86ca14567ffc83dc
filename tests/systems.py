"""Systems that lack what the launcher would like, made by refusing its calls with seccomp."""

import ctypes
import errno
import platform
import struct
from functools import partial

UNSHARE, SECCOMP = {"x86_64": (272, 317), "aarch64": (97, 277)}[platform.machine()]
LANDLOCK = 444


def refuse(*numbers):
    """For `preexec_fn`: those system calls fail in the new process and all that it starts."""
    steps = [(0x20, 0, 0, 0)]
    for number in numbers:
        steps += [(0x15, 0, 1, number), (0x06, 0, 0, 0x50000 | errno.ENOSYS)]
    steps.append((0x06, 0, 0, 0x7FFF0000))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc, long = ctypes.CDLL(None), ctypes.c_long
    assert not libc.prctl(38, long(1), long(0), long(0), long(0))
    assert not libc.prctl(22, long(2), program, long(0), long(0))


# Options for `subprocess.run`.
AS_IT_IS = {}
NO_MOUNTS = {"preexec_fn": partial(refuse, UNSHARE)}
NO_LANDLOCK = {"preexec_fn": partial(refuse, LANDLOCK)}
NEITHER = {"preexec_fn": partial(refuse, UNSHARE, LANDLOCK)}
NO_TRACE = {"preexec_fn": partial(refuse, SECCOMP)}
