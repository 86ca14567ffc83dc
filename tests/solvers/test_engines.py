from pathlib import Path

import numpy as np
import pytest
import yaml
from adapters import busy_scene, findings

from council.contract.transforms import rescaled
from council.domains.particles.selftest import self_test
from council.transports.load import bundled_card, open_solver

CLEAN = ["mujoco-euler", "mujoco-rk4", "pybullet-drag-free", "pymunk", "scipy-rk45"]


def engine(name):
    pytest.importorskip(name.partition("-")[0], reason="it comes with the extra `engines`")
    return open_solver(bundled_card(name))


@pytest.mark.parametrize("name", CLEAN[:4])
def test_an_engine_converges_to_the_model_at_its_order(name):
    solver = engine(name)
    scene = busy_scene(solver.card.features, solver.card.planar)
    exact = engine("scipy").simulate(scene, 1 / 16, 16).positions[-1]
    coarse, fine = (
        np.abs(solver.simulate(scene, 1 / steps, steps).positions[-1] - exact).max()
        for steps in (512, 1024)
    )
    assert np.log2(coarse / fine) == pytest.approx(solver.card.order, abs=0.1)


@pytest.mark.parametrize("name", CLEAN)
def test_a_clean_engine_passes_the_probes_and_the_seats(name):
    solver = engine(name)
    assert {check.outcome for check in self_test(solver)[:-1]} == {"pass"}
    assert not findings(solver)


def test_pybullets_drag_and_clamp_are_named():
    solver = engine("pybullet")
    probes = {check.id: check for check in self_test(solver)}
    assert probes["coast"].message.startswith("A free mass loses 7.6% of its speed a second")
    assert probes["speed-clamp"].message.startswith("Speed is clamped at 100 m/s")
    assert "anchor were read" not in probes["moving-anchor"].message
    assert findings(solver)["conservation/linear-momentum"].outcome == "fail"


def test_pybullets_clamp_fails_a_seat_once_the_envelope_reaches_it():
    card = engine("pybullet-drag-free").card
    wide = card.model_copy(update={"envelope": bundled_card("pybullet").envelope})
    assert "fail" in {check.outcome for check in findings(open_solver(wide)).values()}


def test_mujocos_reset_comes_back_as_nan_and_leaves_no_log(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    solver = engine("mujoco-rk4")
    x, v = solver.simulate(busy_scene(solver.card.features), 1.0, 50)
    assert np.isfinite(x[:2]).all()
    assert np.isnan([x[-1], v[-1]]).all()
    assert not list(tmp_path.iterdir())
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("mass", [1, 1e12])
def test_mujocos_cubic_term_acts_with_no_drive_and_at_any_force(mass):
    scene = rescaled(busy_scene(["springs", "cubic"]), 1, mass, 1)
    exact = engine("scipy").simulate(scene, 1 / 16, 16).positions[-1]
    found = engine("mujoco-rk4").simulate(scene, 1 / 1024, 1024).positions[-1]
    assert found == pytest.approx(exact, abs=1e-6)


def test_mujoco_gets_every_digit_of_a_scene():
    from council.solvers.engines.mujoco import _model

    scene = busy_scene(["springs", "tethers"])
    model = _model(scene, 1e-5 / 3, "RK4", "elliptic")
    assert model.opt.timestep == 1e-5 / 3
    assert np.array_equal(model.body_mass[1:], scene.mass)
    assert np.array_equal(model.jnt_stiffness[::3], scene.tethers.stiffness)
    assert np.array_equal(model.dof_damping[::3], scene.tethers.damping)
    assert np.array_equal(model.tendon_stiffness, scene.springs.stiffness)
    assert np.array_equal(model.tendon_damping, scene.springs.damping)
    assert np.array_equal(model.tendon_lengthspring.T, [scene.springs.rest_length] * 2)


def test_the_comparisons_config_lists_every_engine():
    config = yaml.safe_load((Path(__file__).parents[2] / "config/engines.yaml").read_text())
    names = [*CLEAN, "pybullet", "mujoco-constrained", "pymunk-constrained", "tissue-32"]
    listed = {name: solver["bundled"] for name, solver in config["solvers"].items()}
    assert listed == {name: name for name in names}
