"""How far the runs that were judged went. A report claims nothing beyond this."""

from __future__ import annotations

from collections.abc import Iterable

from council.contract.run import Span

Reach = dict[str, Span]  # by the names that the domain's runs give, and "threads"


def farthest(parts: Iterable[Reach]) -> Reach:
    """All of them together. It is empty where nothing was judged."""
    whole: Reach = {}
    for part in parts:
        for name, (low, high) in part.items():
            least, most = whole.get(name, (low, high))
            whole[name] = float(min(least, low)), float(max(most, high))
    return whole
