import ctypes
import mmap
import os
import signal
import subprocess
import sys

import numpy as np
import pytest

from council.errors import InputError
from council.mutation.isolation import Lost, forked, planted


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        (lambda: ctypes.string_at(0), Lost.crashed),
        (lambda: os._exit(0), Lost.crashed),
        (lambda: 1 / 0, Lost.crashed),
        (lambda: np.empty(2**31), Lost.crashed),
        (spin, Lost.overdue),
        (signal.pause, Lost.overdue),
    ],
)
def test_whatever_goes_wrong_costs_that_item_alone(work, reason):
    assert planted([lambda: 6, work, lambda: 7], 0.15, restore=lambda: True) == [6, reason, 7]


def test_no_state_and_no_noise_leave_an_item(capfd):
    state = []
    works = [lambda: (state.append(1), os.write(1, b"noise"), len(state))[-1]] * 2
    assert planted(works, 5) == planted(works, 5, restore=lambda: not state) == [1, 1]
    assert capfd.readouterr().out == ""


def test_an_error_outside_an_item_reaches_the_caller():
    def refuse():
        raise InputError("no such file")

    with pytest.raises(InputError, match="no such file"):
        forked(refuse)


def test_items_that_leave_nothing_behind_share_a_process_until_it_has_grown():
    kept = []
    works = [os.getpid, lambda: kept.append(mmap.mmap(-1, 2**27)) or os.getpid(), os.getpid]
    first, second, third = planted(works, 5, restore=lambda: True)
    assert first == second != third


def test_jobs_that_are_forked_from_one_process_do_not_share_a_clock():
    jobs = """if True:
        import os
        from council.mutation.isolation import allow
        if not os.fork():
            allow(5)
            os._exit(0)
        os.wait()
        assert allow(1) == 0"""
    subprocess.run([sys.executable, "-c", jobs], check=True)
