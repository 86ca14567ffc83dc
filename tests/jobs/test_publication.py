"""Under results/ the council removes or replaces only what it wrote there, unchanged."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import CARD, SNAKEMAKE, edit, files_in, project, run, write

from council.errors import InputError
from council.jobs import publication
from council.jobs.files import HOME

THEIRS = {"results/index.html": "my page", "results/mine/summary.md": "my summary"}
MODULE = (HOME / "docs/ci.md").read_text("utf-8").split("```python\n")[1].split("```")[0]


def everything(folder):
    return files_in(Path(folder, "results"), but=())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("published") / "project", more=f"  other: {CARD}")
    assert run(folder, "check", "mine").returncode == 0
    return folder


@pytest.fixture
def checked(original, tmp_path):
    return shutil.copytree(original, tmp_path / "project")


@pytest.mark.parametrize(
    "words",
    [
        *("check mine", "check mien", "run", "run --forceall", "run --lint", "run --dag"),
        *("run --summary", "run --delete-all-output", "run --touch"),
    ],
)
def test_a_users_file_at_a_published_name_is_never_touched(tmp_path, words):
    project(tmp_path, **THEIRS)
    before = everything(tmp_path)
    done = run(tmp_path, *words.split())
    assert everything(tmp_path) == before
    if words in ("check mine", "run"):
        assert done.returncode == 2
        assert any(f"{name} is in the way" in done.stderr for name in THEIRS)


def test_nor_with_no_config_or_under_another_workflow(tmp_path):
    before = everything(write(tmp_path, THEIRS))
    assert run(tmp_path, "check", "mine").returncode == 2
    project(tmp_path, Snakefile=MODULE)
    write(tmp_path, {"config/config.yaml": f"council:\n  solvers:\n    mine: {CARD}"})
    done = run(tmp_path, "-Pm", "snakemake", "-c1", program=[sys.executable])
    assert "results/mine/summary.md is in the way" in done.stderr
    assert everything(tmp_path) == before


@pytest.mark.parametrize("flag", ["--lint", "--dag", "--summary", "--list-rules", "--dry-run"])
def test_what_runs_no_job_changes_nothing_even_after_an_edit(checked, flag):
    edit(checked / "mine.py", "0.0", "0.1")
    before = everything(checked)
    assert not run(checked, flag, program=SNAKEMAKE).returncode
    assert everything(checked) == before


def test_a_copy_and_a_link_stay_and_so_does_a_current_report(checked, original):
    shutil.copytree(checked / "results/mine", checked / "results/v1")
    write(checked, {"results/v1/notes.txt": "mine", "results/mine/plots/own.png": "mine"})
    (checked / "results/linked").symlink_to(original / "results/mine")
    assert run(checked, "check", "mine", "--since", "results/v1/verdict.json").returncode == 0
    kept = [checked / "results/v1", checked / "results/mine", original / "results/mine"]
    before = [files_in(folder, but=()) for folder in kept]
    assert run(checked, "check", "other").returncode == 0
    assert [files_in(folder, but=()) for folder in kept] == before

    edit(checked / "mine.py", "return x, v", "return x")
    assert run(checked, "check", "other").returncode == 2
    assert [*files_in(checked / "results/mine", but=())] == ["plots/own.png"]
    assert [files_in(folder, but=()) for folder in kept[::2]] == before[::2]


def test_a_published_file_that_the_user_has_edited_is_named_and_kept(checked):
    edit(checked / "results/mine/summary.md", "mine", "my own words")
    done = run(checked, "check", "mine")
    assert (done.returncode, "results/mine/summary.md is in the way" in done.stderr) == (2, True)
    assert "my own words" in (checked / "results/mine/summary.md").read_text()


def test_a_moved_project_owns_its_reports_without_its_store_but_not_anothers(checked):
    shutil.rmtree(checked / "results/store")
    theirs = files_in(checked / "results/mine", but=())
    edit(checked / "config/config.yaml", "mine:", "renamed:")
    assert run(checked, "check", "other").returncode == 0
    assert files_in(checked / "results/mine", but=()) == theirs
    edit(checked / "config/config.yaml", "renamed:", "mine:")
    edit(checked / "mine.py", "0.0", "0.5")
    assert run(checked, "check", "mine").returncode == 1


def test_a_tables_plots_replace_only_the_councils_own(tmp_path):
    write(tmp_path, {"t.csv": "lab,x,y\na,1,2\nb,2,2.5\nc,4,3\nd,3,5"})
    words = ("table", "youden", "t.csv", "--plots", "figures")
    assert not run(tmp_path, *words).returncode
    edit(tmp_path / "t.csv", "5", "6")
    assert not run(tmp_path, *words).returncode
    (plot, *_) = tmp_path.glob("figures/*.png")
    plot.write_text("retouched")
    assert f"{plot.name} is in the way" in run(tmp_path, *words).stderr
    assert plot.read_text() == "retouched"


def stored(key, files):
    folder = Path("results/store/mine/report", key)
    write(folder, {"result.json": "", "job.json": json.dumps({"claims": [key]})})
    write(folder / "files", files)
    return folder / "result.json"


def test_a_folder_that_the_first_release_published_is_taken_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"verdict.json": "old", "plots/old.png": "old"}
    stored("old", files)
    write("results/mine", files | {".published": json.dumps(sorted(files))})
    publication.publish(stored("new", {"verdict.json": "new"}), Path("results/mine"))
    assert files_in("results/mine", but=[".published"]).keys() == {"verdict.json"}
    assert Path("results/mine/verdict.json").read_text() == "new"


NAMES = st.sampled_from(["verdict.json", "plots/a.png", "plots/b.png"])
ACTIONS = st.one_of(
    st.tuples(st.just("publish"), st.sets(NAMES, min_size=1)),
    st.tuples(st.just("write"), st.sets(NAMES, min_size=1)),
    st.tuples(st.sampled_from(["withdraw", "delete the store"]), st.just(())),
)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(ACTIONS, max_size=8))
def test_no_order_of_events_loses_a_users_file(tmp_path_factory, actions):
    folder, theirs = Path("results/mine"), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("events"))
        for turn, (action, names) in enumerate(actions):
            files = dict.fromkeys(names, f"{action} {turn}")
            if action == "write":
                theirs |= files
                write(folder, files)
            elif action == "withdraw":
                publication.withdraw_stale(set(), {folder})
                assert files_in(folder, but=[".published"]).keys() == theirs.keys()
            elif action == "delete the store":
                shutil.rmtree("results/store", ignore_errors=True)
            elif theirs.keys() & names:
                with pytest.raises(InputError, match="is in the way"):
                    publication.publish(stored(str(turn), files), folder)
            else:
                publication.publish(stored(str(turn), files), folder)
                assert files_in(folder, but=[".published"]).keys() == names | theirs.keys()
            assert {name: (folder / name).read_text() for name in theirs} == theirs


def test_a_report_still_goes_stale_after_plots_were_added_beside_it(checked, monkeypatch):
    monkeypatch.chdir(checked)
    folder = Path("results/mine")
    publication.add({"plot.svg": b"<svg/>"}, folder)
    publication.withdraw_stale(set(), {folder})
    assert not (folder / "verdict.json").exists()


@pytest.mark.parametrize("text", ["my notes", "{}", ""])
def test_plots_do_not_replace_a_users_file_that_is_named_as_the_mark(tmp_path, text):
    write(tmp_path, {publication.MARK: text})
    with pytest.raises(InputError, match="is in the way"):
        publication.add({"plot.png": b"a plot"}, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == [text]
