"""No planted fault hides from a seat just because its nodes start at rest at the origin."""

import numpy as np
import pytest

from council import Scene
from council.contract.seat import Run
from council.domains.particles.boundary import faults
from council.shams.parent import CARD
from council.transports.load import open_solver

# Those that need no term but a force. The rest act on springs, anchors or changing inputs.
FAMILIES = ("parameter", "drag", "coarse-numbers", "leaked-state", "axis-bias", "wrong-frame")
FAULTS = [f for f in faults(CARD) if f.family in FAMILIES and f.feature in (None, "force")]


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: f"{fault.family}/{fault.name}")
def test_it_moves_a_node_that_is_pushed_from_rest(fault):
    parent = open_solver(CARD)
    run = Run(Scene(1, np.zeros((1, 3)), force=[[6.1, -5.3, 4.7]]), CARD.operating_point.dt, 64)
    planted = fault.make(CARD, 1e-3).around(parent, CARD)
    planted.solve(run)  # for state that leaks from one run to the next
    pairs = zip(planted.solve(run), parent.solve(run), strict=True)
    assert max(np.abs(wrong - right).max() for wrong, right in pairs) > 1e-6
