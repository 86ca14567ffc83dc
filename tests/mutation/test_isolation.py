import ctypes
import os

import numpy as np
import pytest

from council.errors import InputError
from council.mutation.isolation import Lost, isolated, planted


def spin():
    while True:
        pass


@pytest.mark.parametrize(
    ("work", "reason"),
    [
        (lambda: ctypes.string_at(0), Lost.crashed),
        (lambda: os._exit(0), Lost.crashed),
        (lambda: 1 / 0, Lost.crashed),
        (lambda: np.empty(2**31), Lost.runaway),
        (spin, Lost.runaway),
    ],
)
def test_whatever_goes_wrong_costs_that_item_alone(work, reason):
    assert planted(work, 1) is reason
    assert planted(lambda: 7, 1) == 7


def test_no_state_and_no_noise_leave_an_item(capfd):
    state = []
    for _ in range(2):
        assert planted(lambda: (state.append(1), os.write(1, b"noise"), len(state))[-1], 5) == 1
    assert capfd.readouterr().out == ""


def test_an_error_outside_an_item_reaches_the_caller():
    def refuse():
        raise InputError("no such file")

    with pytest.raises(InputError, match="no such file"):
        isolated(refuse)
