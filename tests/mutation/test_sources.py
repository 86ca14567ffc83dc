from collections import Counter

import pytest
import zoo

from council.domains.particles.boundary import faults
from council.mutation.matrix import assemble
from council.mutation.records import Label, Labels, Votes
from council.mutation.roster import mutants, roster
from council.mutation.shards import SOURCE, shards
from council.mutation.sources import Sources, located
from council.mutation.summary import summarise
from council.transports.load import bundled_card


def diffs(card):
    found = [(mutant.id, mutant.diff) for mutant in mutants(Sources(card))]
    assert len(dict(found)) == len(found)
    return dict(found)


def test_every_operator_is_generated_with_a_one_line_diff():
    every = list(mutants(Sources(bundled_card("dead-zone"))))
    assert {mutant.family for mutant in every} == {
        *("operator", "comparison", "constant", "index", "sign"),
        *("deleted", "emptied", "rounding", "width", "scale"),
    }
    for mutant in every:
        before, after = mutant.diff.split(" → ")
        assert before != after and "\n" not in mutant.diff
    assert "x += v → x += scaled(v, 1.001)" in {mutant.diff for mutant in every}


def test_ids_outlive_comments_and_edits_elsewhere(project):
    before = diffs(project.write())
    after = diffs(
        project.edit("    step = 0\n", "    # A note.\n    spare = dt + 1\n    step = 0\n")
    )
    assert before.items() < after.items()
    assert all("spare" in after[id] for id in after.keys() - before.keys())


def test_a_survivor_is_shown_on_its_present_line(project):
    card = project.write()
    (item,) = project.items(card, "x = x - dt * v")
    labels = Labels(shard="source", labels=[Label(item=item, truth="faulty", error=1)])
    votes = Votes(seat="s", shard="source", checks=["c"], parent="P", rows={item.id: "P"})
    power = summarise(assemble([labels], [votes]))
    assert [(s.file, s.line) for s in located(power.survivors, card)] == [("mine.py", 13)]
    project.edit("import numpy", "# Two\n# lines.\nimport numpy")
    assert located(power.survivors, card)[0].line == 15


def test_all_of_a_solvers_own_files_are_mutated_and_no_others(project):
    (project.folder / "laws").mkdir()
    for name, text in {
        "laws/__init__.py": "",
        "laws/hooke.py": "from . import units\ndef pull(k, e):\n    return k * e * units.SI\n",
        "laws/units.py": "SI = 1.0\n",
        "unused.py": "A = 1 + 2\n",
    }.items():
        (project.folder / name).write_text(text)
    card = project.edit("    step = 0\n", "    from laws.hooke import pull\n    step = 0\n")
    files = {id.partition(":")[0] for id in diffs(card)}
    assert files == {"mine.py", "laws/hooke.py", "laws/units.py"}


def test_a_scripts_main_block_is_left_alone(project):
    plain = diffs(project.write())
    main = "import numpy as np\nif __name__ == '__main__':\n    print(1 + 2)\n"
    assert diffs(project.edit("import numpy as np\n", main)) == plain


def test_tissue_gets_a_large_roster_with_a_share_held_out():
    items = roster(bundled_card("tissue")).items
    kinds = Counter(item.kind for item in items)
    assert len({item.id for item in items}) == len(items)
    assert kinds["source"] + kinds["boundary"] >= 3000 and kinds["twin"] >= 200
    assert kinds["decoy"] == 4
    assert 0.1 < sum(item.held_out for item in items) / len(items) < 0.3


@pytest.mark.parametrize("steps", [None, 1_000_000])
def test_a_slow_solver_gets_a_seeded_sample_of_every_kind(project, steps):
    card = project.write(zoo.source(4), order=4, features=["springs", "tethers", "force"])
    drawn = roster(card, steps)
    assert drawn == roster(card, steps)
    source = [item for item in drawn.items if item.kind == "source"]
    assert 30 <= len(source) <= 120 and drawn.population > 4 * len(source)
    assert {"operator", "sign", "scale", "deleted"} <= {item.family for item in source}
    ladders = Counter(item.site for item in drawn.items if item.kind == "boundary")
    assert len({site.partition("/")[0] for site in ladders}) == len(card.FAMILIES)
    whole = {f"{fault.family}/{fault.name}": len(fault.sizes) for fault in faults(card)}
    assert ladders.items() <= whole.items()


def test_the_smooth_shard_does_not_depend_on_the_contact_file(project):
    law = project.folder / "touch.py"
    fields = {"features": ["tethers", "contact"], "feature_files": {"contact": ["touch.py"]}}
    card = project.edit("import numpy as np", "import numpy as np\nimport touch", **fields)
    smooth, rest = (shard for shard in shards(card) if shard.source)
    rosters = []
    for text in ("def push(a):\n    return a * 2\n", "def push(a, b):\n    return a * b - a / 3\n"):
        law.write_text(text)
        rosters.append((roster(card, 10**6, smooth), roster(card, 10**6, rest)))
    assert rosters[0][0] == rosters[1][0] and rosters[0][1] != rosters[1][1]
    assert rosters[1][1] == roster(card, 10**6, SOURCE)
