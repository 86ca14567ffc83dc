"""What each transport adds to a solver that does no work, in processor time on the council's side
and the solver's together. Run: python scripts/benchmarks/transports.py
"""

import os
import shutil
import tempfile
from contextlib import chdir
from importlib import resources
from pathlib import Path

import numpy as np

from council import Run, Scene
from council.contract.particles.card import ParticleCard
from council.transports.build import build
from council.transports.isolated import isolated

PYTHON = """
import numpy as np
def simulate(scene, dt, steps):
    return np.broadcast_to(scene.position, (2, steps + 1, *scene.position.shape))
"""
LIBRARY = """
#include "council.h"
int council_simulate(const council_scene *s, double dt, int64_t steps, council_result *r) {
    for (int64_t i = 0; i < (steps + 1) * s->nodes * 3; i++)
        r->positions[i] = r->velocities[i] = s->position[i % (s->nodes * 3)];
    return COUNCIL_OK;
}
"""
COMMAND = """
import json, sys
for line in sys.stdin:
    request = json.loads(line)
    rows = ",".join([json.dumps(request["scene"]["position"])] * (request["steps"] + 1))
    print('{"positions": [%s], "velocities": [%s]}' % (rows, rows), flush=True)
"""
TRANSPORTS = {
    "python": {"python": "idle.py"},
    "library": {"library": "idle.so", "build": "cc -O2 -shared -fPIC -o idle.so idle.c"},
    "command": {"command": "python3 program.py"},
}


def cost(card: ParticleCard, calls: int, nodes: int, steps: int) -> float:
    """Processor seconds for a launch and its calls: the least of three."""
    scene = Scene(1, np.random.default_rng(0).normal(size=(nodes, 3)))
    times = []
    for _ in range(3):
        start = sum(os.times()[:4])
        with isolated(card) as solver:
            for _ in range(calls):
                solver.solve(Run(scene, 0.01, steps))
        times.append(sum(os.times()[:4]) - start)
    return min(times)


def main() -> None:
    shutil.copy(str(resources.files("council") / "domains/particles/templates/c/council.h"), ".")
    for name, text in {"idle.py": PYTHON, "idle.c": LIBRARY, "program.py": COMMAND}.items():
        Path(name).write_text(text)
    print("transport  launch (s)  a call (ms)  a million node-steps (s)")
    for name, fields in TRANSPORTS.items():
        card = ParticleCard.model_validate({"order": 1, "features": ["force"], **fields})
        build(card)
        launch = cost(card, 1, 1, 1)
        call = (cost(card, 2000, 4, 1) - launch) / 2
        bulk = (cost(card, 20, 10, 10_000) - launch) / 2
        print(f"{name:9}  {launch:10.2f}  {call:11.2f}  {bulk:24.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        main()
