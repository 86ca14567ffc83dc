from hypothesis import given, settings
from hypothesis import strategies as st

from council.mutation.matrix import assemble
from council.mutation.records import Item, Label, Labels, Votes
from council.mutation.summary import summarise


def power(rows, parents=("PP",), **more):
    """Each row is a label's truth, a size, and the letters of each seat."""
    labels = []
    for n, (truth, size, *_) in enumerate(rows):
        kind = "twin" if truth == "correct" else "boundary"
        item = Item(id=f"{n:03}", kind=kind, family="drag", site=str(n), text="", size=size)
        labels.append(Label(item=item, truth=truth, error=n))
    votes = [
        Votes(
            seat=f"seat{s}",
            shard="boundary",
            checks=["a", "b"],
            parent=parent,
            rows={f"{n:03}": row[2 + s] for n, row in enumerate(rows) if row[2:]},
            **more,
        )
        for s, parent in enumerate(parents)
    ]
    return summarise(assemble([Labels(shard="boundary", labels=labels)], votes))


TWIN = ("correct", None, "PP")


def test_the_headline_counts_large_faulty_mutants_and_names_the_rest():
    found = power(
        [
            ("faulty", None, "FP", "PP"),
            ("faulty", 1e-3, "FP", "PF"),
            ("faulty", 1e-2, "II", "PP"),
            ("faulty", 1e-4, "FF", "PP"),
            ("grey", None, "FF", "PP"),
            ("crashed", None),
        ],
        parents=("PP", "PP"),
    )
    assert found.faults.model_dump() == {"generated": 6, "faulty": 3, "caught": 2}
    assert found.excluded == {"crashed": 1, "grey": 1, "small": 1}
    assert [seat.alone for seat in found.seats] == [1, 0]
    assert [survivor.id for survivor in found.survivors] == ["002"]


def test_a_floor_ends_at_the_first_miss():
    sizes = {1e-1: "FP", 1e-2: "FP", 1e-3: "PP", 1e-4: "FP"}
    (family,) = power([("faulty", size, row) for size, row in sizes.items()]).seats[0].families
    assert family.floor == 1e-2 and family.rungs["0.0001"].count == 1


def test_a_check_is_admitted_by_its_own_catch_and_the_twins():
    def admitted(*rows):
        return [check.admitted for check in power(rows).seats[0].checks]

    assert admitted(("faulty", None, "FP"), TWIN) == [True, False]
    assert admitted(("faulty", None, "FB"), TWIN) == [True, False]
    assert admitted(("faulty", None, "FF"), ("correct", None, "PI")) == [True, False]
    assert admitted(("faulty", None, "FF"), ("correct", None, "PB"), *[TWIN] * 98) == [True, False]
    assert admitted(("faulty", None, "FF"), ("correct", None, "PF"), *[TWIN] * 99) == [True, True]
    assert power([("faulty", None, "PP"), TWIN]).outcome == "fail"


def test_a_failure_that_the_parent_shares_is_no_catch():
    assert power([("faulty", None, "FF")], parents=("FI",)).faults.caught == 0
    lent = {"stand_in": "PN", "stand_in_rows": {"000": "FN", "001": "PN"}}
    found = power([("faulty", None, "FP")] * 2, parents=("FP",), **lent)
    assert found.faults.caught == 1 and found.seats[0].checks[0].borrowed


_letters = st.text("PFBIN", min_size=2, max_size=2)
_truths = st.sampled_from(["faulty", "grey", "correct", "identical", "crashed"])


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.tuples(_truths, st.sampled_from([None, 0.1, 1e-5]), _letters, _letters)))
def test_every_fault_is_counted_once(rows):
    found = power(rows, parents=("PP", "PF"))
    faults = found.faults
    assert faults.generated == faults.faulty + sum(found.excluded.values())
    assert faults.faulty == faults.caught + len(found.survivors)
    assert sum(s.alone for s in found.seats) <= faults.caught
    assert max(s.caught.count for s in found.seats) <= faults.caught
    assert type(found).model_validate_json(found.model_dump_json()) == found
