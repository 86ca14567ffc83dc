"""The commands as a user runs them, through the real workflow."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import psutil
import pytest
from projects import (
    COUNCIL,
    SEATS,
    edit,
    eventually,
    files_in,
    gone,
    project,
    rerun,
    run,
    stored,
    write,
)

from council import Scene, load_solver


def verdict(folder, solver="mine"):
    return json.loads(Path(folder, "results", solver, "verdict.json").read_bytes())


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("cli") / "a project")
    done = run(folder, "check", "mine")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "results/mine/report.html" in done.stdout
    assert "mine passed 2" in done.stdout and "UNMEASURED" not in done.stdout
    assert "mine: metamorphic" in done.stderr
    assert "rule" not in done.stderr
    return folder


@pytest.fixture
def checked(original, tmp_path):
    """A project that has passed a check."""
    return shutil.copytree(original, tmp_path / "a copy")


def test_help_imports_nothing_heavy():
    done = run(".", "-X", "importtime", *COUNCIL[1:], "--help", program=[sys.executable])
    assert "check" in done.stdout
    assert not any(f" {name}\n" in done.stderr for name in ("numpy", "pydantic", "snakemake"))


def test_a_check_runs_the_voting_seats_alone_and_is_unmeasured(original):
    assert {path.parts[-3] for path in stored(original)} == SEATS | {
        "self-test",
        "diagnosis",
        "report",
    }
    assert (verdict(original)["outcome"], verdict(original)["grade"]) == ("pass", "UNMEASURED")
    assert ElementTree.parse(original / "results/mine/junit.xml").findall(".//testcase")


def test_a_comment_reruns_nothing_with_or_without_snakemake(checked):
    before = stored(checked)
    edit(checked / "mine.py", "DRAG = 0.0", "DRAG = 0.0  # none")
    assert run(checked, "check", "mine").returncode == 0
    assert run(checked, "check", "mine", "--keep-going").returncode == 0
    assert not rerun(before, checked)


def test_a_fault_is_found_replayed_and_compared_and_its_revert_is_free(checked):
    before, passed = stored(checked), verdict(checked)
    edit(checked / "mine.py", "DRAG = 0.0", "DRAG = 0.5")
    done = run(checked, "check", "mine", "--since", "results/mine/verdict.json")
    assert done.returncode == 1
    assert rerun(before, checked) >= SEATS
    assert f"Since version {passed['version']}" in done.stdout
    assert passed["version"] in (checked / "results/mine/summary.md").read_text()

    assert "mine.py:3." in done.stdout and "+ DRAG = 0.0" in done.stdout
    assert "DRAG = 0.5" in (checked / "mine.py").read_text()

    searched = stored(checked)
    edit(checked / "mine.py", "import numpy", "# A comment.\nimport numpy")
    assert run(checked, "check", "mine").returncode == 1
    assert rerun(searched, checked) == {"report"}
    assert verdict(checked)["suspects"][0]["line"] == 4

    command = re.search(r"`council (replay .*?)`", done.stdout)[1].split()
    replayed = run(checked, *command, "--save", "run.csv", "--test", "test_it.py")
    assert "mass: " in replayed.stdout and "DOP853" in replayed.stdout
    assert "exists already" in run(checked, *command, "--test", "mine.py").stderr
    its_test = ["-m", "pytest", "-p", "no:cacheprovider", "test_it.py"]
    assert "are off by" in run(checked, *its_test, program=[sys.executable]).stdout
    assert replayed.returncode == 0, replayed.stderr
    assert np.loadtxt(checked / "run.csv", delimiter=",", skiprows=1).shape[1] == 8
    assert "as the solver is now (fail)" in replayed.stdout
    assert "choose from" in run(checked, "replay", "mine", "no/such").stderr

    before = stored(checked)
    edit(checked / "mine.py", "DRAG = 0.5", "DRAG = 0.0")
    assert "as the solver is now (pass)" in run(checked, *command).stdout
    assert run(checked, *its_test, program=[sys.executable]).returncode == 0
    assert run(checked, "check", "mine").returncode == 0
    assert not rerun(before, checked)
    assert verdict(checked) == passed


def test_a_solver_that_refuses_its_scenes_is_inconclusive(tmp_path):
    refusal = "from council import Unsupported\ndef simulate(*_):\n    raise Unsupported('no')"
    project(tmp_path, **{"mine.py": refusal})
    assert run(tmp_path, "check", "mine").returncode == 3


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("mine.py", "return x, v", "return x[1:], v[1:]", "with the start as row 0"),
        ("mine.py", "def simulate", "def simulate(", "mine.py:"),
    ],
)
def test_what_is_broken_exits_2_and_leaves_no_old_verdict(checked, file, old, new, said):
    edit(checked / file, old, new)
    done = run(checked, "check", "mine")
    assert done.returncode == 2
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert not (checked / "results/mine").exists()


def test_a_wrong_first_row_is_traced_to_its_line(tmp_path):
    assert run(tmp_path, "init", ".", "--template", "ode").returncode == 0
    edit(tmp_path / "solver.py", "y[0] = problem.y0", "y[0] = -problem.y0")
    done = run(tmp_path, "check", "mine")
    assert done.returncode == 2
    assert "row 0 must be problem.y0" in done.stderr
    assert re.search(r"solver\.py:\d+\. With this edit", done.stderr)
    assert "+    y[0] = problem.y0" in done.stderr


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("check --configfile absent.yaml mine", "absent.yaml"),
        ("run --configfiles=absent.yaml", "absent.yaml"),
        ("check mine --since absent.yaml", "absent.yaml"),
        ("check mien", "no solver 'mien', only mine"),
        ("check mine --config solvers={mine:{ordr:1}}", "solvers.mine"),
    ],
)
def test_a_mistyped_command_gets_no_traceback_and_changes_nothing(checked, words, said):
    before = files_in(checked / "results", but=())
    done = run(checked, *words.split())
    assert done.returncode == 2
    assert said in done.stderr
    assert "Traceback" not in done.stderr
    assert files_in(checked / "results", but=()) == before


def test_a_check_keeps_the_users_own_config_entries(checked):
    done = run(checked, "check", "mine", "-C", "accepted=absent.yaml")
    assert (done.returncode, "no file absent.yaml" in done.stderr) == (2, True)


def test_a_forced_rule_reaches_the_report(checked):
    assert "render" in run(checked, "check", "mine", "-n", "--forcerun", "examine").stdout


@pytest.mark.parametrize("words", ["check mine -n", "run -n", "run -n results/mine/verdict.json"])
def test_a_dry_run_lists_what_an_edit_would_rerun_and_changes_nothing(checked, words):
    edit(checked / "mine.py", "0.0", "0.1")
    before = files_in(checked / "results", but=())
    assert run(checked, *words.split()).stdout.count("rule examine") == len(SEATS)
    assert files_in(checked / "results", but=()) == before


@pytest.mark.parametrize(
    ("step", "name", "redone"),
    [
        ("conservation", "result.json", {"conservation", "diagnosis", "report"}),
        ("conservation", "receipt.json", {"conservation", "diagnosis", "report"}),
        ("report", "files/report.html", {"report"}),
        ("report", "job.json", set()),
    ],
)
def test_a_stored_file_that_is_cut_short_is_redone(checked, step, name, redone):
    page, before = (checked / "results/mine/report.html").read_bytes(), stored(checked)
    (path,) = checked.glob(f"results/store/mine/{step}/*/{name}")
    path.write_bytes(path.read_bytes()[:50])
    shutil.rmtree(checked / "results/mine")
    assert run(checked, "check", "mine").returncode == 0
    assert rerun(before, checked) == redone
    assert (checked / "results/mine/report.html").read_bytes() == page


def test_two_runs_at_once_each_exit_with_their_own_verdict(tmp_path):
    project(tmp_path)
    edit(tmp_path / "mine.py", "DRAG = 0.0", "import os\nDRAG = float(os.environ['DRAG'])")
    command, quiet = [*COUNCIL, "check", "mine"], {"stdout": subprocess.DEVNULL}
    for _ in ("cold", "stored"):
        environments = [os.environ | {"DRAG": drag} for drag in ("0", "0.5")]
        runs = [subprocess.Popen(command, cwd=tmp_path, env=env, **quiet) for env in environments]
        assert [each.wait() for each in runs] == [0, 1]


@pytest.mark.parametrize("options", [[], ["--keep-going"]], ids=["forks", "snakemake"])
def test_nothing_outlives_a_killed_council(tmp_path, options):
    asleep = "import os, time\nopen(os.environ['TMPDIR'] + '/asleep', 'w')\ntime.sleep(1000)"
    project(tmp_path, **{"mine.py": asleep})
    (scratch := tmp_path.with_name(f"{tmp_path.name}-scratch")).mkdir()
    environment = os.environ | {"TMPDIR": str(scratch)}
    command = [*COUNCIL, "check", "mine", *options]
    with subprocess.Popen(command, cwd=tmp_path, env=environment) as process:
        eventually(lambda: any(scratch.glob("council-*/*/tmp/asleep")))
        left = psutil.Process(process.pid).children(recursive=True)
        process.kill()
    eventually(lambda: all(gone(each.pid) for each in left) and not any(scratch.glob("council-*")))


def test_a_killed_run_resumes_and_loses_nothing(original, tmp_path):
    project(tmp_path)
    command = [*COUNCIL, "check", "mine", "--cores", "2"]
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True) as process:
        while len(stored(tmp_path)) < 2 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGKILL)
    finished = stored(tmp_path)
    assert len(finished) < len(stored(original))
    assert run(tmp_path, "check", "mine").returncode == 0
    assert finished.items() <= stored(tmp_path).items()
    assert verdict(tmp_path) == verdict(original)


def test_a_cluster_gives_the_same_verdict(original, tmp_path):
    project(tmp_path, **{"submit": 'echo "$1" >> submitted\nsh "$1" >/dev/null 2>&1 &\necho $!'})
    cluster = ["--executor", "cluster-generic", "--cluster-generic-submit-cmd", "sh submit"]
    done = run(
        tmp_path, "check", "mine", *cluster, "--jobs", "4", "--seconds-between-status-checks", "1"
    )
    assert done.returncode == 0, done.stderr
    assert len((tmp_path / "submitted").read_text().splitlines()) == len(stored(original))
    assert verdict(tmp_path) == verdict(original)


@pytest.mark.parametrize("template", ["python", "c", "command"])
def test_init_makes_a_project_that_runs_and_overwrites_nothing(tmp_path, monkeypatch, template):
    assert run(tmp_path, "init", "new one", "--template", template).returncode == 0
    again = run(tmp_path, "init", "new one")
    assert (again.returncode, "exists already" in again.stderr) == (2, True)
    plain = run(tmp_path / "new one", "-Pm", "snakemake", "-n", program=[sys.executable])
    assert "results/mine/verdict.json" in plain.stdout
    assert "/results/" in (tmp_path / "new one/.gitignore").read_text()
    monkeypatch.chdir(tmp_path / "new one")
    x, _ = load_solver("mine").simulate(Scene(1, [[0, 0, 0]], [[2, 0, 0]]), 0.5, 2)
    assert x[-1, 0, 0] == 2


def test_a_table_gives_its_figures_or_a_clear_error(tmp_path):
    write(tmp_path, {"t.csv": "step,value\n1,2\n2,5\n4,17\n"})
    done = run(tmp_path, "table", "convergence", "t.csv", "--column", "h=step", "--json")
    assert json.loads(done.stdout)["convergence"]["value"]["order"] == pytest.approx(2)
    refused = run(tmp_path, "table", "convergence", "t.csv")
    assert refused.returncode == 2
    assert refused.stderr.startswith("t.csv")
