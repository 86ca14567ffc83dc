"""Join the shards' labels and votes into one matrix, in which only a true catch reads as one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from council.mutation.records import (
    BROKE,
    FAILED,
    Column,
    Item,
    Labels,
    Matrix,
    Row,
    Votes,
    merged,
    worst_letter,
)


def assemble(labels: Sequence[Labels], votes: Sequence[Votes]) -> Matrix:
    labels = sorted(labels, key=lambda part: part.shard)
    seats = {vote.seat: [own for own in votes if own.seat == vote.seat] for vote in votes}
    columns = [_column(seat, parts) for seat, parts in seats.items()]
    notes = list(dict.fromkeys(note for part in labels for note in part.notes))
    sound = not any(letter in FAILED for column in columns for letter in column.parent)
    if not sound:
        notes.append("The solver fails some checks, so its wrappers are not used as twins.")
    rows = [
        Row(
            **dict(label),
            votes={c.seat: _votes(label.item, c, seats[c.seat]) for c in columns if label.voted},
        )
        for label in merged(labels)
        if sound or not label.item.wraps_parent
    ]
    controls = [part.switched_off for part in labels if part.switched_off is not None]
    return Matrix(
        columns=columns,
        rows=sorted(rows, key=lambda row: row.item.id),
        population=sum(part.population for part in labels),
        switched_off=all(controls) if controls else None,
        notes=notes,
    )


def _column(seat: str, parts: Sequence[Votes]) -> Column:
    checks = parts[0].checks
    lent = next((part.stand_in for part in parts if part.stand_in), "N" * len(checks))
    parent = _worst(part.parent for part in parts).replace(BROKE, "F")
    borrowed = [id for id, a, b in zip(checks, parent, lent, strict=True) if (a, b) == ("F", "P")]
    return Column(seat=seat, checks=checks, parent=parent, borrowed=borrowed)


def _votes(item: Item, column: Column, parts: Sequence[Votes]) -> str:
    own = _worst(part.rows[item.id] for part in parts if item.id in part.rows)
    if item.kind == "twin":
        return own.replace(BROKE, "F")
    lent = next((p.stand_in_rows[item.id] for p in parts if item.id in p.stand_in_rows), "")

    def letter(n: int) -> str:
        if lent and column.checks[n] in column.borrowed:
            return lent[n]
        return "-" if own[n] in FAILED and column.parent[n] != "P" else own[n]

    return "".join(map(letter, range(len(column.checks))))


def _worst(rows: Iterable[str]) -> str:
    return "".join(map(worst_letter, zip(*rows, strict=True)))
