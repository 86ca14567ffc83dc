"""The faults, twins and probes for point masses."""

from pathlib import Path

from council.contract.controls import Controls
from council.domains.particles import boundary, coarseness, probes, promises, twins

CONTROLS = Controls(
    faults=boundary.faults,
    decoys=boundary.decoys,
    wrapped_twins=twins.wrapped_twins,
    textbook_twins=twins.textbook_twins,
    stand_in=twins.stand_in,
    stranger=twins.stranger,
    probes=probes.probes,
    promises=promises.promises,
    warm_up=probes.warm_up,
    item_steps=20_000,
    kernels=(Path(__file__).resolve().with_name("textbook.py"),),
    resolves=coarseness.smallest_claim,
)
