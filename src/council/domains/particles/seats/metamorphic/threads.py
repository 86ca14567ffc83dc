"""The answer must not depend on how many threads compute it."""

from __future__ import annotations

from dataclasses import replace

from council.contract.seat import Run, Trial
from council.domains.particles.seats.metamorphic.compare import Relation
from council.seats.shared.bodies import describe
from council.seats.shared.scales import SceneScales

CAUSE = "a race between threads, or work that is shared out wrongly among them"


def on_one_thread(scales: SceneScales, base: Run) -> Trial:
    """Held to rounding and not to the bit, since threads may sum in another order."""
    how = f"On one thread in place of {scales.card.threads}"
    relation = Relation("threads", how, base, replace(base, one_thread=True))
    return replace(relation.trial(scales.card, describe(base.scene), CAUSE), id="repeat")
