import json
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from experiments import DATA, needs_data

from council.domains.particles.solver import ParticleSolver
from council.report.plots.sensitivity import plots
from council.seats.runner import Runner
from council.seats.sensitivity.analyse import analyse
from council.seats.sensitivity.conditions import conditions
from council.seats.sensitivity.grade import locating_power
from council.seats.sensitivity.indices import morris, sobol
from council.seats.sensitivity.locate import Locator
from council.seats.sensitivity.result import Sensitivity
from council.seats.sensitivity.terms import scaled
from council.solvers import model
from council.solvers.schemes import scheme_card
from council.transports.load import bundled_card, open_solver, reference


@cache
def locator(name):
    found = Locator(bundled_card(name), reference)
    assert found.sensitivities
    return found


def runner(card, change=lambda scene: scene):
    solver = open_solver(card)
    adapter = SimpleNamespace(simulate=lambda scene, *rest: solver.simulate(change(scene), *rest))
    return Runner(card, ParticleSolver(adapter, card.model_copy(update={"options": {}})).solve)


def locate(name, *change):
    return locator(name).location(locator(name).errors(runner(bundled_card(name), *change)))


def ishigami(points):
    x = np.pi * (2 * points.T - 1)
    return np.sin(x[0]) * (1 + 0.1 * x[2] ** 4) + 7 * np.sin(x[1]) ** 2


@needs_data
def test_the_ishigami_indices_even_far_from_zero():
    published = json.loads((DATA / "reference/sobol_ishigami/expected.json").read_text())["values"]
    found = sobol(lambda points: 1e6 + ishigami(points), 3, 2**17)
    for estimates, exact in zip(found, published, strict=False):
        assert [each.value for each in estimates] == pytest.approx(
            exact["value"], abs=exact["abs_tol"][0]
        )


def test_morris_keeps_a_periodic_input_and_drops_an_idle_one():
    mu_star, _ = morris(lambda x: x[:, 0] + np.sin(3 * np.pi * x[:, 1]), 3, 32)
    assert mu_star[1].value > mu_star[0].value == pytest.approx(1)
    assert mu_star[2].value == 0


@pytest.mark.parametrize("name", ["tissue", "semi-implicit"])
def test_nine_in_ten_planted_terms_are_named_and_none_wrongly(name):
    run, sizes = runner(bundled_card(name)), [(-0.1) ** power for power in range(1, 9)]
    grade = locating_power(locator(name), run, locator(name).errors(run), sizes)
    print(grade.message)
    assert grade.located >= 0.9 * grade.above_floor > 60
    assert all(fault.named in (None, fault.term) for fault in grade.faults)


@pytest.mark.parametrize("size", [-1, 0.3, 1e-6])
@pytest.mark.parametrize(
    ("term", "named"),
    [("force", "applied force"), ("area", "area stiffness"), ("contact", "contact stiffness")],
)
def test_a_fault_in_the_solvers_own_code_is_named_and_sized(monkeypatch, term, named, size):
    locator("semi-implicit")
    sound = model._TERMS[term]

    def faulty(scene, dtype):
        force = sound(scene, dtype)
        return lambda *state: (1 + size) * force(*state)

    monkeypatch.setitem(model._TERMS, term, faulty)
    found = locate("semi-implicit")
    assert found.term == named
    assert found.terms[0].excess == pytest.approx(size, rel=0.1)


def test_an_error_is_located_where_drag_is_the_only_term_to_fit():
    card = scheme_card("verlet", features=["gravity"])
    run = runner(card, lambda scene: replace(scene, velocity=1.01 * scene.velocity))
    location = analyse(card, run.simulate, reference).location
    assert [term.name for term in location.terms] == ["drag"]
    assert location.error > location.floor


def test_an_error_on_one_node_is_placed_there_and_blamed_on_no_term():
    found = locate("semi-implicit", lambda s: replace(s, mass=s.mass * [1, 1, 1.01, 1]))
    assert (found.term, np.argmax(found.by_node)) == (None, 2)
    assert found.by_time[0] < found.by_time[1] < max(found.by_time) == found.error


@pytest.mark.parametrize(
    "card",
    [
        bundled_card("dead-zone"),
        scheme_card("euler", "float32"),
        scheme_card("verlet", features=["springs"], planar=True),
        scheme_card("heun", features=["force"]),
        scheme_card("rk3", features=["contact"]),
    ],
    ids=lambda card: f"{card.scheme}-{card.features[-1]}",
)
def test_no_term_is_blamed_for_truncation_or_rounding(card):
    found = Locator(card, reference)
    location = found.location(found.errors(runner(card)))
    assert (location.term, location.terms) == (None, [])
    assert location.error <= location.floor


@pytest.mark.parametrize("features", [["tethers"], ["springs"]])
def test_the_step_rules_a_sound_solvers_error_and_not_a_biased_ones(features):
    card = scheme_card("rk4", features=features)
    term = f"{features[0][:-1]} stiffness"
    sound = conditions(runner(card)).influences
    assert (sound[0].name, sound[0].total.value) == ("dt", pytest.approx(0.95, abs=0.1))
    biased = conditions(runner(card, lambda scene: scaled(scene, term, 0.01))).influences
    assert biased[0].name == "amplitude"
    assert next(each for each in biased if each.name == "dt").total is None


def test_the_result_repeats_is_graded_despite_a_fault_and_has_no_verdict():
    run = runner(bundled_card("tissue"), lambda scene: scaled(scene, "spring damping", 1e-4))
    result = analyse(run.card, run.simulate, reference)
    assert result.location.term == "spring damping"
    assert result.locating.located >= 0.9 * result.locating.above_floor > 0
    stored = analyse(run.card, run.simulate, reference).model_dump_json()
    assert Sensitivity.model_validate_json(stored) == result
    assert not {"outcome", "verdict", "checks"} & set(stored.split('"'))
    assert len({plot.png() for plot in plots(result)}) == 3
