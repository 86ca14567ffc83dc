"""A waived scene is listed and does not count. The cost of the step is on the first screen."""

from pathlib import Path
from types import SimpleNamespace

import pytest
import zoo
from verdicts import verdict

from council.contract.examine import examine
from council.domains.particles.seats import differential
from council.domains.particles.selftest.cost import step_cost
from council.domains.particles.solver import ParticleSolver
from council.errors import Unsupported
from council.report.publish import publish
from council.report.terminal import summarise
from council.transports.load import reference

REASON = "a damper with no stiffness"


def examined(fault=None, **card):
    inner = zoo.solver(1, fault, **card)

    def simulate(scene, dt, steps):
        if not scene.springs.stiffness.all():
            raise Unsupported(REASON)
        return inner.simulate(scene, dt, steps)

    plan = [trial for trial in differential.plan(inner.card, "short") if trial.id == "scipy"]
    checks = examine(
        plan, ParticleSolver(SimpleNamespace(simulate=simulate), inner.card), reference
    )
    return verdict({"differential": checks})


@pytest.mark.parametrize("waive", [[], ["some other reason"]])
def test_a_refusal_that_is_not_waived_is_undecided_and_names_the_remedy(waive):
    found = examined(waive=waive)
    assert found.outcome == "inconclusive" and "`waive`" in found.doubts()[0][1].message


@pytest.mark.parametrize(("fault", "outcome"), [(None, "pass"), ("first-mass", "fail")])
def test_the_other_scenes_decide_and_the_waived_one_is_listed(fault, outcome):
    found = examined(fault, waive=[REASON])
    [gap] = (gap.text for gap in found.unchecked if gap.topic == "Waived scenes")
    assert found.outcome == outcome
    assert "zero stiffness" in gap and "differential/scipy" in gap and REASON in gap


def test_the_cost_of_the_step_comes_before_the_next_steps(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    found = verdict(selftest=[step_cost(zoo.solver(1, "drag"))])
    publish(found, tmp_path, brief=True)
    summarise(found, Path("report.html"))
    page = Path("report.html").read_text("utf-8").partition('id="overview"')[2]
    for text in (" ".join(capsys.readouterr().out.split()), page):
        assert text.index("loses 6.1% of its energy") < text.index("What to do next")
