"""Edits to a copy of the package: which scenes they can reach, and that none is ever missed."""

import ast
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tissue_scenes import FEATURES

import council
from council.transports.load import bundled_card

FEATURE_FILES = bundled_card("tissue").feature_files
FILES = [name for names in FEATURE_FILES.values() for name in names]


@pytest.fixture
def copy(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(council.__file__).parent, tmp_path / "council", ignore=ignored)
    return tmp_path / "council" / "solvers" / "tissue"


def run(copy, program, **variables):
    path = os.pathsep.join(map(str, [copy.parents[2], Path(__file__).parents[2]]))
    inherited = {
        k: v for k, v in os.environ.items() if k not in ("COUNCIL_NO_CACHE", "NUMBA_CACHE_DIR")
    }
    environment = inherited | {"PYTHONPATH": path} | variables
    return json.loads(subprocess.check_output([sys.executable, "-c", program], env=environment))


SWITCH = """
import ctypes
chosen = ctypes.c_int64(-1)
broken = ctypes.CFUNCTYPE(ctypes.c_int64)(lambda: chosen.value)
"""
SURVEY = """
import json, switch
from tissue_scenes import DT, FEATURES, body
from council.solvers import tissue

def breaks(features):
    try:
        for nodes, scenes in (6, 1), (6, 3), (130, 1):
            tissue.simulate_batch([body(0, nodes, features)] * scenes, DT, 2, clamp=1.0)
    except ZeroDivisionError:
        return True
    return False

found = []
for number, feature in enumerate(%r):
    switch.chosen.value = number
    found.append([breaks(FEATURES - {feature}), breaks(FEATURES)])
print(json.dumps(found))
"""


def test_a_broken_feature_file_breaks_just_the_scenes_with_that_feature(copy):
    """Every function in a file raises when a switch names that file, so one compile serves all."""
    (copy.parents[2] / "switch.py").write_text(SWITCH)
    for number, name in enumerate(FILES):
        tree = ast.parse((copy / name).read_text(encoding="utf-8"))
        for function in [node for node in tree.body if isinstance(node, ast.FunctionDef)]:
            function.body[:0] = ast.parse(f"if broken() == {number}: raise ZeroDivisionError").body
        source = f"{ast.unparse(tree)}\nfrom switch import broken\n"
        (copy / name).write_text(source, encoding="utf-8")
    owners = [feature for feature, names in FEATURE_FILES.items() for _ in names]
    assert set(owners) == FEATURES
    # This compile also shows that no layout reaches outside its tables.
    variables = {"COUNCIL_NO_CACHE": "1", "NUMBA_BOUNDSCHECK": "1"}
    assert run(copy, SURVEY % owners, **variables) == [[False, True]] * len(FILES)


def test_feature_files_offer_nothing_but_functions(copy):
    """A constant could reach other scenes without any call."""
    trees = {path.stem: ast.parse(path.read_bytes()) for path in copy.glob("*.py")}
    imports = [
        n for tree in trees.values() for n in ast.walk(tree) if isinstance(n, ast.ImportFrom)
    ]
    for stem in (name.removesuffix(".py") for name in FILES):
        functions = {node.name for node in trees[stem].body if isinstance(node, ast.FunctionDef)}
        taken = {alias.name for n in imports if n.module.endswith(f".{stem}") for alias in n.names}
        assert taken and taken <= functions, stem


FALL = """
import json
from council import Scene
from council.solvers import tissue
from numba.core import event
with event.install_recorder("numba:run_pass") as compiled:
    speed = tissue.simulate(Scene(1, [[0, 0, 0]], force=1), 1, 1).velocities[1, 0, 0]
print(json.dumps([speed, len(compiled.buffer) == 0]))
"""


def test_the_cache_serves_an_unchanged_package_and_no_other(copy):
    assert run(copy, FALL) == [1, 0]
    assert run(copy, FALL) == [1, 1]
    force = copy / "force.py"
    source = force.read_text(encoding="utf-8")
    force.write_text(source.replace("i, whole(impulse))", "i, -whole(impulse))"), encoding="utf-8")
    os.utime(force, (0, 0))
    assert run(copy, FALL) == [-1, 0]
    force.write_text(source, encoding="utf-8")
    assert run(copy, FALL) == [1, 1]


SHARES = """
import json
from council.mutation.footprint import restorer
from council.mutation.sources import Sources
from council.transports.load import bundled_card, open_solver
card = bundled_card(%r)
solver = open_solver(card)
print(json.dumps(restorer(Sources(card), {}) is not None))
"""


def test_its_mutants_may_share_a_process(copy, numbers):
    """One word in a comment can forbid that, and triple the cost of a run."""
    assert run(copy, SHARES % numbers) is True
