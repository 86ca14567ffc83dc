"""Join the shards' labels and votes into one matrix, in which only a true catch reads as one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from council.mutation.records import (
    BROKE,
    FAIL,
    FAILED,
    NO_CATCH,
    NOT_APPLICABLE,
    PASS,
    Column,
    Item,
    Label,
    Labels,
    Matrix,
    Row,
    Votes,
    merged,
    worst_letter,
)


def assemble(labels: Sequence[Labels], votes: Sequence[Votes]) -> Matrix:
    labels = sorted(labels, key=lambda shard: shard.shard)
    by_seat: dict[str, list[Votes]] = {}
    for each in votes:
        by_seat.setdefault(each.seat, []).append(each)
    columns = [_column(seat, shards) for seat, shards in by_seat.items()]

    notes = []
    for shard in labels:
        notes += shard.notes
    notes = list(dict.fromkeys(notes))

    kept = merged(labels)
    parent_letters = "".join(column.parent for column in columns)
    if FAIL in parent_letters:
        notes.append("The solver fails some checks, so its wrappers are not used as twins.")
        kept = [label for label in kept if not label.item.wraps_parent]
    rows = [_row(label, columns, by_seat) for label in kept]

    switched_off = [shard.switched_off for shard in labels if shard.switched_off is not None]
    return Matrix(
        columns=columns,
        rows=sorted(rows, key=lambda row: row.item.id),
        population=sum(shard.population for shard in labels),
        switched_off=all(switched_off) if switched_off else None,
        notes=notes,
        unreached=_unreached(labels, votes),
    )


def _unreached(labels: Sequence[Labels], votes: Sequence[Votes]) -> list[str]:
    shards: list[Labels | Votes] = [*labels, *votes]
    known = [set(shard.unreached) for shard in shards if shard.unreached is not None]
    if not known:
        return []
    grown = [shard.reached_by_growth for shard in labels]
    return sorted(set.intersection(*known).difference(*grown))


def _column(seat: str, shards: Sequence[Votes]) -> Column:
    checks = shards[0].checks
    parent = _worst(shard.parent for shard in shards).replace(BROKE, FAIL)
    stand_ins = [shard.stand_in for shard in shards if shard.stand_in]
    stand_in = stand_ins[0] if stand_ins else NOT_APPLICABLE * len(checks)
    borrowed = []
    for check, on_parent, on_stand_in in zip(checks, parent, stand_in, strict=True):
        if on_parent == FAIL and on_stand_in == PASS:
            borrowed.append(check)
    return Column(seat=seat, checks=checks, parent=parent, borrowed=borrowed)


def _row(label: Label, columns: Sequence[Column], by_seat: dict[str, list[Votes]]) -> Row:
    votes = {}
    if label.voted:
        for column in columns:
            votes[column.seat] = _votes(label.item, column, by_seat[column.seat])
    return Row(**dict(label), votes=votes)


def _votes(item: Item, column: Column, shards: Sequence[Votes]) -> str:
    """One seat's letters for one item, over all the shards."""
    own = _worst(shard.rows[item.id] for shard in shards if item.id in shard.rows)
    if item.kind == "twin":
        return own.replace(BROKE, FAIL)
    in_stand_in = _in_stand_in(item, shards)
    letters = ""
    for position, check in enumerate(column.checks):
        if in_stand_in and check in column.borrowed:
            letters += in_stand_in[position]
        elif own[position] in FAILED and column.parent[position] != PASS:
            letters += NO_CATCH
        else:
            letters += own[position]
    return letters


def _in_stand_in(item: Item, shards: Sequence[Votes]) -> str:
    """The item's letters where it was planted in the stand-in. Empty if it was not."""
    for shard in shards:
        if item.id in shard.stand_in_rows:
            return shard.stand_in_rows[item.id]
    return ""


def _worst(rows: Iterable[str]) -> str:
    """For each check, the worst letter that any of the rows gives it."""
    by_check = zip(*rows, strict=True)
    return "".join(worst_letter(letters) for letters in by_check)
