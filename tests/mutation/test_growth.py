"""The labeller's large and growing probes, and the code that is left unreached."""

import pytest

from council.mutation.labeller import label_items
from council.mutation.matrix import assemble
from council.mutation.records import Labels, Votes
from council.mutation.shards import SOURCE, shards
from council.mutation.sources import Sources
from council.mutation.summary import summarise
from council.mutation.unreached import with_lines
from council.report.trust import stretches

MOVE = "        x = x + dt * v\n"


def branch(condition):
    return f"        if {condition}:\n            v = v - 0\n{MOVE}"


def never_ran(card, *shards):
    labels = [each for each in shards if isinstance(each, Labels)]
    votes = [each for each in shards if isinstance(each, Votes)]
    files = summarise(assemble(labels, votes)).unreached
    return [stretches(each) for each in with_lines(files, Sources(card))]


@pytest.mark.parametrize("condition", ["len(x) > 100", "len(x) > 2000", "step > 5000"])
def test_scenes_grow_until_they_reach_the_code(project, cache, condition):
    card = project.edit(MOVE, branch(condition))
    labels = label_items(card, SOURCE, project.items(card, "v = -(v - 0)"), cache)
    assert labels.labels[0].truth == "faulty"
    assert never_ran(card, labels) == ["mine.py:20"]


def test_a_dense_solver_ends_the_growth_by_its_memory(project, cache):
    dense = "        table = x[:, None] - x\n"
    card = project.edit(MOVE, dense + branch("len(x) > 5000"))
    labels = label_items(card, SOURCE, project.items(card, "v = -(v - 0)"), cache)
    assert labels.labels[0].truth == "unreached"
    assert never_ran(card, labels) == ["mine.py:15, 21"]


def test_code_is_named_only_if_neither_a_probe_nor_a_seat_ran_it(project, cache):
    (project.folder / "spare.py").write_text("def half(a):\n    b = a / 2\n    return b + 0\n")
    on_text = "    import spare\n    a = b = 'x'\n    a = a + b\n"
    card = project.edit("    step = 0\n", f"    step = 0\n{on_text}")
    labels = label_items(card, SOURCE, [], cache)
    assert never_ran(card, labels) == ["all of spare.py", "mine.py:21"]
    left = [id for id in labels.unreached if id.startswith("spare.py")][:1]
    votes = Votes(seat="s", shard="source", checks=["c"], parent="P", rows={}, unreached=left)
    assert never_ran(card, labels, votes) == ["spare.py:2"]


def test_a_second_shard_does_not_grow_again_what_the_first_has_reached(project, cache, monkeypatch):
    monkeypatch.setattr("council.mutation.growth.MOST_PLAIN_LOOPS", 1)
    (project.folder / "late.py").write_text("SPARE = None\n")
    fields = {"features": ["tethers", "contact"], "feature_files": {"contact": ["late.py"]}}
    card = project.edit(MOVE, branch("step > 5000"), **fields)
    first, second = (label_items(card, shard, [], cache) for shard in shards(card)[:2])
    assert never_ran(card, second) == ["mine.py:14, 20"]
    assert never_ran(card, first, second) == ["mine.py:20"]
