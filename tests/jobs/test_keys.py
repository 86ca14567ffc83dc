"""What is known before a job runs: a step whose key is new reruns."""

import json
import shutil
import sys
from datetime import date, timedelta
from importlib import invalidate_caches
from pathlib import Path

import pytest
from projects import CARD, PAGES, SEATS, changed, edit, keys, project, run, write

from council.jobs.files import HOME, PACKAGE

MINE = {f"mine/{seat}" for seat in SEATS}
OTHER = "  other: {bundled: rk4}\n"


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def after_edit(path, old, new):
    before = keys()
    edit(path, old, new)
    return changed(before, keys())


def test_comments_docstrings_and_layout_rerun_no_simulation():
    project(".")
    assert after_edit("mine.py", "DRAG = 0.0", "# none\nDRAG = (\n    0.0\n)") <= PAGES
    assert after_edit("mine.py", "steps):\n", 'steps):\n    """Euler."""\n') <= PAGES
    assert not after_edit("config/config.yaml", "solvers:", "solvers:  # two")


def test_a_docstring_counts_in_a_file_that_reads_docstrings():
    project(".", **{"mine.py": '"""1"""\nDRAG = float(__doc__)'})
    assert after_edit("mine.py", "1", "2") >= MINE


def test_an_edit_reruns_all_of_that_solver_and_nothing_of_another_and_a_revert_is_free():
    project(".", more=OTHER)
    before = keys()
    stale = after_edit("mine.py", "0.0", "0.1")
    assert stale == {step for step in before if step.startswith(("mine/", "_all/"))}
    edit("mine.py", "0.1", "0.0")
    assert keys() == before


def test_keys_do_not_depend_on_where_the_project_lies(tmp_path, monkeypatch):
    found = []
    for name in ("one", "another place"):
        monkeypatch.chdir(project(tmp_path / name))
        found.append(keys())
    assert found[0] == found[1]


@pytest.mark.parametrize(
    ("card", "files", "edited"),
    [
        ("python: mine.py", {"mine.py": "def f():\n    import law"}, "law.py"),
        ("python: a/mine.py", {"a/mine.py": "import law"}, "a/law.py"),
        ("python: mine.py", {"mine.py": "from a import b", "a/b.py": "from . import c"}, "a/c.py"),
        ("python: mine.py", {"mine.py": "import a.b.c", "a/b/c.py": ""}, "a/__init__.py"),
        ("python: a/b/m.py", {"a/b/m.py": "from ..c.d import K"}, "a/c/d.py"),
        ("python: a.m", {"a/m.py": "try:\n    from .law import *\nfinally:\n    pass"}, "a/law.py"),
        ("python: mine.py, sources: [data]", {}, "data/deep/table.txt"),
        ("python: mine.py, sources: ['*.txt']", {}, "table.txt"),
        ("library: lib.so", {}, "lib.so"),
        ("command: ./program", {}, "program"),
        ("command: python3 'my main.py'", {"my main.py": "import law"}, "law.py"),
    ],
)
def test_what_a_card_names_and_what_that_imports_is_in_its_keys(card, files, edited):
    project(".", f"{{{card}, order: 1, features: [tethers]}}", **files, **{edited: "K = 1"})
    assert after_edit(edited, "1", "2") >= MINE


def test_a_librarys_setting_is_in_the_keys_and_the_number_of_threads_is_not(monkeypatch):
    project(".", more=OTHER, **{"mine.py": "import numba"})
    before = keys()
    monkeypatch.setenv("NUMBA_NUM_THREADS", "7")
    assert keys() == before
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")
    assert changed(before, keys()) >= MINE


def test_what_a_card_builds_is_not_in_its_keys():
    project(".", CARD.replace("python: mine.py", "library: l.so, build: cc -o l.so, sources: [a]"))
    before = keys()
    write(".", {"l.so": "built"})
    assert keys() == before


def test_a_module_that_appears_later_is_noticed():
    project(".", **{"mine.py": "try:\n    import fast\nexcept ImportError:\n    pass"})
    before = keys()
    write(".", {"fast.py": ""})
    assert changed(before, keys()) >= MINE


@pytest.mark.parametrize("upgraded", ["engine", "core"])
def test_an_upgrade_reruns_only_the_solver_that_needs_it(tmp_path, monkeypatch, upgraded):
    for name, needs in (("engine", "Requires-Dist: Core>=1\n"), ("core", "")):
        files = {
            f"{name}/__init__.py": "",
            f"{name}-1.dist-info/METADATA": f"Name: {name}\nVersion: 1\n{needs}",
            f"{name}-1.dist-info/RECORD": f"{name}/__init__.py,,\n",
        }
        write("site", files)
    monkeypatch.syspath_prepend(tmp_path / "site")
    invalidate_caches()
    project(".", more=OTHER, **{"mine.py": "import engine"})
    stale = after_edit(f"site/{upgraded}-1.dist-info/METADATA", "Version: 1", "Version: 2")
    assert stale >= MINE
    assert not any(step.startswith("other/") for step in stale)


def test_a_features_file_reruns_only_the_seats_that_use_it():
    card = (
        "{python: a/m.py, order: 1, features: [tethers, contact], feature_files: {contact: [c.py]}}"
    )
    project(".", card, **{"a/m.py": "import c", "a/c.py": "K = 1"})
    assert after_edit("a/c.py", "1", "2") & MINE == MINE - {"mine/manufactured"}


@pytest.mark.parametrize("feature", ["cubic", "area", "contact"])
def test_planted_faults_are_divided_by_whichever_feature_has_files(feature):
    features = f"features: [springs, tethers, {feature}], feature_files: {{{feature}: [c.py]}}"
    project(".", f"{{python: m.py, order: 1, {features}}}", **{"m.py": "import c", "c.py": "K = 1"})
    labels = {step for step in keys() if "labels" in step}
    rerun = after_edit("c.py", "1", "2") & labels
    assert rerun == {f"mine/labels-{kind}-{feature}" for kind in ("source", "boundary")}
    assert len(labels) == 4


def test_only_a_numba_solver_is_compiled_ahead_and_that_rekeys_no_label():
    card = "{python: m.py, order: 1, features: [tethers, area], feature_files: {area: [c.py]}}"
    project(".", card, **{"m.py": "import c", "c.py": "K = 1"})
    assert "mine/compile" not in keys()
    edit("m.py", "import c", "import c, numba")
    rerun = after_edit("c.py", "1", "2")
    assert "mine/compile" in rerun and "mine/labels-source-without-area" not in rerun


def test_the_card_is_in_the_keys():
    project(".")
    assert after_edit("config/config.yaml", "order: 1", "order: 2") >= MINE


def test_accepting_a_finding_or_its_expiry_reruns_no_simulation(monkeypatch):
    entry = f"mine: {{a/b: {{reason: known, bound: 1, expires: {date.today() + timedelta(1)}}}}}"
    project(".", more="accepted: ok.yaml", **{"ok.yaml": entry})
    assert after_edit("ok.yaml", "bound: 1", "bound: 2") == PAGES
    before = keys()
    for days, stale in ((1, set()), (2, PAGES)):
        later = type("Later", (date,), {"today": lambda days=days: date.today() + timedelta(days)})
        monkeypatch.setattr("council.jobs.plan.date", later)
        assert changed(before, keys()) == stale


def test_an_experiments_data_reruns_validation_and_no_other_seat():
    shutil.copytree(HOME / "config/experiments", "data")
    project(".", more="experiments: {beam: data/silicone-beam.yaml}")
    stale = after_edit("data/silicone-beam.csv", "1", "2")
    assert "mine/validation" in stale
    assert not stale & MINE


def test_a_table_reruns_only_itself():
    project(".", more="tables: {t: {kind: youden, file: t.csv}}", **{"t.csv": "lab,x,y\na,1,1"})
    assert after_edit("t.csv", "1", "2") == {"_tables/t", "_all/index"}


def test_a_users_seat_reruns_only_its_own_column():
    project(".", more="seats: [own.py]", **{"own.py": "import limits", "limits.py": "K = 1"})
    stale = after_edit("limits.py", "1", "2")
    assert "mine/own" in stale
    of_all_seats = {"mine/audit", "mine/diagnosis", "mine/report.plots"}
    assert all("own" in step for step in stale - PAGES - of_all_seats)


def test_naming_tests_on_the_card_reruns_no_other_simulation():
    project(".", **{"test_mine.py": ""})
    stale = after_edit("config/config.yaml", "order: 1", "order: 1, tests: test_mine.py")
    assert stale == PAGES | {"mine/own-tests", "mine/own-tests.score"}


EDITS = """
import json, sys
from pathlib import Path
from projects import changed, keys

before, stale = keys(), {}
for name, addition in json.loads(sys.argv[1]).items():
    path = Path("src/council", name.removesuffix(" comment"))
    text = path.read_bytes()
    path.write_bytes(text + addition.encode())
    stale[name] = sorted(changed(before, keys()))
    path.write_bytes(text)
print(json.dumps(stale | {"revert": sorted(changed(before, keys())), "all": sorted(before)}))
"""
CODE = [
    "solvers/tissue/contact.py",
    "solvers/tissue/__init__.py",
    "solvers/scipy_engine.py",
    "domains/particles/seats/metamorphic/symmetries.py",
    "seats/validation/batch.py",
    "contract/examine.py",
    "report/assemble.py",
    "report/templates/report.html",
    "stats/dependence.py",
]


@pytest.fixture(scope="module")
def stale(tmp_path_factory):
    """The steps of the bundled run that an edit of each of the council's own files reruns."""
    copy = tmp_path_factory.mktemp("checkout")
    shutil.copytree(PACKAGE, copy / "src/council")
    shutil.copytree(HOME / "config", copy / "config")
    edits = dict.fromkeys(CODE, "\nEDITED = 1\n") | {f"{CODE[0]} comment": "\n# a remark\n"}
    paths = {"PYTHONPATH": f"{copy / 'src'}:{Path(__file__).parents[1]}"}
    done = run(copy, "-c", EDITS, json.dumps(edits), program=[sys.executable], env=paths)
    assert not done.returncode, done.stderr
    return {name: set(steps) for name, steps in json.loads(done.stdout).items()}


def seats_among(steps):
    return {step for step in steps if step.partition("/")[2] in {*SEATS, "validation"}}


def test_tissues_contact_law_reruns_only_what_uses_contact(stale):
    steps = stale["solvers/tissue/contact.py"]
    assert seats_among(steps) == {f"tissue/{seat}" for seat in SEATS - {"manufactured"}}
    assert all(step.startswith(("tissue/", "_all/")) and "without" not in step for step in steps)


def test_the_rest_of_tissue_reruns_all_of_tissue_and_nothing_else(stale):
    expected = {step for step in stale["all"] if step.startswith(("tissue/", "_all/"))}
    assert stale["solvers/tissue/__init__.py"] == expected


def test_a_comment_in_tissue_reruns_only_its_report_and_a_revert_nothing(stale):
    assert stale["solvers/tissue/contact.py comment"] == {"tissue/report", "_all/index"}
    assert not stale["revert"]


@pytest.mark.parametrize("file", CODE[3:5])
def test_an_edited_seat_reruns_only_its_own_column(stale, file):
    seat = file.split("/")[-2]
    assert f"tissue/{seat}" in stale[file]
    later = ("/audit", "/diagnosis", "/influences", "/report", ".plots", "/index")
    assert all(seat in step or step.endswith(later) for step in stale[file])


def test_shared_code_reruns_what_uses_it(stale):
    assert stale["contract/examine.py"] >= seats_among(stale["all"])
    assert {"tissue/differential", "dead-zone/differential"} <= stale["solvers/scipy_engine.py"]
    assert "tissue/audit" in stale["stats/dependence.py"]
    assert not seats_among(stale["stats/dependence.py"])


def test_the_reports_code_reruns_only_the_pages_and_a_template_keeps_the_plots(stale):
    solvers = ("tissue", "dead-zone", "dormand-prince", "fin")
    pages = {f"{name}/report" for name in solvers} | {"_all/index"}
    assert stale["report/templates/report.html"] == pages
    assert stale["report/assemble.py"] == pages | {f"{name}/report.plots" for name in solvers}
