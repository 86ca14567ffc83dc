"""Experiments for tests: the bundled ones, and synthetic ones whose true model is known."""

from pathlib import Path

import numpy as np
import pytest
import yaml

from council.contract.particles.card import ParticleCard
from council.domains.particles.solver import ParticleSolver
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
    return validate(experiments, use or IntendedUse(), solver.card, solver.solve, verified)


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


EXACT = ParticleSolver(
    Oscillator, ParticleCard(python="exact.py", order=8, features=("tethers", "force"))
)


def weighed(table, rows, **changes):
    """A spring calibrated under one load and validated under another; `rows` go to `table`."""
    table.write_text(
        "case,frequency,decay,sag\n" + "".join(f"{','.join(map(str, row))}\n" for row in rows)
    )
    declared = {
        "table": str(table),
        "scene": {
            "duration": 1,
            "nodes": [
                {
                    "mass": "own + load",
                    "force": ["g * load", 0, 0],
                    "tether": {"stiffness": "k", "damping": "c"},
                }
            ],
        },
        "inputs": {"g": 9.8, "light": 0.1, "heavy": 0.2},
        "parameters": {"own": {"guess": 0.06}, "k": {"guess": 35}, "c": {"guess": 0.3}},
        "measurands": {
            "frequency": {"kind": "frequency", "unit": "Hz", "uncertainty": 0.005},
            "decay": {"kind": "decay-rate", "unit": "1/s", "uncertainty": 0.01},
            "sag": {"kind": "deflection", "unit": "mm", "uncertainty": 0.1},
        },
        "cases": {
            "light": {"role": "calibration", "set": {"load": "light"}},
            "heavy": {"role": "validation", "set": {"load": "heavy"}},
        },
        "requirement": {"relative": 0.1},
        "draws": 32,
    }
    return Experiment.model_validate(declared | changes)


def truth(load, own=0.05, k=40, c=0.4, g=9.8):
    """That spring's frequency, decay rate and sag."""
    decay = c / (2 * (own + load))
    return np.array([np.sqrt(k / (own + load) - decay**2) / (2 * np.pi), decay, 1e3 * g * load / k])


TRUE_ROWS = [("light", *truth(0.1)), ("heavy", *truth(0.2))]


def documented(heading):
    """The YAML blocks under a heading of the manual's page."""
    page = (ROOT / "docs/experiments.md").read_text(encoding="utf-8")
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return [block.split("```")[0] for block in section.split("```yaml\n")[1:]]


def film(folder):
    """The manual's four noisy recordings, each still for a while before the release."""
    rng, t = np.random.default_rng(0), np.arange(0, 4, 0.01)
    for name, load in (("light", 0.05), ("heavy", 0.1)):
        frequency, decay, sag = truth(load, own=0.015, k=25, c=0.15, g=9.81)
        for repeat in (1, 2):
            since = np.maximum(t - 0.4 * repeat, 0)
            phase = 2 * np.pi * frequency * since
            ring = np.cos(phase) + decay / (2 * np.pi * frequency) * np.sin(phase)
            drop = 70 + sag * (1 - np.exp(-decay * since) * ring) + rng.normal(0, 0.05, len(t))
            np.savetxt(
                folder / f"{name}-{repeat}.csv",
                np.c_[t, drop],
                "%.4f",
                ",",
                header="t,drop",
                comments="",
            )


def relaxing(t, ramp, peak, E0=20e3, E1=30e3, tau=2.0):
    """The strain, and the exact stress in Pa, of a standard linear solid in a ramp and hold."""
    loaded = np.minimum(t, ramp)
    strain = peak * loaded / ramp
    viscous = E1 * peak * tau / ramp * (1 - np.exp(-loaded / tau)) * np.exp((loaded - t) / tau)
    return strain, E0 * strain + viscous


def record_relaxation(folder, **fast):
    """The manual's two recordings. `fast` changes the material of the second."""
    rng = np.random.default_rng(0)
    for name, ramp, peak, end, material in (("slow", 4, 0.1, 16, {}), ("fast", 1, 0.15, 10, fast)):
        t = np.arange(0, end, 0.05)
        strain, stress = relaxing(t, ramp, peak, **material)
        u = 0.01 + 0.002 * stress / 1e3
        rows = np.c_[t + 100, 100 * strain, rng.normal(stress / 1e3, u), u]
        header = "t (s),strain (%),stress (kPa),u"
        np.savetxt(folder / f"{name}.csv", rows, "%.5f", ",", header=header, comments="")
