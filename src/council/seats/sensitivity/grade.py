"""The seat's own test: plant a fault in one term, and see whether the fit names it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from council.contract.arrays import Array
from council.seats.runner import Runner
from council.seats.sensitivity.locate import Locator
from council.seats.sensitivity.result import Locating, Planted
from council.seats.sensitivity.terms import scaled

SIZES = (1e-1, -1e-3, 1e-5, -1e-7)
MARGIN = 10  # convention: a fault counts if it is this many rounding bounds at the operating step


def locating_power(
    locator: Locator, runner: Runner, errors: Array, sizes: Sequence[float] = SIZES
) -> Locating:
    """`errors` are the solver's own. Where they outlast the step, faults are measured from them."""
    own = locator.limit(errors)
    if math.isinf(own.uncertainty):
        return Locating(message="No fault was planted, since the solver's own error has no limit.")
    outlasts_the_step = np.abs(own.value).max() > own.uncertainty
    baseline = own.value if outlasts_the_step else 0.0
    smallest = MARGIN * locator.operating_bound
    faults = []
    for term, shape in locator.sensitivities.items():
        if not scaled(locator.scene, term, 1).features <= set(runner.card.features):
            continue
        for size in sizes:
            above = bool(abs(size) * np.abs(shape).max() > smallest)
            named = None
            if above:
                planted = locator.errors(runner, partial(scaled, term=term, excess=size))
                named, _ = locator.fit(locator.limit(planted - baseline))
            faults.append(Planted(term=term, size=size, above_floor=above, named=named))
    counted = [fault for fault in faults if fault.above_floor]
    located = sum(fault.named == fault.term for fault in counted)
    wrong = sum(fault.named not in (None, fault.term) for fault in counted)
    message = (
        f"Of {len(counted)} single-term faults planted above the rounding floor, the fit named the "
        f"right term for {located} and a wrong one for {wrong}; {len(faults) - len(counted)} more "
        "lay below that floor."
    )
    return Locating(message=message, located=located, above_floor=len(counted), faults=faults)
