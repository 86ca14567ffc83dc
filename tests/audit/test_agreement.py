from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from pytest import approx

from council.audit.agreement import Agreement, compare
from council.contract.particles.scene import Tethers
from council.domains.particles.laboratory import ENGINES, design, measure
from council.domains.particles.solver import ParticleSolver
from council.report.audit_summary import summarise_agreement
from council.report.plots.agreement import plots
from council.solvers.schemes import scheme_card, simulate
from council.transports.load import bundled_card, open_solver

STUDY = design(scheme_card("rk4"))


def measured(name, study=STUDY):
    return measure(study.model_dump(), name, open_solver(bundled_card(name)))


def relative_errors(measurements, measurand):
    readings = measurements.scenes.values()
    return np.array([np.array(r.errors[measurand]) / r.reference[measurand] for r in readings])


@pytest.fixture(scope="module")
def peers():
    return [measured(name) for name in ENGINES]


@pytest.mark.parametrize("features", [["springs", "tethers", "force"], ["springs", "tethers"]])
def test_the_closed_form_is_the_solution_of_every_scene(features):
    found = measured("scipy", design(scheme_card("rk4", features=features, planar=True)))
    assert len(found.scenes) == 6
    assert not any(np.any(list(reading.errors.values())) for reading in found.scenes.values())


def test_reference_values_are_physical(peers):
    reference = peers[0].scenes["tether, nominal"].reference
    swing, zeta = 0.125, 0.2
    overshoot = np.exp(-np.pi * zeta / np.sqrt(1 - zeta**2))
    assert list(reference.values()) == approx([swing * (1 + overshoot), 1.56, 2, swing], rel=0.1)


def test_forward_euler_loses_the_decay_that_theory_says(peers):
    errors = peers[0].scenes["tether, nominal"].errors["decay rate"]
    assert np.mean(errors) == approx(-(100 - 2 * 2**2) * STUDY.dt / 2, rel=0.12)


def test_a_stiff_solver_is_seen_in_physical_units_and_flagged(peers):
    def stiff(scene, dt, steps, **options):
        t = scene.tethers
        tethers = Tethers(1.1 * t.stiffness, t.damping, t.anchor)
        return simulate(replace(scene, tethers=tethers), dt, steps, **options)

    card = scheme_card("rk4", features=["tethers", "force"])
    subject = measure(
        STUDY.model_dump(), "stiff", ParticleSolver(SimpleNamespace(simulate=stiff), card)
    )
    assert relative_errors(subject, "static deflection").mean(axis=1) == approx(1 / 1.1 - 1)
    found = compare(subject, peers)
    frequency = found.measurands[1]
    assert frequency.against_exact[0].bias == approx(0.05 * 1.4, rel=0.1)
    assert frequency.against_peers[-1].bias == approx(frequency.against_exact[0].bias)
    assert frequency.mandel[0].beyond_h == ["stiff"] and frequency.youden.p_value < 0.01
    assert found.lineages["scheme rk4"] == ["stiff", "rk4", "mujoco-rk4"]
    assert "stiff did not measure the spring scenes" in found.notes[0]

    stored = Agreement.model_validate_json(found.model_dump_json())
    assert stored == found and len({plot.png() for plot in plots(stored)}) == 8


def test_engines_with_one_scheme_have_the_same_errors(peers):
    found = compare(peers[0], peers)
    heun, midpoint = map(found.engines.index, ("heun", "midpoint"))
    assert found.engines == list(ENGINES) and found.dependence.phi[heun][midpoint] == approx(1)


def test_the_scenes_fit_inside_a_clamp():
    found = measured("dead-zone", design(bundled_card("dead-zone")))
    assert len(found.scenes) == 3 and np.abs(relative_errors(found, "frequency")).max() < 0.1


@pytest.mark.parametrize("value", [0.0, np.nan, 1e300])
@pytest.mark.parametrize("count", [1, 2, 10])
def test_a_solver_that_does_not_oscillate_is_left_out_with_the_reason(peers, value, count):
    def broken(scene, dt, steps, **options):
        return np.full((2, steps + 1, *scene.position.shape), value)

    subject = measure(
        STUDY.model_dump(),
        "broken",
        ParticleSolver(SimpleNamespace(simulate=broken), scheme_card("rk4")),
    )
    found = compare(subject, peers[:count])
    assert "broken" not in found.engines
    assert "broken did not measure" in summarise_agreement(found).sentences[2]
