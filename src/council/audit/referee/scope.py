"""What a seat's pass says, how far it reaches, and what it rests on."""

from __future__ import annotations

from council.audit.grade import Grade
from council.audit.referee.battery import Battery, digest
from council.audit.referee.records import Claim, Provenance, Scope
from council.mutation.records import LARGE, Row, floor


def claims(battery: Battery, grade: Grade) -> list[Claim]:
    """One for each family. Its rivals are the top rungs of the family's ladders."""
    holds = _passes_parent(battery)
    weighed = []
    for family in battery.lesions:
        large = sorted(battery.large(family), key=lambda row: row.item.size or 0)
        rivals = {row.item.site: row for row in large}.values()
        rejected = len(battery.fired(rivals))
        weighed.append(
            Claim.weighed(
                f"The solver shows no large {family} fault",
                holds if rivals else None,
                rejected < len(rivals),
                grade,
                f"The seat rejects {rejected} of {len(rivals)} rivals.",
            )
        )
    return weighed


def _passes_parent(battery: Battery) -> bool | None:
    """None where the seat neither passes nor fails it."""
    letters = set(battery.column.parent) - {"N"}
    if "F" in letters:
        return False
    if letters == {"P"}:
        return True
    return None


def scope(battery: Battery) -> Scope:
    seat, card = battery.seat, battery.card
    floors = _floors(battery)
    features = tuple(feature for feature in card.features if feature in battery.reruns.features)
    large, smallest = battery.large(), battery.claimed.smallest
    misses = [row.item.text for row in large if not row.fired(seat.name)]
    ruled_out = ", ".join(f"{family} from {size:g}" for family, size in floors.items() if size)
    if ruled_out:
        sentence = (
            f"A pass rules out planted faults of {ruled_out}, {card.scope(features)}, "
            "and no more, whatever its question says. "
            f"It caught {len(large) - len(misses)} of {len(large)} claimed faults "
            f"{battery.claimed.sizes}."
        )
    else:
        sentence = "A pass rules out no family of planted faults."
    return Scope(
        sentence=sentence,
        floors=floors,
        features=features,
        envelope=card.envelope_limits(),
        misses=misses,
        idle=_idle_checks(battery),
        coarsened=smallest if smallest > LARGE else None,
    )


def _floors(battery: Battery) -> dict[str, float | None]:
    """By family; or by quantity, where the seat claims another size in each."""
    name = battery.seat.name
    if battery.claimed.resolved is None:
        return {family: floor(rows, name) for family, rows in battery.lesions.items()}
    by_site: dict[str, list[Row]] = {}
    for row in battery.large():
        by_site.setdefault(row.item.site, []).append(row)
    return {site: floor(rows, name) for site, rows in by_site.items()}


def _idle_checks(battery: Battery) -> list[str]:
    """The checks that pass the parent, and that no planted fault made fail."""
    column = battery.column
    has_failed: set[str] = set()
    for row in battery.matrix.rows:
        if row.truth == "faulty":
            votes = zip(column.checks, battery.letters(row), strict=False)
            has_failed.update(id for id, letter in votes if letter == "F")
    on_parent = zip(column.checks, column.parent, strict=True)
    return [id for id, letter in on_parent if letter == "P" and id not in has_failed]


def provenance(battery: Battery) -> Provenance:
    checks = battery.reruns.parent.checks
    limits = [(check.id, check.limit, check.unit, check.limit_origin) for check in checks]
    # These fields say where and how the solver is started, which differs between machines.
    local_fields = {"python", "library", "command", "build", "sources", "limits"}
    return Provenance(
        code=battery.code.digest,
        limits=digest(limits),
        card=digest(battery.card.model_dump_json(exclude=local_fields)),
        roster=digest(sorted((row.item.id, row.item.text) for row in battery.matrix.rows)),
        seed=battery.seed,
        author=battery.seat.channels.author,
        tuning=battery.seat.channels.tuning,
    )
