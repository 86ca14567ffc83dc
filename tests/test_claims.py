"""A verdict claims only what was run, on as many threads as a user would, and keeps no secret."""

import json
import re
from pathlib import Path

import pytest
from adapters import TEMPLATES, needs_cc
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import CARD, QUICK, execute, files_in, planned, project, run
from verdicts import verdict

from council.contract.particles.card import ParticleCard
from council.domains.particles.seats.metamorphic import MOST_NODES
from council.errors import Runaway
from council.report.private import HIDDEN, without_private
from council.seats.runner import Runner
from council.seats.sensitivity.analyse import analyse
from council.seats.sensitivity.conditions import conditions
from council.transports.load import bundled_card, open_solver, reference

FORCED = """\
import numpy as np

def simulate(scene, dt, steps):
    print("RUN", steps, len(scene.mass))
    gain = np.where(np.arange(steps) < ONSET, 1, 2)[:, None, None]
    kicks = dt * gain * scene.force(dt * np.arange(steps)) / scene.mass[:, None]
    v = np.cumsum([scene.velocity, *kicks], axis=0)
    return np.cumsum([scene.position, *(dt * v[1:])], axis=0), v
"""
PRANGE = """\
import numba
import numpy as np

@numba.njit(parallel=True)
def shares(count):
    done = np.zeros(count)
    for node in numba.prange(count):
        done[node] = 1 + 0.01 * numba.get_thread_id()
    return done
"""


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    (tmp_path / "my project").mkdir()
    monkeypatch.chdir(tmp_path / "my project")


def published():
    return json.loads(Path("results/mine/verdict.json").read_bytes())


def test_the_limits_of_what_was_checked_are_those_of_the_runs():
    refusing = "    if steps > 3000 or len(scene.mass) > 50:\n        raise Unsupported('big')\n"
    adapter = FORCED.replace("    print(", refusing + "    print(").replace("ONSET", "10**9")
    head = "from council import Unsupported\n"
    project(".", CARD.replace("tethers", "force"), **{"mine.py": head + adapter})
    assert run(".", "check", "mine").returncode == 3
    logs = "".join(path.read_text() for path in Path().glob("results/store/mine/*/*/log"))
    runs = [tuple(map(int, line)) for line in re.findall(r"RUN (\d+) (\d+)", logs)]
    gaps = {gap["topic"]: gap["text"] for gap in published()["unchecked"]}
    claimed = re.search(r"runs over ([\d,]+) steps; over (\d+) nodes", gaps["Beyond the envelope"])
    assert int(claimed[1].replace(",", "")) == max(steps for steps, _ in runs)
    assert int(claimed[2]) in {nodes for _, nodes in runs}
    assert "springs" not in gaps["Beyond the envelope"]
    assert gaps["Threads"] == "any number but 1 and 2."


def metamorphic():
    done = execute(job := planned("metamorphic"))
    assert not done.returncode, done.stderr
    return {check["id"]: check for check in json.loads(job.result.read_bytes())["checks"]}


def test_a_fault_that_sets_in_late_is_found_without_tethers_too():
    project(".", CARD.replace("tethers", "force"), **{"mine.py": FORCED.replace("ONSET", "5000")})
    assert metamorphic()["time-translation"]["outcome"] == "fail"


def test_a_prange_kernel_that_is_wrong_on_two_threads_fails():
    adapter = QUICK.replace("/ scene.mass)", "/ scene.mass * shares(len(scene.mass)))")
    project(".", **{"mine.py": PRANGE + adapter})
    check = metamorphic()["repeat"]
    assert (check["outcome"], check["message"][:27]) == ("fail", "On one thread in place of 2")


@needs_cc
@pytest.mark.parametrize(("error", "outcome"), [("0", "pass"), ("1e-3", "fail")])
def test_so_does_an_openmp_kernel(error, outcome):
    wrapper = f"""
        #include <omp.h>
        #define council_simulate serial
        #include "solver.c"
        #undef council_simulate
        int council_simulate(const council_scene *s, double dt, int64_t n, council_result *r) {{
            double step = dt;
            #pragma omp parallel
            if (omp_get_thread_num() == 1) step *= 1 + {error};
            return serial(s, step, n, r);
        }}"""
    files = {name: (TEMPLATES / "c" / name).read_text() for name in ("solver.c", "council.h")}
    way = "library: l.so, build: cc -O2 -fopenmp -shared -fPIC -o l.so omp.c -lm"
    project(".", CARD.replace("python: mine.py", way), **files, **{"omp.c": wrapper})
    assert metamorphic()["repeat"]["outcome"] == outcome


def test_no_published_file_holds_a_path_or_a_secret(tmp_path):
    broken = """
def simulate(scene, dt, steps, licence_key, server, data):
    if len(scene.mass) > 50:
        raise OSError(f"{licence_key} and {server} refused in {__file__}, {np.__file__}, {data}")
    return plain(scene, dt, steps)
"""
    adapter = QUICK.replace("def simulate", "def plain") + broken
    options = f"licence_key: K-12345, server: {{apiToken: t0ps3cret}}, data: '{tmp_path}/a b/c.h5'"
    card = CARD.replace("mine.py", f"'{Path.cwd()}/mine.py', options: {{{options}}}")
    project(".", card, **{"mine.py": adapter})
    assert run(".", "check", "mine").returncode == 1
    files = files_in("results/mine", but=())
    assert b"refused in ./mine.py" in files["verdict.json"][0]
    for name, (content, _) in files.items():
        for private in ("K-12345", "t0ps3cret", str(tmp_path), "site-packages/numpy", "a b/"):
            assert private.encode() not in content, (name, private)
    assert published()["card"]["options"]["licence_key"] == HIDDEN


def cleaned(text, **keys):
    card = ParticleCard(**{"command": "./sim", "order": 1, "features": ["force"]} | keys)
    return without_private(verdict().model_copy(update={"card": card, "claim": text}), card)


NAMES = st.from_regex(r"[a-z][\w.-]{0,8}", fullmatch=True)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(NAMES, min_size=2, max_size=5), st.sampled_from(["", "in ", "('", "=", " -I"]))
def test_any_absolute_path_keeps_its_last_name_alone(names, before):
    assert cleaned(f"{before}/srv/{'/'.join(names)}").claim == f"{before}…/{names[-1]}"


@pytest.mark.parametrize(
    "text", ["4 N·s/m", "0.5 /s", "m/s/s", "a / b", "x[i]/m/dt", "out/a/b", "https://a.org/b/c"]
)
def test_units_formulas_and_relative_paths_stay(text):
    assert cleaned(text).claim == text


@pytest.mark.parametrize(
    "keys",
    [
        {"command": "./sim --api-key abcd1234"},
        {"command": ["./sim", "--password=abcd1234"]},
        {"build": "LICENSE_TOKEN=abcd1234 make"},
        {"options": {"args": ["--token", "abcd1234"]}},
        {"options": {"extra": "-v --password=abcd1234"}},
        {"options": {"authorization": "abcd1234", "licenseserver": "abcd1234"}},
        {"options": {"db": "postgres://bob:abcd1234@db/x"}},
        {"options": {"hosts": [{"PASSWORD": "abcd1234"}]}},
    ],
)
def test_a_secret_is_hidden_wherever_the_card_gives_it(keys):
    assert "abcd1234" not in cleaned("bad abcd1234", **keys).model_dump_json()


@pytest.mark.parametrize("word", ["pass", "user", "limit", "most"])
def test_a_secret_that_is_a_word_of_the_format_leaves_the_verdict_readable(word):
    found = cleaned(f"bad {word}", command=["./sim", "--password", word])
    assert (found.outcome, found.claim) == ("pass", f"bad {HIDDEN}")
    assert found.card.command[-1] == HIDDEN


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("sqlite:////srv/alice/a.db", "sqlite:…/a.db"),
        ("file:///srv/alice/a.db", "file:…/a.db"),
        ("-isystem/srv/alice/inc", "-isystem…/inc"),
        ("//srv/alice/x", "…/x"),
        ("/scratch", "…/scratch"),
        ("x=/srv/alice/My Runs/case 1/m.txt", "x=…/m.txt"),
    ],
)
def test_a_path_in_an_option_is_hidden_however_it_is_spelt(given, shown):
    assert cleaned("", options={"data": given}).card.options == {"data": shown}


def test_the_sensitivity_study_keeps_its_scenes_small_and_owns_up_to_a_stop():
    euler, sizes = open_solver(bundled_card("euler")), []

    def simulate(run):
        sizes.append(len(run.scene.mass))
        return euler.solve(run)

    def stopped(*_):
        raise Runaway("it gave no answer within its time")

    assert conditions(Runner(euler.card, simulate)).influences
    assert max(sizes) <= MOST_NODES
    made = verdict(sensitivity=analyse(euler.card, stopped, reference))
    assert any("no answer within its time" in gap.text for gap in made.unchecked)
