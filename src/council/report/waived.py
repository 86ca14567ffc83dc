"""The scenes that the solver refused and its card waives. Nobody checked them."""

from __future__ import annotations

from collections.abc import Iterator

from council.report.verdict import Seats
from council.words import count, listed

_NAMED = 4  # beyond this many scenes for one reason, they are counted and their checks named


def waived(seats: Seats) -> Iterator[tuple[str, str]]:
    """A topic and a sentence for each reason that the solver gave."""
    by_reason: dict[str, list[tuple[str, str]]] = {}
    for name, seat in seats.voting().items():
        for check in seat.checks:
            for scene in (check, *check.others):
                if scene.reason == "waived":
                    place = f"{name}/{check.id}", scene.scene
                    by_reason.setdefault(scene.message.rstrip("."), []).append(place)
    for reason, places in by_reason.items():
        if len(places) > _NAMED:
            checks = list(dict.fromkeys(id for id, _ in places))
            scenes = f"{count(len(places), 'scene')} of {listed(checks)}"
        else:
            scenes = "; ".join(f"{scene} ({id})" for id, scene in places)
        yield "Waived scenes", f"{scenes}. {reason}."
