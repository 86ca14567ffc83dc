"""What a seat's pass says, how far it reaches, and what it rests on."""

from __future__ import annotations

from council.audit.grade import Grade
from council.audit.referee.battery import Battery, digest
from council.audit.referee.records import Claim, Provenance, Scope
from council.mutation.records import LARGE, floor


def claims(b: Battery, grade: Grade) -> list[Claim]:
    """One for each family. Its rivals are the top rungs of the family's ladders."""
    letters = set(b.column.parent) - {"N"}
    holds = False if "F" in letters else (letters == {"P"} or None)
    weighed = []
    for family in b.lesions:
        large = sorted(b.large(family), key=lambda row: row.item.size or 0)
        rivals = {row.item.site: row for row in large}.values()
        rejected = len(b.fired(rivals))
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


def scope(b: Battery) -> Scope:
    floors = {family: floor(rows, b.seat.name) for family, rows in b.lesions.items()}
    features = tuple(feature for feature in b.card.features if feature in b.hearing.features)
    misses = [row.item.text for row in b.large() if not row.fired(b.seat.name)]
    faults = [b.letters(row) for row in b.matrix.rows if row.truth == "faulty"]
    idle = [
        id
        for place, (id, letter) in enumerate(zip(b.column.checks, b.column.parent, strict=True))
        if letter == "P" and not any(letters[place : place + 1] == "F" for letters in faults)
    ]
    ruled_out = ", ".join(f"{family} from {size:g}" for family, size in floors.items() if size)
    return Scope(
        sentence=(
            f"A pass rules out planted faults of {ruled_out}, {b.card.scope(features)}, "
            "and no more, whatever its question says. "
            f"It caught {len(b.large()) - len(misses)} of {len(b.large())} claimed faults of size "
            f"{LARGE:g} or more."
            if ruled_out
            else "A pass rules out no family of planted faults."
        ),
        floors=floors,
        features=features,
        envelope=b.card.envelope_limits(),
        misses=misses,
        idle=idle,
    )


def provenance(b: Battery) -> Provenance:
    limits = [(c.id, c.limit, c.unit, c.limit_origin) for c in b.hearing.target.checks]
    placeless = {"python", "library", "command", "build", "sources", "limits"}
    return Provenance(
        code=b.code.digest,
        limits=digest(limits),
        card=digest(b.card.model_dump_json(exclude=placeless)),
        roster=digest(sorted((row.item.id, row.item.text) for row in b.matrix.rows)),
        seed=b.seed,
        author=b.seat.channels.author,
        tuning=b.seat.channels.tuning,
    )
