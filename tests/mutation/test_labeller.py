import subprocess
import sys

import pytest

from council.mutation.labeller import label_items
from council.mutation.roster import mutants, source_item
from council.mutation.shards import SOURCE
from council.mutation.sources import Sources
from council.transports.load import bundled_card


def truths(card, items, cache):
    return [label.truth for label in label_items(card, SOURCE, items, cache).labels]


def test_each_kind_of_mutant_gets_its_label(project, cache):
    card = project.write()
    expected = {
        "x = x + scaled(dt * v, 1.001)": "faulty",
        "x = x + scaled(dt * v, 1.00000001)": "faulty",
        "dt = dt + 2": "unreached",
        "if steps <= 0": "identical",
        "xs.append(x) → pass": "crashed",
        "step += -1": "crashed",
    }
    labels = label_items(card, SOURCE, project.items(card, *expected), cache)
    assert [label.truth for label in labels.labels] == list(expected.values())
    assert labels.switched_off
    assert labels.labels[0].error == pytest.approx(1e5 * labels.labels[1].error, rel=0.05)


def test_a_difference_that_the_format_explains_is_grey(project, cache):
    card = project.write(numbers="float32")
    items = project.items(card, "x = narrowed(x + dt * v)", "x = x + scaled(dt * v, 1.1)")
    assert truths(card, items, cache) == ["grey", "faulty"]


def test_a_small_difference_that_breaks_a_promise_is_a_fault(project, cache):
    card = bundled_card("dead-zone")
    floored = project.items(card, "x = round(floor(scene.position[node, axis] / UNIT))")
    numbers = card.numbers.model_copy(update={"rounding": "floor"})
    modest = card.model_copy(update={"exact": (), "numbers": numbers})
    assert truths(card, floored, cache) + truths(modest, floored, cache) == ["faulty", "grey"]


def test_a_solver_that_answers_nothing_is_labelled_without_an_error(project, cache):
    card = project.edit("np.array(xs)", "np.array(xs) * np.nan", exact=())
    assert truths(card, project.items(card, "x = x - dt * v"), cache) == ["unreached"]


def test_no_mutant_reaches_another_path(project, cache):
    keep = project.folder / "data" / "keep.txt"
    keep.parent.mkdir()
    keep.touch()
    tidy = (
        "import numpy as np\nimport pathlib, shutil\nroot, name = pathlib.Path('data'), '/tmp'\n"
        "shutil.rmtree(root / 'scratch', True)\nshutil.rmtree(str(root) + name, True)\n"
    )
    card = project.edit("import numpy as np\n", tidy)
    items = [source_item(m) for m in mutants(Sources(card)) if "rmtree" in m.diff and not m.size]
    items = [item for item in items if not item.text.endswith("pass")]
    assert set(truths(card, items, cache)) == {"unreached"} and keep.exists()


def test_the_labeller_and_the_roster_know_no_seat():
    code = "import sys, council.mutation.labeller; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "council.mutation.roster" in loaded and "council.seats" not in loaded
