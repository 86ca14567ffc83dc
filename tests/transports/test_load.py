import sys

import numpy as np
import pytest
from adapters import busy_scene

from council.contract.seat import Run
from council.errors import InputError
from council.transports.load import bundled_card, open_solver, reference


def test_a_reference_is_computed_once_for_each_run_and_keeps_its_stride():
    scene = busy_scene(["springs"])
    run = Run(scene, 0.01, 10, stride=5, engine="mujoco-rk4")
    assert reference(run) is reference(run)
    whole = reference(Run(scene, 0.01, 10, engine="mujoco-rk4"))
    assert np.array_equal(reference(run).positions, whole.positions[[0, 5, 10]])


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(InputError, match="mujoco-rk4"):
        bundled_card("../mujoco")


def test_an_engine_that_is_not_installed_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pymunk", None)
    monkeypatch.delitem(sys.modules, "council.solvers.engines.pymunk", raising=False)
    with pytest.raises(InputError, match=r"module pymunk, which is not installed.*`engines`"):
        open_solver(bundled_card("pymunk"))
