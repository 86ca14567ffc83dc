"""Users' solvers for tests: files in the working directory, with their cards."""

import shutil
import sys
import textwrap
from contextlib import closing, contextmanager
from importlib import import_module, resources
from pathlib import Path

import numpy as np
import pytest
import yaml

from council import Trajectory
from council.contract.controls import solve_together
from council.contract.examine import examine
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Contact, Rings, Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.domains.particles.adapters import for_users
from council.transports.build import build
from council.transports.isolated import IsolatedSolver
from council.transports.load import reference

TEMPLATES = resources.files("council") / "domains/particles/templates"
FEATURES = ["springs", "cubic", "tethers", "force", "area", "contact"]
SEATS = ("manufactured", "metamorphic", "conservation", "differential")
NODE = Scene(1.0, [(1, 2, 3)], [(0.5, 0, 0)])

needs_cc = pytest.mark.skipif(not shutil.which("cc"), reason="no C compiler `cc` is installed")


@contextmanager
def isolated(card):
    """The solver in a process of its own, with the methods that users call."""
    with closing(IsolatedSolver(card)) as solver:
        yield for_users(solver)


def motions(batch, solver):
    """The solver's answers to one of the labeller's batches."""
    return Trajectory.stack(solve_together(solver, batch.runs))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(textwrap.dedent(text))


def card(**fields):
    return ParticleCard.model_validate({"order": 1, "features": FEATURES} | fields)


def python(body, head="", name="mine.py", **fields):
    """An adapter that runs `body` and then holds every node at `x`."""
    lines = textwrap.indent(textwrap.dedent(body), "    ")
    write(
        name,
        f"{textwrap.dedent(head)}\nimport numpy as np\n\n"
        f"def simulate(scene, dt, steps):\n    x = scene.position\n{lines}\n"
        "    return np.zeros((2, steps + 1, *scene.position.shape)) + x\n",
    )
    return card(python=name, **fields)


def command(body, **fields):
    """A program that runs `body` for each request and then prints `answer`."""
    lines = textwrap.indent(textwrap.dedent(body), "    ")
    write(
        "program.py",
        "import json, os, sys, time\nfor count, line in enumerate(sys.stdin):\n"
        "    request = json.loads(line)\n"
        "    rows = [request['scene']['position']] * (request['steps'] + 1)\n"
        "    answer = {'positions': rows, 'velocities': rows}\n"
        f"{lines}\n    print(json.dumps(answer), flush=True)\n",
    )
    return card(command=[sys.executable, "-S", "program.py"], **fields)


def library(source, flags="", **fields):
    shutil.copy(TEMPLATES / "c" / "council.h", ".")
    write("mine.c", source)
    line = f"cc -O2 -shared -fPIC {flags} -o mine.so mine.c -lm"
    built = card(library="mine.so", build=line, **fields)
    build(built)
    return built


def template(name):
    shutil.copytree(TEMPLATES / name, ".", dirs_exist_ok=True)
    config = yaml.safe_load(Path("config/config.yaml").read_text())
    mine = ParticleCard.model_validate(config["solvers"]["mine"])
    build(mine)
    return mine


def busy_scene(features=FEATURES, planar=False):
    """Five unlike nodes under the given features, with signals of several pieces."""
    rng = np.random.default_rng(0)
    x, v, a, b, c = rng.normal(size=(5, 5, 3)) * (1, 1, not planar)
    wave = Signal.fit(lambda t: a + b * np.sin(2 * t)[:, None, None], 1.0, 4)
    k, damping, rest, mass = rng.uniform(1, 2, (4, 5))
    pairs = [(i, (i + 1) % 5) for i in range(5)]
    parts = {
        "springs": Springs(pairs, 30 * k, damping, rest, 10 * ("cubic" in features)),
        "tethers": Tethers(20 * damping, k, wave + Signal.polynomial(x - a, c)),
        "force": wave.delayed(0.1),
    }
    parts = {name: part for name, part in parts.items() if name in features}
    if "area" in features:
        parts["rings"] = Rings([(0, 1, 2), (4, 3, 2, 1)], (3, 4), (0.5, 0.6))
    if "contact" in features:
        parts["contact"] = Contact(50, rest / 4, (0.3, 0.4), Signal.polynomial(a[:2], b[:2]))
    return Scene(mass, x, v, **parts)


def findings(solver, effort="short"):
    """The checks of the four voting seats that apply and do not pass, by "seat/check"."""
    plans = {
        s: import_module(f"council.domains.particles.seats.{s}").SEAT.plan(solver.card, effort)
        for s in SEATS
    }
    return {
        f"{seat}/{check.id}": check
        for seat, plan in plans.items()
        for check in examine(plan, solver, reference)
        if check.outcome in ("fail", "inconclusive")
    }
