"""Experiments for tests: the bundled ones, and synthetic ones whose true model is known."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from council.contract.card import Card
from council.contract.solver import Solver
from council.seats.validation.experiment import Experiment, IntendedUse
from council.seats.validation.validate import validate

ROOT = Path(__file__).parents[1]
BUNDLED = ROOT / "config/experiments"
DATA = ROOT.parent / "shared/data"
needs_data = pytest.mark.skipif(
    not DATA.is_dir(), reason="the outside data are not at ../shared/data"
)


def bundled(name, **changes):
    declared = yaml.safe_load((BUNDLED / f"{name}.yaml").read_text(encoding="utf-8"))
    return Experiment.model_validate(declared | changes).within(BUNDLED)


def run(solver, verified="pass", use=None, **experiments):
    return validate(experiments, use or IntendedUse(), solver.card, solver.simulate_batch, verified)


class Oscillator:
    """The exact motion of underdamped tethered masses under constant forces."""

    @staticmethod
    def simulate(scene, dt, steps):
        m, k, c = (a[:, None] for a in (scene.mass, scene.tethers.stiffness, scene.tethers.damping))
        level = scene.tethers.anchor(0) + scene.force(0) / k
        root = -c / (2 * m) + 1j * np.sqrt(k / m - (c / (2 * m)) ** 2)
        offset = scene.position - level
        amplitude = offset - 1j * (scene.velocity - root.real * offset) / root.imag
        wave = amplitude * np.exp(root * dt * np.arange(steps + 1)[:, None, None])
        return level + wave.real, (root * wave).real


EXACT = Solver(Oscillator, Card(python="exact.py", order=8, features=("tethers", "force")))
