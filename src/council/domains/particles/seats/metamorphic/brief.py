"""Two long steps of a wide motion, where rounding explains least.

A fine grid's quanta do not grow with the motion, and their bound grows with every step. So only a
brief, wide run shows a small term that has passed through a single. It also ends before a gross
fault can make the solver refuse the scene.
"""

from __future__ import annotations

from collections.abc import Iterator, Set
from dataclasses import replace

import numpy as np

from council.contract.particles.card import Feature
from council.contract.particles.scales import widest_swing
from council.contract.seat import Run, Trial
from council.contract.transforms import rescaled
from council.domains.particles.seats.metamorphic.symmetries import rescale, rotate, trial_of
from council.seats.shared.bodies import lively
from council.seats.shared.scales import SMOOTH, SceneScales, power_of_two

SINGLE = 2.0**-24  # of a swing: a coarser grid hides a single's rounding in any run
# Every number below is a convention.
STEPS, PHASE_A_STEP = 2, 0.16
TINY = 2.0**-11  # a length in other units
HARDER = 8  # times the usual cubic term
# The terms, the radians over which the inputs change, and the share of the usual damping.
KINDS: tuple[tuple[Set[Feature], float, float], ...] = (
    (SMOOTH, 2.0, 1.0),
    (SMOOTH, 32.0, 0.125),
    ({"contact"}, 2.0, 1.0),
)


def brief_runs(scales: SceneScales) -> Iterator[Trial]:
    card, dt = scales.card, scales.step_for(PHASE_A_STEP)
    is_fine = card.grid is not None and card.grid.position < SINGLE * scales.swing
    if card.drag or not (is_fine and scales.allows(dt) and scales.allows(0.7 * dt)):
        return
    for terms, phase, share in KINDS:
        if "contact" in terms and "contact" not in scales.features:
            continue
        body = lively(scales, 44, 6, terms, phase / scales.frequency)
        springs, tethers = body.springs, body.tethers
        body = replace(
            body,
            springs=replace(springs, damping=share * springs.damping, cubic=HARDER * springs.cubic),
            tethers=replace(tethers, damping=share * tethers.damping),
        )
        wide = rescaled(body, length=power_of_two(widest_swing(card) / scales.swing))
        base = Run(wide, dt, STEPS)
        relations = (
            rescale(base, length=0.6, mass=0.9, time=0.7),
            rescale(base, length=TINY),
            rotate(base, scales.rotation(np.random.default_rng(44))),
        )
        for relation in relations:
            yield trial_of(scales, replace(relation, dispensable=True))
