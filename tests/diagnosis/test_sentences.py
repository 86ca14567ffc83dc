"""What a diagnosis leads with and says is true of the fault."""

from types import SimpleNamespace

import numpy as np
import pytest

from council import Scene, Signal, Tethers
from council.contract.card import read_card
from council.contract.check import Check
from council.diagnosis.explain import most_telling_first
from council.domains.ode.seats.manufactured.conditions import stray_call
from council.domains.ode.trees import Trees
from council.domains.particles.scene_words import describe
from council.report.account import at_its_worst, looks_for
from council.seats.shared.slopes import Slope, against_order

CARD = read_card({"python": "mine.py", "order": 1, "features": ["gravity", "pins"]})


def failure(measured, **more):
    return Check(outcome="fail", measured=measured, limit=1, message="", cause="a guess", **more)


def test_a_tested_cause_leads_however_narrow_its_failure():
    named = failure(2, explained=True)
    failed = {"manufactured/limit": failure(1e6), "a/b": failure(3, others=[named, failure(9)])}
    assert most_telling_first(CARD, failed)[0] == "a/b"
    assert at_its_worst(failed["a/b"]) == named
    assert (looks_for(named), looks_for(failure(2))) == ("", "a guess")


def test_a_pin_that_moves_leads_the_body_that_it_keeps_from_rest():
    failed = {"conservation/comes-to-rest": failure(1e9), "conservation/pins-hold": failure(1e3)}
    assert most_telling_first(CARD, failed)[0] == "conservation/pins-hold"


@pytest.mark.parametrize(("order", "falls"), [(-1, False), (0.01, False), (0.98, True)])
def test_only_an_error_that_falls_is_said_to(order, falls):
    assert ("It falls" in against_order(Slope(order, 2), 2, "It").message) == falls


def test_two_times_that_differ_are_printed_differently():
    seen = SimpleNamespace(log=np.array([[0.27873, 0.27871]]))
    sentence = stray_call(Trees(1), seen)
    assert "t = 0.27873" in sentence and "t = 0.27871" in sentence


def test_a_lone_damper_is_named_with_its_anchor():
    anchor = Signal.polynomial([(0, 0, 0)], [(1, 0, 0)])
    scene = Scene(1.0, [(0, 0, 0)], tethers=Tethers(0.0, 1.0, anchor))
    assert describe(scene) == "one node with a damper to a moving anchor (no stiffness)"
