"""The faults, twins and probes for integrators."""

from council.contract.controls import Controls
from council.domains.ode import boundary, probes, twins

CONTROLS = Controls(
    faults=boundary.faults,
    decoys=boundary.decoys,
    wrapped_twins=twins.wrapped_twins,
    textbook_twins=twins.textbook_twins,
    stand_in=twins.stand_in,
    stranger=twins.stranger,
    probes=probes.probes,
    promises=probes.promises,
    warm_up=lambda card: [probe.runs for probe in probes.probes(card)][:1],
    item_steps=12_000,
)
