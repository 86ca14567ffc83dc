"""The faults, twins and probes for PDE codes."""

from council.contract.controls import Controls
from council.domains.pde import boundary, probes, twins

CONTROLS = Controls(
    faults=boundary.faults,
    decoys=boundary.decoys,
    wrapped_twins=twins.wrapped_twins,
    textbook_twins=twins.textbook_twins,
    stand_in=twins.stand_in,
    stranger=twins.stranger,
    probes=probes.probes,
    promises=lambda card: (),
    warm_up=lambda card: [probe.runs[:1] for probe in probes.probes(card)],
    item_steps=12_000,
)
