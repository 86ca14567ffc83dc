"""The faults, twins and probes for point masses."""

from collections.abc import Iterator
from pathlib import Path

from council.contract.controls import Controls
from council.contract.particles.card import ParticleCard
from council.contract.seat import Run
from council.domains.particles import (
    boundary,
    coarseness,
    large_probes,
    probes,
    promises,
    twins,
    varied_probes,
)


def _warm_up(card: ParticleCard) -> Iterator[tuple[Run, ...]]:
    yield from probes.warm_up(card)
    yield from large_probes.warm_up(card)


CONTROLS = Controls(
    faults=boundary.faults,
    decoys=boundary.decoys,
    wrapped_twins=twins.wrapped_twins,
    textbook_twins=twins.textbook_twins,
    stand_in=twins.stand_in,
    stranger=twins.stranger,
    probes=probes.probes,
    promises=promises.promises,
    warm_up=_warm_up,
    item_steps=20_000,
    kernels=(Path(__file__).resolve().with_name("textbook.py"),),
    resolves=coarseness.smallest_claim,
    costly_probes=large_probes.costly_probes,
    further_probes=varied_probes.after_a_crash,
    growing_probes=large_probes.growing_probes,
)
