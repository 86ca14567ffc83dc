"""Simulated panels and vote matrices whose truth is known."""

import numpy as np

from council.mutation.records import Column, Item, Matrix, Row


def correlated(random, items, members, phi, rate=0.25):
    """Each member copies a common error with probability √φ, which gives every pair exactly φ."""
    copies = random.random((items, members)) < np.sqrt(phi)
    return np.where(copies, random.random((items, 1)), random.random((items, members))) < rate


def row(number, votes, *, truth="faulty", family="drag", site=None, error=0.01, kind="boundary"):
    item = Item(id=str(number), kind=kind, family=family, site=str(site or number), text="")
    return Row(item=item, truth=truth, error=error, votes=votes)


def vote_matrix(rows, parents=None):
    parents = parents or {seat: "P" * len(votes) for seat, votes in rows[0].votes.items()}
    columns = [
        Column(seat=seat, checks=[f"check-{i}" for i in range(len(parent))], parent=parent)
        for seat, parent in parents.items()
    ]
    return Matrix(columns=columns, rows=rows, population=len(rows))


def council_matrix():
    """`a` and `b` are clones, `c` is independent of them, and nobody sees a clamp."""
    random = np.random.default_rng(0)
    rows = []
    for number, (first, second) in enumerate(random.random((200, 2)) < 0.6):
        ab, c = "PF"[int(first)] + "P", "IF"[int(second)]
        rows.append(row(number, {"a": ab, "b": ab, "c": c}, error=10.0 ** -(number % 8)))
    passed = {"a": "PP", "b": "PP", "c": "P"}
    rows += [row(200 + n, passed, family="clamp", site="clamp") for n in range(3)]
    rows += [row(300 + n, passed, truth="correct", kind="twin", family="mirror") for n in range(40)]
    rows += [
        row(400, passed, kind="decoy"),
        row(401, passed, truth="grey"),
        row(402, {}, truth="crashed"),
    ]
    return vote_matrix(rows)
