"""A small process that clears up after this one, however this one ends."""

from __future__ import annotations

from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen

# Its input ends when its owner does, even by `kill -9`.
_SCRIPT = """
while read -r line && [ -n "$line" ]; do group=$line; done
if [ -n "$group" ]; then
    tenths=$1
    [ "$tenths" -gt 0 ] && kill -INT "-$group"
    while [ "$tenths" -gt 0 ] && kill -0 "-$group"; do sleep 0.1; tenths=$((tenths - 1)); done
    kill -9 "-$group"
fi
[ -z "$2" ] || rm -rf "$2" || { chmod -R u+rwx "$2"; sleep 1; rm -rf "$2"; }
"""


class Guard:
    """Ends a process group and removes a `scratch` folder.

    With `grace`, the group is first interrupted, and has that many seconds to end by itself.
    """

    def __init__(self, scratch: Path | None = None, grace: int = 0) -> None:
        self._process = Popen(
            ["/bin/sh", "-c", _SCRIPT, "guard", str(10 * grace), scratch or ""],
            bufsize=0,
            stdin=PIPE,
            stdout=DEVNULL,
            stderr=DEVNULL,
            start_new_session=True,
        )
        assert self._process.stdin
        self._orders = self._process.stdin

    def watch(self, group: int) -> None:
        self._orders.write(f"{group}\n".encode())

    def disown(self) -> None:
        """For a fork of the owner, which would otherwise keep the guard waiting."""
        self._orders.close()

    def release(self) -> None:
        """Have it start clearing up."""
        self._orders.write(b"\n")
        self._orders.close()

    def wait(self) -> None:
        self._process.wait()
