"""What only running reveals: a result is reused until something that it used has changed."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from adapters import TEMPLATES, needs_cc
from projects import QUICK, edit, execute, planned, project, rerun, run, stored, write
from systems import AS_IT_IS, NO_MOUNTS, NO_TRACE

from council.jobs.files import RESULTS

SERVER = (TEMPLATES / "command/solver.py").read_text()
C = {name: (TEMPLATES / "c" / name).read_text() for name in ("solver.c", "council.h")}
SERVE = f"exec {sys.executable} server.py"
either_view = pytest.mark.parametrize("system", [AS_IT_IS, NO_MOUNTS], ids=["overlay", "copy"])


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "project", {"notes.md": "1", "server.py": SERVER}))


def card(way):
    return f"{{{way}, order: 1, features: [tethers]}}"


def holds():
    return planned().result.exists()


def examined(system=AS_IT_IS):
    done = execute(planned(), **system)
    assert not done.returncode, done.stderr
    edit("notes.md", "1", "11")
    assert holds()


def program(name, text):
    write(".", {name: f"#!/bin/sh\n{text}\n"})
    Path(name).chmod(0o755)


def compile_c(line):
    subprocess.run(f"cc {line}", shell=True, check=True)


@pytest.mark.parametrize(
    ("code", "file"),
    [
        ("sys.path.insert(0, 'lib'); importlib.import_module('law')", "lib/law.py"),
        ("runpy.run_path('lib/law.py')", "lib/law.py"),
        ("try: importlib.import_module('fa' + 'st')\nexcept ImportError: pass", "fast.py"),
        ("open('params').read()", "params"),
        ("open('results/gain.txt').read()", "results/gain.txt"),
        ("open('../outside/gain').read()", "../outside/gain"),
        ("(Path(__file__).resolve().parents[1] / 'outside/gain').read_text()", "../outside/gain"),
        ("os.path.exists('override.txt')", "override.txt"),
        ("os.path.getmtime('params')", "params"),
        ("subprocess.run(['test', 'params', '-nt', 'mine.py'])", "params"),
        ("list(Path('lib').glob('*.cal'))", "lib/new.cal"),
        ("sqlite3.connect('file:params?mode=ro', uri=True)", "params"),
        ("ctypes.CDLL(None).open(b'params', 0)", "params"),
        ("subprocess.run(['cat', '../outside/gain'])", "../outside/gain"),
        ("os.rename('params', 'moved'); open('moved').read()", "params"),
        (
            "link = tempfile.mkdtemp() + '/l'; os.symlink(Path('lib').absolute(), link)\n"
            "open(link + '/law.py').read()",
            "lib/law.py",
        ),
    ],
)
def test_a_file_that_python_uses_in_any_way_is_an_input(code, file):
    head = "import ctypes, importlib, os, runpy, sqlite3, subprocess, sys, tempfile\n"
    data = dict.fromkeys(["lib/law.py", "params", "results/gain.txt", "../outside/gain"], "K = 1")
    project(".", **{"mine.py": f"{head}from pathlib import Path\n{code}\n{QUICK}"}, **data)
    examined()
    write(".", {file: "K = 2"})
    assert not holds()


@either_view
def test_plain_python_reruns_for_nothing_else_and_a_revert_is_free(system, monkeypatch):
    head = "import mujoco, numba, scipy.linalg, os\nos.getenv('GAIN')\nopen('data/gain').read()\n"
    head += "open('logs/steps.txt', 'a').write('step')\nopen('new.txt', 'w')\n"
    project(".", **{"mine.py": head + QUICK, "data/gain": "1", "logs/steps.txt": "", "old/a": ""})
    monkeypatch.setenv("GAIN", "a-secret")
    examined(system)
    write(".", {"other.py": "", "new.txt": "", "data/more": "", "logs/steps.txt": "mine"})
    shutil.rmtree("old")
    edit("mine.py", "import", "# a remark\nimport")
    monkeypatch.setenv("OTHER", "1")
    assert holds()
    assert not any(b"a-secret" in path.read_bytes() for path in RESULTS.rglob("*.json"))
    with monkeypatch.context() as shell:
        shell.setenv("GAIN", "2")
        assert not holds()
    edit("data/gain", "1", "2")
    assert not holds()
    edit("data/gain", "2", "1")
    assert holds()


@pytest.mark.parametrize(
    "code", ["dict(os.environ)", "os.system('true')", "os.environb.get(b'OTHER')"]
)
def test_code_that_could_read_any_variable_depends_on_them_all(code, monkeypatch):
    project(".", **{"mine.py": f"import os\n{code}\n{QUICK}"})
    examined()
    monkeypatch.setenv("SHLVL", "9")
    assert holds()
    monkeypatch.setenv("OTHER", "1")
    assert not holds()


def test_a_program_that_starts_during_an_errand_of_the_council_is_still_watched():
    code = """
import subprocess
from council.launcher.notes import unwatched
script = subprocess.Popen(["sh", "-c", "read go; exec cat params"], stdin=subprocess.PIPE)
with unwatched():
    script.communicate(b"go")
"""
    project(".", **{"mine.py": code + QUICK, "params": "1"})
    examined()
    edit("params", "1", "2")
    assert not holds()


def test_a_link_that_is_pointed_elsewhere_is_seen():
    head = "import os\nopen(os.path.realpath('current/gain')).read()\n"
    project(".", **{"mine.py": head + QUICK, "one/gain": "1", "two/gain": "2"})
    Path("current").symlink_to("one")
    examined()
    Path("current").unlink()
    Path("current").symlink_to("two")
    assert not holds()


def test_an_edit_inside_an_installed_package_is_seen(tmp_path, monkeypatch):
    write(tmp_path, {"site-packages/engine/__init__.py": "from . import law"})
    write(tmp_path, {"site-packages/engine/law.py": "K = 1"})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    project(".", **{"mine.py": "import engine\n" + QUICK})
    examined()
    edit(tmp_path / "site-packages/engine/law.py", "1", "2")
    assert not holds()


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.parametrize("file", ["law.js", "node_modules/engine/index.js", "../shared/k.json"])
def test_what_a_node_script_requires_is_an_input(file):
    script = "require('./law'); require('engine'); require('../shared/k.json')"
    files = dict.fromkeys(["law.js", "node_modules/engine/index.js", "../shared/k.json"], "1")
    project(".", card("command: ./run.sh"), **files, **{"main.js": script})
    program("run.sh", f"node main.js && {SERVE}")
    examined()
    edit(file, "1", "2")
    assert not holds()


@either_view
@pytest.mark.parametrize("name", ["./a.out", "bin/sim", "on-path"])
def test_a_program_that_a_script_starts_is_an_input(name, system, tmp_path, monkeypatch):
    file = str(tmp_path / "tools/on-path") if name == "on-path" else name
    monkeypatch.setenv("PATH", f"{tmp_path}/first:{tmp_path}/tools:{os.environ['PATH']}")
    project(".", card("command: sh run.sh"), **{"run.sh": f"{name} && {SERVE}"})
    program(file, "GAIN=1")
    examined(system)
    edit(file, "1", "2")
    assert not holds()
    edit(file, "2", "1")
    program(str(tmp_path / "first/on-path"), "GAIN=2")
    assert holds() == (name != "on-path")


@needs_cc
@pytest.mark.parametrize("changed", ["library", "params", "results/gain.txt", "variable"])
def test_what_a_library_links_opens_or_asks_for_is_an_input(changed, monkeypatch):
    opens = """
        #include <stdio.h>
        double gain(void);
        __attribute__((constructor)) static void load(void) {
            gain(); fopen("params", "r"); fopen("results/gain.txt", "r");
        }"""
    files = {"opens.c": opens, "gain.c": "double gain(void) { return 1; }", "params": "1"}
    project(".", card("library: libsolver.so"), **C, **files, **{"results/gain.txt": "1"})
    compile_c("-shared -fPIC -o ../libgain.so gain.c")
    compile_c("-shared -fPIC -o libsolver.so solver.c opens.c -lm -L.. -lgain -Wl,-rpath,$PWD/..")
    examined()
    if changed == "library":
        edit("gain.c", "1", "2")
        compile_c("-shared -fPIC -o ../libgain.so gain.c")
    elif changed == "variable":
        monkeypatch.setenv("GAIN", "2")
    else:
        edit(changed, "1", "2")
    assert not holds()


@needs_cc
@either_view
def test_a_build_depends_on_all_that_its_compiler_reads(system):
    way = "library: l.so, build: cc -shared -fPIC -I../include -include k.h -o l.so solver.c -lm"
    project(".", card(way), **C, **{"../include/k.h": "#define K 1"})
    examined(system)
    assert not Path("l.so").exists()
    edit("../include/k.h", "1", "2")
    assert not holds()


@either_view
@pytest.mark.parametrize(
    ("build", "content"), [("touch gain", "K"), ("'true'", "\x7fELF"), ("'true'", "{project}")]
)
def test_a_build_never_covers_a_later_edit_with_its_own_old_copy(system, build, content):
    adapter = "print('gain', open('gain').read()[-1])\n" + QUICK
    project(".", card(f"python: mine.py, build: {build}"), **{"mine.py": adapter})
    for gain in "12":
        write(".", {"gain": content.format(project=Path.cwd()) + gain})
        assert f"gain {gain}" in execute(planned(), **system).stderr


def test_the_whole_project_as_sources_can_be_stored_and_reused():
    project(".", card("python: mine.py, sources: [.]"))
    assert not execute(planned()).returncode
    write(".", {".snakemake/log/1": "", "results/mine/verdict.json": ""})
    assert holds()
    edit("notes.md", "1", "2")
    assert not holds()


def test_what_a_server_answered_is_not_reused():
    with socket.create_server(("127.0.0.1", 0)) as server:
        head = f"import socket\nsocket.create_connection({server.getsockname()})\n"
        project(".", **{"mine.py": head + QUICK})
        assert not execute(planned()).returncode
    assert not holds()


def test_nothing_is_reused_where_the_system_cannot_trace():
    project(".")
    assert not execute(planned(), **NO_TRACE).returncode
    assert not holds()


def test_a_file_beside_a_moved_project_is_the_new_neighbour(tmp_path, monkeypatch):
    project(".", **{"mine.py": "open('../gain').read()\n" + QUICK, "../gain": "1"})
    examined()
    write(tmp_path, {"other/gain": "2"})
    monkeypatch.chdir(shutil.copytree(tmp_path / "project", tmp_path / "other/project"))
    assert not holds()


def test_a_store_serves_another_clone_in_another_environment(tmp_path):
    def clone(name):
        """With an environment of its own, whose records of scripts name its path."""
        home = tmp_path / name / "deep" if name == "b" else tmp_path / name
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", home / "env"], check=True)
        (packages,) = home.glob("env/lib/*/site-packages")
        for entry in Path(sysconfig.get_path("purelib")).iterdir():
            if entry.name.startswith("numpy-"):
                with (shutil.copytree(entry, packages / entry.name) / "RECORD").open("a") as record:
                    record.write(f"../../../bin/f2py,sha256={name},1\n")
            else:
                (packages / entry.name).symlink_to(entry)
        python = [str(home / "env/bin/python"), "-Pc", "from council.cli import main; main()"]
        return project(home / "project"), python

    (first, one), (second, other) = clone("a"), clone("b")
    assert run(first, "check", "mine", program=one).returncode == 0
    shutil.copytree(first / "results/store", second / "results/store")
    before = stored(second)
    assert run(second, "check", "mine", program=other).returncode == 0
    assert not rerun(before, second)


def test_a_solver_in_a_fork_of_its_job_gets_its_threads_and_none_of_the_jobs_files(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    looks = """if True:
        import ctypes, os, sys, numpy
        assert sys.argv[0].endswith("run_job.py")
        blas = ctypes.CDLL(numpy._core._multiarray_umath.__file__)
        assert blas.scipy_openblas_get_num_threads64_() == 2
        held = [os.path.realpath(f"/dev/fd/{number}") for number in os.listdir("/dev/fd")]
        assert not [path for path in held if "results" in path or "socket:" in path]
    \n"""
    project(".", **{"mine.py": looks + QUICK})
    examined()
