import os
import py_compile
import sys
from importlib import import_module
from pathlib import Path

import pytest
from adapters import NODE, card, python, write

from council.errors import InputError
from council.transports.load import open_solver


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def value(solver):
    return solver.simulate(NODE, 0.1, 1).positions[0, 0, 0]


def replace_unnoticed(name, old, new):
    """An edit that keeps the file's size and date."""
    before = Path(name).stat()
    Path(name).write_text(Path(name).read_text().replace(old, new))
    os.utime(name, ns=(before.st_atime_ns, before.st_mtime_ns))


IMPORTS = {
    "at the top": ("helper.py", "import helper", "x = helper.X"),
    "in the call": ("helper.py", "", "import helper; x = helper.X"),
    "by name": ("helper.py", "import importlib", "x = importlib.import_module('helper').X"),
    "namespace package": ("parts/helper.py", "", "from parts.helper import X as x"),
    "own search path": (
        "lib/helper.py",
        "import os, sys; sys.path.insert(0, os.path.dirname(__file__) + '/lib')",
        "import helper; x = helper.X",
    ),
}


@pytest.mark.parametrize(("file", "head", "body"), IMPORTS.values(), ids=IMPORTS)
def test_two_solvers_with_equal_names_keep_their_own_code(file, head, body):
    path, solvers = list(sys.path), []
    for number in (1, 2):
        write(f"{number}/{file}", f"X = {number}")
        solvers.append(open_solver(python(body, head, f"{number}/mine.py")))
    assert [value(solver) for solver in solvers * 2] == [1, 2, 1, 2]
    assert sys.path == path
    assert not {"mine", "helper", "parts"} & set(sys.modules)


def test_the_callers_module_of_the_same_name_is_neither_used_nor_lost(monkeypatch):
    write("theirs/shared_name.py", "X = 1")
    write("shared_name.py", "X = 2")
    monkeypatch.syspath_prepend("theirs")
    theirs = import_module("shared_name")
    assert value(open_solver(python("import shared_name; x = shared_name.X"))) == 2
    assert sys.modules.pop("shared_name") is theirs


def test_a_helper_keeps_its_state_between_calls():
    write("helper.py", "calls = []")
    solver = open_solver(python("import helper; helper.calls.append(0); x = len(helper.calls)"))
    assert [value(solver), value(solver)] == [1, 2]


@pytest.mark.parametrize("source", ["src/pkg/mine.py", "pkg.mine"])
def test_an_adapter_in_a_package_imports_relatively(source):
    folder = "src/pkg" if source.endswith(".py") else "pkg"
    write(f"{folder}/__init__.py", "")
    write(f"{folder}/helper.py", "X = 7")
    python("x = X", "from .helper import X", f"{folder}/mine.py")
    assert value(open_solver(card(python=source))) == 7


@pytest.mark.parametrize("name", ["my-solver.v2.py", "json.py", "council.py", "a b/é.py"])
def test_any_file_name_serves(name):
    assert value(open_solver(python("x = json.loads('4')", "import json", name))) == 4


def test_an_adapter_can_wrap_another_solver():
    inner = python("import helper; x = helper.X", name="inner/mine.py")
    write("inner/helper.py", "X = 5")
    head = f"""
        from council.contract.particles.card import ParticleCard
        from council.transports.load import open_solver
        inner = open_solver(ParticleCard.model_validate_json({inner.model_dump_json()!r}))
    """
    assert value(open_solver(python("x = 2 * inner.simulate(scene, dt, steps)[0]", head))) == 10


def test_stale_bytecode_is_never_run():
    write("helper.py", "X = 10")
    mine = python("x = helper.X + 1", "import helper")
    for name in ("mine.py", "helper.py"):
        py_compile.compile(name, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    replace_unnoticed("helper.py", "10", "20")
    replace_unnoticed("mine.py", "X + 1", "X + 2")
    assert value(open_solver(mine)) == 22


def test_dataclasses_and_pickle_find_the_adapters_module():
    head = """
        from __future__ import annotations
        import dataclasses, pickle
        @dataclasses.dataclass
        class State:
            x: float
    """
    assert value(open_solver(python("x = pickle.loads(pickle.dumps(State(3))).x", head))) == 3


def test_numbas_cache_never_serves_a_callee_that_was_edited():
    kernel = "import numba\n{}\n@numba.njit(cache=True)\ndef {}():\n    return {}\n"
    write("law.py", kernel.format("", "law", "1.0"))
    mine = python("x = step()", kernel.format("from law import law", "step", "law()"))
    before = os.environ.get("NUMBA_CACHE_DIR")
    assert value(open_solver(mine)) == 1
    replace_unnoticed("law.py", "1.0", "2.0")
    assert value(open_solver(mine)) == 2
    assert os.environ.get("NUMBA_CACHE_DIR") == before


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "there is no file mine.py in"),
        ("x = 1\ndef simulate(:", r"mine.py:2: invalid syntax"),
        ("import broken", r"broken.py:1: '\(' was never closed"),
        ("def step(): ...", "defines no function `simulate"),
        ("\nimport absent", "mine.py:2: ModuleNotFoundError on import: No module named 'absent'"),
        ("raise SystemExit(0)", "mine.py:1: SystemExit"),
        ("\0", "null bytes"),
    ],
)
def test_an_adapter_that_cannot_load_is_explained(source, message):
    write("broken.py", "(")
    if source:
        write("mine.py", source)
    with pytest.raises(InputError, match=message):
        open_solver(card(python="mine.py"))
