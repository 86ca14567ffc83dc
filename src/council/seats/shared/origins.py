"""The origin that a check shows for its limit."""

from __future__ import annotations

from council.contract.check import Check


def by_convention(check: Check) -> Check:
    """For a limit that is derived from the rounding bound, and then widened by a chosen factor.

    The check is made as `derived`, so that a tiny failure gets the advice to state a `tolerance`.
    """
    return check.model_copy(update={"limit_origin": "convention"})
