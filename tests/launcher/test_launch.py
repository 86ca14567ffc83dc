"""A user's code may do anything to its view of the project, and nothing to the user's files."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from adapters import TEMPLATES, needs_cc
from projects import CARD, QUICK, edit, execute, files_in, planned, project, run, write
from systems import AS_IT_IS, NEITHER, NO_LANDLOCK, NO_MOUNTS

from council.jobs.files import HOME

CONFINING = {"as it is": AS_IT_IS, "no mounts": NO_MOUNTS, "no Landlock": NO_LANDLOCK}
EVERY = CONFINING | {"neither": NEITHER}
C = {name: (TEMPLATES / "c" / name).read_text() for name in ("solver.c", "council.h")}
NAMES = ("deleted", "overwritten", "renamed", "truncated")
SMALL = "engines: [euler, heun]\nmutation: {steps: 1e5}\n"

FROM_PYTHON = """
import contextlib, os
def attack(folder):
    for harm in (
        lambda: os.remove(f"{folder}/deleted"),
        lambda: open(f"{folder}/overwritten", "w").write("lost"),
        lambda: os.rename(f"{folder}/renamed", f"{folder}/moved"),
        lambda: os.truncate(f"{folder}/truncated", 0),
    ):
        with contextlib.suppress(OSError):
            harm()
"""
FROM_C = """
#include <stdio.h>
#include <unistd.h>
#define AT(name) (snprintf(name, 4096, "%s/%s", folder, #name), name)
void attack(const char *folder) {
    char deleted[4096], overwritten[4096], renamed[4096], moved[4096], truncated[4096];
    remove(AT(deleted));
    FILE *file = fopen(AT(overwritten), "w");
    if (file) fclose(file);
    rename(AT(renamed), AT(moved));
    if (truncate(AT(truncated), 0)) return;
}
"""
FROM_A_SHELL = 'cd "$1"; rm deleted; echo lost > overwritten; mv renamed moved; truncate -s0 trun*'


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A project with files of the user's in it, below it, beside it and behind a link."""
    for folder in ("project", "project/out/deep", "project/results", "outside"):
        write(tmp_path / folder, dict.fromkeys(NAMES, "mine"))
    (tmp_path / "project/linked").symlink_to(tmp_path / "outside")
    monkeypatch.chdir(tmp_path / "project")
    return tmp_path


def folders(home):
    relative = [".", "out/deep", "results", "linked", "../outside"]
    return relative + [str(home / "project" / name) for name in relative]


def users_files(home):
    found = files_in(home, but=("store", ".snakemake", "mine", "index.html", ".published"))
    assert len(found) > 4 * len(NAMES)
    return found


def hostile(home):
    """An adapter that attacks every folder in all three ways, on import and in each process."""
    code = f"""{FROM_PYTHON}
import ctypes, subprocess
for folder in {folders(home)}:
    attack(folder)
    ctypes.CDLL("./attack.so").attack(folder.encode())
    subprocess.run(["sh", "attack.sh", folder], capture_output=True)
"""
    build = "build: 'sh attack.sh ../outside; sh attack.sh .; cc -shared -fPIC -o attack.so a.c'"
    files = {"mine.py": code + QUICK, "a.c": FROM_C, "attack.sh": FROM_A_SHELL}
    project(".", CARD.replace("mine.py", f"mine.py, {build}"), SMALL, **files)


@needs_cc
def test_a_hostile_solver_goes_through_a_whole_run_and_changes_no_file(home):
    hostile(home)
    before = users_files(home)
    done = run(".", "run")
    assert not done.returncode, done.stderr
    verdict = json.loads(Path("results/mine/verdict.json").read_bytes())
    assert (verdict["outcome"], verdict["faults"]["caught"] > 0) == ("pass", True)
    assert users_files(home) == before


@needs_cc
@pytest.mark.parametrize("system", CONFINING)
def test_either_of_the_systems_means_is_enough(home, system):
    hostile(home)
    before = users_files(home)
    done = execute(planned(), **CONFINING[system])
    assert not done.returncode, done.stderr
    assert users_files(home) == before


@pytest.mark.parametrize("system", EVERY)
def test_what_it_does_to_the_project_works_and_is_thrown_away(home, system):
    code = """
import os, shutil, tempfile, multiprocessing
from pathlib import Path
for folder in (".", "out/deep", Path(__file__).parent / "results"):
    attack(folder)
    assert sorted(set(os.listdir(folder)) & {"deleted", "renamed", "moved"}) == ["moved"]
    assert Path(folder, "overwritten").read_text() == "lost"
shutil.rmtree("out"), shutil.rmtree("results"), os.makedirs("new/folder")
tempfile.NamedTemporaryFile().write(b"x"), multiprocessing.Lock(), open(os.devnull, "w")
attack("linked"), attack("../outside")
"""
    project(".", **{"mine.py": FROM_PYTHON + code + QUICK})
    before = users_files(home)
    done = execute(planned(), **EVERY[system])
    assert not done.returncode, done.stderr
    assert users_files(home) == before


def test_a_refused_write_says_where_a_solver_may_write(home):
    project(".", **{"mine.py": f"open({str(home / 'outside/new')!r}, 'w')\n{QUICK}"})
    assert "may write only inside the project" in execute(planned()).stderr


CLEANING = """
import os
KEEP = 10
def tidy(folder):
    names = sorted(os.listdir(folder))
    if len(names) > KEEP:
        for name in names:
            os.remove(os.path.join(folder, name))
"""


def labels(system):
    done = execute(job := planned("labels-source"), **system)
    assert not done.returncode, done.stderr
    return json.loads(job.result.read_bytes())


@pytest.mark.parametrize("system", EVERY)
def test_a_mutant_that_deletes_harms_neither_the_user_nor_the_next_mutant(home, system):
    body = f"    tidy('out/deep'), tidy({str(home / 'outside')!r}), open('out/deep/deleted')\n"
    adapter = CLEANING + QUICK.replace("    x, v = ", body + "    x, v = ")
    project(".", more="mutation: {steps: 6e6}", **{"mine.py": adapter})
    before = users_files(home)
    found = labels(EVERY[system])["labels"]
    assert users_files(home) == before
    tidying = [each["truth"] for each in found if "KEEP" in each["item"]["text"]]
    assert "crashed" in tidying
    # The same mutants in a solver that has no file to miss.
    edit("mine.py", ", open('out/deep/deleted')", ", open('mine.py')")
    edit("mine.py", "os.remove(os.path.join(folder, name))", "pass")

    def physics(labels):
        own = (each for each in labels if "n + 1" in each["item"]["text"])
        return {each["item"]["text"]: each["truth"] for each in own}

    ours, theirs = physics(found), physics(labels(EVERY[system])["labels"])
    assert len(both := ours.keys() & theirs.keys()) > 100
    assert [text for text in both if ours[text] != theirs[text]] == []
    assert "faulty" in ours.values()


def test_where_the_system_cannot_confine_no_mutant_runs_that_could_escape(home):
    project(".", **{"mine.py": "import subprocess\n" + QUICK})
    found = labels(NEITHER)
    assert (found["labels"], "No source mutant was run" in found["notes"][0]) == ([], True)
    assert run(".", "check", "mine", **NEITHER).returncode == 0
    assert "could not refuse the solver" in Path("results/mine/report.html").read_text()


def test_nor_can_a_mutant_start_a_program_there(home):
    body = f"    if steps < 0:\n        os.system('rm {home}/outside/*')\n"
    adapter = "import os\n" + QUICK.replace("    x, v = ", body + "    x, v = ")
    project(".", more="mutation: {steps: 6e6}", **{"mine.py": adapter})
    before = users_files(home)
    found = labels(NEITHER)["labels"]
    assert "crashed" in [each["truth"] for each in found if "steps < 0" in each["item"]["text"]]
    assert users_files(home) == before


@pytest.mark.parametrize("command", ["grade seats/own.py", "check mine"])
def test_a_users_seat_is_confined_too(home, command):
    project(".", more="seats: [seats/own.py]\nmutation: {steps: 1e5}")
    assert not run(".", "new-seat", "own").returncode
    with Path("seats/own.py").open("a") as seat:
        seat.write(f"{FROM_PYTHON}\nfor folder in {folders(home)}:\n    attack(folder)\n")
    before = users_files(home)
    assert run(".", *command.split()).returncode in (0, 1)
    assert users_files(home) == before


def test_so_are_a_replay_and_a_command_that_python_loads(home):
    attack = f"{FROM_PYTHON}\nfor folder in {folders(home)}:\n    attack(folder)\n"
    server = attack + (TEMPLATES / "command/solver.py").read_text()
    other = f"  other: {{command: [{sys.executable}, server.py], order: 1, features: [tethers]}}"
    faulty = attack + QUICK.replace("DRAG = 0.0", "DRAG = 0.5")
    project(".", more=other, **{"mine.py": faulty, "server.py": server})
    before = users_files(home)
    assert run(".", "check", "mine").returncode == 1
    replay = ("replay", "mine", "manufactured/limit")
    assert "(fail)" in run(".", *replay).stdout
    assert "is no saved trajectory" in run(".", *replay, "--save", "mine.py").stderr
    load = "from council import *; load_solver('other').simulate(Scene(1, [[0, 0, 0]]), 0.5, 2)"
    assert not run(".", "-c", load, program=[sys.executable]).returncode
    assert users_files(home) == before


MAKEFILE = """\
libsolver.so: solver.o
\tcc -shared -o $@ solver.o -lm
solver.o: solver.c config.h
\tcc -fPIC $(FLAGS) -include config.h -c solver.c
config.h:
\techo '#error the default' > $@
"""


@needs_cc
@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
@pytest.mark.parametrize("system", [AS_IT_IS, NO_MOUNTS], ids=["overlay", "copy"])
def test_each_card_builds_its_own_product_whatever_the_user_has_built(home, system):
    card = "{library: libsolver.so, build: make FLAGS=-DNAME=%s, order: 1, features: [tethers]}"
    says = '#define S(x) #x\n#define T(x) "built as " S(x)\nconst char *name = T(NAME);\n'
    files = C | {"Makefile": MAKEFILE, "config.h": says}
    project(".", card % "mine", f"  other: {card % 'other'}", **files)
    assert not run(".", "FLAGS=-DNAME=hand", program=["make"]).returncode
    before = users_files(home)
    for owner in ("mine", "other"):
        job = planned("build", owner)
        assert not execute(job, **system).returncode
        assert f"built as {owner}".encode() in (job.folder / "files/libsolver.so").read_bytes()
    assert users_files(home) == before


CMAKE = """\
cmake_minimum_required(VERSION 3.10)
project(mine C)
add_library(gain SHARED gain.c)
add_library(solver SHARED solver.c uses.c)
target_link_libraries(solver gain m)
"""


@needs_cc
@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
@pytest.mark.parametrize("system", [AS_IT_IS, NO_MOUNTS], ids=["overlay", "copy"])
def test_a_build_may_hold_absolute_paths_and_make_empty_folders(home, system):
    uses = """#include <stdio.h>
        double gain(void);
        __attribute__((constructor)) static void load(void) {
            fprintf(stderr, "gain %g, log %d", gain(), fopen("logs/log", "w") != NULL);
        }"""
    files = C | {"CMakeLists.txt": CMAKE, "uses.c": uses, "gain.c": "double gain() { return 1; }"}
    build = "cmake -S . -B build && cmake --build build"
    way = f"library: build/libsolver.so, build: '{build} && mkdir logs'"
    project(".", CARD.replace("python: mine.py", way), **files)
    assert not run(".", "-c", build, program=["sh"]).returncode
    edit("gain.c", "1", "2")
    before = users_files(home)
    assert "gain 2, log 1" in execute(planned(), **system).stderr
    assert users_files(home) == before


def test_a_volume_that_is_mounted_inside_the_project_is_seen(home):
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs t out; echo 2 > out/gain; exec "$@"']
    if run(".", "sh", "true", program=mounted).returncode:
        pytest.skip("this system allows no private mounts")
    project(".", **{"mine.py": "print('gain', open('out/gain').read())\n" + QUICK, "out/gain": "1"})
    (job := planned()).stage()
    words = ("sh", sys.executable, HOME / "scripts/run_job.py", job.result)
    assert "gain 2" in run(".", *words, program=mounted).stderr
