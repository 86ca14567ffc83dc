import pytest

from council.contract.particles.card import ParticleCard
from council.mutation.roster import mutants, source_item
from council.mutation.sources import Sources

TETHER = """\
import numpy as np


def simulate(scene, dt, steps):
    k, c = scene.tethers.stiffness[:, None], scene.tethers.damping[:, None]
    x, v = scene.position, scene.velocity
    xs, vs = [x], [v]
    step = 0
    while step < steps:
        t = step * dt
        pull = k * (scene.tethers.anchor(t) - x) + c * (scene.tethers.anchor.rate(t) - v)
        v = v + dt * pull / scene.mass[:, None]
        x = x + dt * v
        xs.append(x)
        vs.append(v)
        step += 1
    if steps < 0:
        dt = dt * 2
    return np.array(xs), np.array(vs)
"""


class Project:
    """A user's folder, as the working directory."""

    def __init__(self, folder):
        self.folder = folder

    def write(self, text=TETHER, **fields):
        (self.folder / "mine.py").write_text(text)
        self.card = ParticleCard(
            **{"python": "mine.py", "order": 1, "features": ["tethers"]} | fields
        )
        return self.card

    def edit(self, old, new, **fields):
        assert old in TETHER
        return self.write(TETHER.replace(old, new), **fields)

    @staticmethod
    def mutant(card, after):
        """The first mutant whose diff ends in that text."""
        return next(m for m in mutants(Sources(card)) if m.diff.endswith(after))

    def items(self, card, *afters):
        return [source_item(self.mutant(card, after)) for after in afters]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Project(tmp_path)


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("compiled")
