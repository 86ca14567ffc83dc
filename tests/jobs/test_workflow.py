"""The Snakefile itself: a whole run, its report, its lint, and its use from elsewhere."""

import json
import re
import shutil
import sys
import zipfile
from contextlib import chdir
from types import SimpleNamespace

import pytest
import yaml
from projects import (
    CARD,
    QUICK,
    SEATS,
    SNAKEMAKE,
    edit,
    project,
    rerun,
    run,
    stored,
    write,
)

from council.errors import InputError
from council.jobs.config import read_project
from council.jobs.files import HOME, SNAKEFILE
from council.jobs.workflow import Workflow

EVERYTHING = """\
  broken: {python: broken.py, order: 1, features: [tethers]}
tables:
  labs: {kind: youden, file: labs.csv}
seats: [seats/own.py]
engines: [euler, heun, rk4]
mutation: {steps: 1e5}
"""


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    """A full run of a solver, a broken one, a table and a user's unfinished seat."""
    files = {"broken.py": "def simulate(", "labs.csv": "lab,x,y\na,1,2\nb,2,2.5\nc,4,3\nd,3,5"}
    folder = project(tmp_path_factory.mktemp("whole"), more=EVERYTHING, **files)
    assert not run(folder, "new-seat", "own").returncode
    return folder, run(folder, "--cores", "2", program=SNAKEMAKE)


@pytest.fixture
def mended(whole, tmp_path):
    folder = shutil.copytree(whole[0], tmp_path / "copy")
    edit(folder / "config/config.yaml", "  broken:", "  # broken:")
    return folder


def test_a_broken_adapter_fails_the_run_and_costs_no_one_else_a_report(whole):
    folder, done = whole
    assert done.returncode
    assert "broken.py:1" in done.stderr
    assert not (folder / "results/broken").exists()
    assert "mine/report.html" in (folder / "results/index.html").read_text(encoding="utf-8")
    assert json.loads((folder / "results/tables/labs/figures.json").read_bytes())["youden"]


def test_every_part_reaches_the_verdict(whole):
    verdict = json.loads((whole[0] / "results/mine/verdict.json").read_bytes())
    assert 0 < verdict["faults"]["caught"] <= verdict["faults"]["faulty"]
    assert verdict["independence"]["false_accept"]["items"]
    assert verdict["agreement"]["engines"] == ["mine", "euler", "heun", "rk4"]
    assert verdict["sensitivity"] and verdict["probes"]
    assert verdict["integrity"]["rulings"].keys() >= SEATS | {"own", "mutation", "sensitivity"}
    assert verdict["seats"]["own"]["outcome"] == "not-applicable"
    assert str(whole[0]) not in json.dumps(verdict)


def test_a_second_run_and_a_check_reuse_everything_and_keep_the_grades(mended):
    before, verdict = stored(mended), (mended / "results/mine/verdict.json").read_bytes()
    assert not run(mended, "run").returncode
    assert "Nothing to be done" in run(mended, "--cores", "8", program=SNAKEMAKE).stderr
    assert run(mended, "check", "mine").returncode == 0
    assert not rerun(before, mended)
    assert (mended / "results/mine/verdict.json").read_bytes() == verdict


def test_snakemakes_own_report_holds_the_pages(mended):
    assert not run(mended, "run").returncode
    done = run(mended, "--report", "all.zip", program=SNAKEMAKE)
    assert not done.returncode, done.stderr
    assert any(
        name.endswith("/index.html") for name in zipfile.ZipFile(mended / "all.zip").namelist()
    )


def test_a_later_jobs_failure_still_leaves_the_voting_seats_report(mended):
    with (mended / "seats/own.py").open("a") as seat:
        seat.write("\nimport traceback\nassert 'vote' + '.py' not in str(traceback.format_stack())")
    assert run(mended, "run").returncode == 2
    verdict = json.loads((mended / "results/mine/verdict.json").read_bytes())
    assert (verdict["outcome"], verdict["faults"]["generated"]) == ("pass", 0)


def test_a_new_self_test_does_not_rerun_a_seat_whose_key_stands(tmp_path):
    card = CARD.replace("}", ", feature_files: {contact: [touch.py]}}")
    project(tmp_path, card, **{"mine.py": "import touch\n" + QUICK, "touch.py": "K = 1"})
    assert run(tmp_path, "check", "mine").returncode == 0
    before = stored(tmp_path)
    edit(tmp_path / "touch.py", "1", "2")
    assert run(tmp_path, "check", "mine").returncode == 0
    assert rerun(before, tmp_path) == SEATS - {"manufactured"} | {
        "self-test",
        "diagnosis",
        "report",
    }


def test_the_lint_is_clean_and_every_job_states_its_needs(tmp_path):
    assert not run(tmp_path, "--lint", program=SNAKEMAKE).returncode
    jobs = run(tmp_path, "--dry-run", program=SNAKEMAKE).stdout.split("rule ")[1:]
    assert len(jobs) > 50
    for job in jobs:
        assert job.startswith("all:") or all(
            word in job for word in ("log:", "mem_mb=", "runtime=")
        )


def test_the_manuals_module_is_planned_under_another_workflow(tmp_path):
    manual = (HOME / "docs/ci.md").read_text(encoding="utf-8")
    snakefile = manual.split("```python\n")[1].split("```")[0]
    config = f"theirs: 1\ncouncil:\n  solvers:\n    mine: {CARD}"
    write(tmp_path, {"Snakefile": snakefile, "config/config.yaml": config, "mine.py": QUICK})
    done = run(tmp_path, "-Pm", "snakemake", "--dry-run", program=[sys.executable])
    assert not done.returncode, done.stdout + done.stderr
    assert "council_examine" in done.stdout
    assert "tissue" not in done.stdout


def test_the_manuals_config_is_valid(tmp_path):
    manual = (HOME / "docs/config.md").read_text(encoding="utf-8")
    config = manual.split("```yaml\n")[1].split("```")[0]
    write(tmp_path, {"config/config.yaml": config})
    done = run(tmp_path, "run", "--dry-run")
    assert not done.returncode, done.stderr
    assert all(f"results/{name}/" in done.stdout for name in yaml.safe_load(config)["solvers"])


def test_the_wheel_runs_outside_the_checkout(tmp_path):
    built = run(
        HOME, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, program=[sys.executable]
    )
    assert not built.returncode, built.stderr
    zipfile.ZipFile(*tmp_path.glob("*.whl")).extractall(site := tmp_path / "site packages")
    options = {"env": {"PYTHONPATH": str(site), "HOME": str(tmp_path)}}
    planned = run(tmp_path, "run", "--dry-run", "--printshellcmds", **options)
    assert f"{site}/council/bundle/scripts/run_job.py" in planned.stdout
    assert "tissue/validation" in planned.stdout
    assert not run(tmp_path, "init", "new", **options).returncode
    write(tmp_path / "new", {"solver.py": QUICK})
    edit(tmp_path / "new/config/config.yaml", "[springs, tethers, force]", "[tethers]")
    done = run(tmp_path / "new", "check", "mine", **options)
    assert done.returncode == 0, done.stderr


TYPED = "{python: mine.py, order: 1, features: [tethers], options: {a: false, b: 1e-9, c: '1.10'}}"


@pytest.mark.parametrize("way", ["command line", "module", "module's command line"])
def test_options_keep_their_types_however_they_are_given(tmp_path, way):
    module = (HOME / "docs/ci.md").read_text(encoding="utf-8").split("```python\n")[1]
    solvers = f"{{mine: {TYPED}}}"
    adapter = "def simulate(scene, dt, steps, **options):\n    raise ValueError(options)"
    write(tmp_path, {"mine.py": adapter})
    words = ["--snakefile", SNAKEFILE, "--config", f"solvers={solvers}"]
    if way != "command line":
        config = f"council: {{solvers: {solvers}}}" if way == "module" else "theirs: 1"
        write(tmp_path, {"Snakefile": module.split("```")[0], "config/config.yaml": config})
        words = [] if way == "module" else ["--config", f"council={{solvers: {solvers}}}"]
    run(tmp_path, "-Pm", "snakemake", "-c1", *words, program=[sys.executable])
    (error,) = tmp_path.glob("results/store/mine/self-test/*/error.txt")
    assert "{'a': False, 'b': 1e-09, 'c': '1.10'}" in error.read_text()


def test_a_projects_own_profile_takes_nothing_away(tmp_path):
    broken = "  broken: {python: absent.py, order: 1, features: [tethers]}"
    project(tmp_path, more=broken, **{"profiles/default/config.yaml": "printshellcmds: true"})
    write(tmp_path, {".snakemake/locks/0.output.lock": "results/mine/verdict.json\n"})
    run(tmp_path, "-c1", "--prioritize", "self_test", "--until", "examine", program=SNAKEMAKE)
    assert {path.parts[-3] for path in stored(tmp_path)} >= SEATS


def test_a_job_asks_for_the_memory_that_its_card_allows(tmp_path):
    project(tmp_path, CARD.replace("}", ", limits: {memory: 30000}}"))
    jobs = run(tmp_path, "--dry-run", program=SNAKEMAKE).stdout.split("rule ")[1:]
    solving = [job for job in jobs if job.startswith(("self_test", "examine", "label", "vote"))]
    assert len(solving) > 10
    assert all(int(re.search(r"mem_mb=(\d+)", job)[1]) > 30000 * 2**20 / 1e6 for job in solving)


def test_the_config_may_name_the_conda_environment(tmp_path):
    project(tmp_path, more="conda: mine.yaml", **{"mine.yaml": "dependencies: [python]"})
    with chdir(tmp_path):
        workflow = Workflow(read_project(), conda=True)
        assert workflow.environment == str(tmp_path / "mine.yaml")
        assert all(tmp_path / "mine.yaml" in job.keyed for job in workflow.jobs.values())


def test_a_nearly_full_disk_is_named_before_anything_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(project(tmp_path))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=300_000))
    with pytest.raises(InputError, match=r"holds results/store is nearly full \(292 KiB"):
        Workflow(read_project()).start()
