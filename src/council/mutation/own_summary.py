"""What the user's tests are worth, beside what the seats caught of the same faults."""

from __future__ import annotations

from collections import Counter

from council.mutation.own_records import OwnTest, OwnTests, TestVotes
from council.mutation.records import Matrix
from council.mutation.summary import survivors
from council.stats.dependence import MAX_MEMBERS, dependence


def summarise_tests(votes: TestVotes, matrix: Matrix) -> OwnTests:
    rows = [row for row in matrix.rows if row.item.id in votes.failed]
    catchers = {id: set(tests) for id, tests in votes.failed.items()}
    caught: Counter[str] = Counter()
    alone: Counter[str] = Counter()
    for tests in catchers.values():
        caught.update(tests)
        if len(tests) == 1:
            alone.update(tests)

    uncaught = [row for row in rows if not catchers[row.item.id]]
    missed = [row for row in uncaught if row.item.id not in votes.broke]
    only_tests = [row for row in rows if catchers[row.item.id] and not row.fired()]

    n_eff = None
    catching = [test for test in votes.tests if caught[test]]
    if len(catching) == 1:
        n_eff = 1.0
    elif 1 < len(catching) <= MAX_MEMBERS:
        misses = []
        for row in rows:
            misses.append([test not in catchers[row.item.id] for test in catching])
        panel = dependence(misses, [row.item.site for row in rows])
        # Kish's mean correlation lets tests of different code hide a pair of copies.
        if panel.n_eff and panel.participation:
            n_eff = min(panel.n_eff, panel.participation)
    return OwnTests(
        faulty=len(rows),
        caught=len(rows) - len(uncaught),
        raised=len(uncaught) - len(missed),
        tests=[OwnTest(id=test, caught=caught[test], alone=alone[test]) for test in votes.tests],
        left_out=votes.left_out,
        n_eff=n_eff,
        missed=survivors(missed),
        only_council=[row.item.id for row in missed if row.fired()],
        only_tests=[row.item.id for row in only_tests],
        notes=votes.notes,
    )
