"""Run again the one scene behind a finding, on the solver as it is now."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from rich.console import Console
from rich.table import Table

from council.contract.card import Card
from council.contract.wire import scene_from_json
from council.errors import InputError
from council.jobs.compiled import ensure_built
from council.report.verdict import Verdict
from council.solvers.isolated import isolated

ROWS = 9


def replay(card: Card, verdict: Verdict, finding: str, save: Path | None) -> None:
    checks = verdict.checks() | {f"self-test/{check.id}": check for check in verdict.probes}
    runs: dict[str, Any] = {id: check.replay for id, check in checks.items() if check.replay}
    if finding not in runs:
        choice = f"choose from {', '.join(runs)}" if runs else "it has none"
        raise InputError(f"the verdict has no finding {finding!r} with a scene; {choice}")
    run = runs[finding]
    scene, dt, steps = scene_from_json(run["scene"]), run["dt"], run["steps"]
    ensure_built(card)
    with isolated(card) as solver:
        x, v = solver.simulate(scene, dt, steps)
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(f"{finding}, in version {verdict.version}: {checks[finding].message}")
    console.print(f"Scene: {checks[finding].scene}; {steps:,} steps of {dt:.4g} s")
    node = int(np.ptp(np.nan_to_num(x), axis=0).max(axis=1).argmax())
    table = Table("t (s)", "x (m)", "y", "z", "vx (m/s)", "vy", "vz", box=None)
    for row in np.unique(np.linspace(0, steps, ROWS).astype(int)):
        table.add_row(*(f"{value:.4g}" for value in (row * dt, *x[row, node], *v[row, node])))
    console.print(f"Node {node} of {len(scene.mass)}, which moves the most:", table)
    if save:
        step, nodes = np.indices(x.shape[:2])
        rows = np.dstack([step * dt, nodes, x, v]).reshape(-1, 8)
        np.savetxt(save, rows, "%.17g", ",", header="t,node,x,y,z,vx,vy,vz", comments="")
        console.print(f"Trajectory: {save}", soft_wrap=True)
