import json
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from projects import CARD, QUICK, project, write

from council import Scene, load_solver
from council.errors import InputError
from council.jobs.config import read_project
from council.jobs.config_model import Config, schema, solver_config
from council.jobs.files import HOME
from council.report.verdict import Verdict

MINE = "solvers:\n  mine:\n    python: mine.py\n    order: 1\n    features: [tethers]\n"
LAUGHS = "a0: &a0 [x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12)
)


@pytest.fixture(autouse=True)
def _elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read(text):
    write(".", {"config/config.yaml": text})
    return read_project()


def test_a_file_may_have_a_long_path():
    path = "deep/" * 60 + "own.py"
    write(".", {path: ""})
    assert read(MINE + f"seats: [{path}]").seats == {"own": Path(path)}


def test_the_shortest_card_is_enough_and_1e4_is_a_number():
    found = read(MINE + "    envelope: {position: 1e4, speed: 500}\n    options: {h: 1e-3, n: 010}")
    assert list(found.subjects) == ["mine"]
    assert found.subject("mine").card.envelope.position == 10_000
    assert found.subject("mine").card.options == {"h": 0.001, "n": 10}


@pytest.mark.parametrize("name", ["no", "2024", "1e4", "null", "my solver 2.0", "löser", "c++"])
def test_a_name_stays_as_it_was_written(name):
    assert list(read(f"solvers:\n  {name}: {CARD}").subjects) == [name]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (MINE + "    ordr: 2", "line 6: solvers.mine.ordr: unknown key; did you mean `order`?"),
        (MINE + "    envelope: {sped: 1}", "solvers.mine.envelope.sped: unknown key; did you mean"),
        (MINE + "tabels: {}", "line 6: tabels: unknown key; did you mean `tables`?"),
        (MINE + "    order: 2", "line 6: `order` is given a second time, after line 4"),
        (MINE.replace("order: 1", "order: true"), "line 4: solvers.mine.order: give a number"),
        (MINE.replace("order: 1", "order: 1.5"), "line 4: solvers.mine.order: give a valid int"),
        (MINE.replace("    order: 1\n", ""), "line 2: solvers.mine.order: this is required"),
        (MINE.replace("[tethers]", "tethers"), "line 5: solvers.mine.features: give a list"),
        (MINE.replace("tethers", "tether"), "solvers.mine.features.0: give 'springs', "),
        (MINE + "    numbers: {position: -1}", "numbers.position: give greater than 0, not -1"),
        (MINE + "    numbers: double", "numbers: give 'float64' or 'float32', not 'double'"),
        (MINE + "    envelope: {speed: .nan}", "envelope.speed: give a finite number"),
        (MINE + "    velocities: none\n    exact: [restart]", "remove restart from `exact`"),
        (MINE + "    library: a.so", "give exactly one of"),
        (MINE + "    experiments: [beam]", "declare beam under `experiments`, or choose from"),
        (MINE + "accepted: none.yaml", "line 6: accepted: there is no file none.yaml"),
        (MINE + f"accepted: {'é' * 200}", "accepted: there is no file é"),
        (MINE + r'conda: "\U00110000"', "escape that is no character"),
        (MINE + r'conda: "\U99999999"', "escape that is no character"),
        (MINE + "seats: [none.py]", "seats.0: there is no file none.py"),
        (MINE + "engines: [rk4, rk5]", "engines.1: no bundled solver is called 'rk5'"),
        (MINE.replace("python: mine.py", "command: a 'b"), "No closing quotation"),
        (MINE.replace("mine:", "a/b:"), "line 2: solvers.a/b: a name becomes a folder"),
        (MINE.replace("mine:", "<b>x:"), "a name becomes a folder"),
        (MINE.replace("mine:", "=SUM(1):"), "a name becomes a folder"),
        (MINE.replace("mine:", "..:"), "a name becomes a folder"),
        (MINE.replace("mine:", "Store:"), "results/Store has another use"),
        (MINE + f"  Mine: {CARD}", "line 6: solvers.Mine: some disks cannot tell it from mine"),
        ("solvers: {a: {bundled: tisue}}", "solvers.a.bundled: no bundled solver is called"),
        ("solvers: [mine]", "solvers: give `key: value` pairs"),
        ("- solvers", "give `key: value` pairs"),
        ("", "list `solvers` or `tables`"),
        ("solvers:\n\tmine: {}", "line 2: "),
        ("solvers: !!python/name:os.system x", "only plain values are read"),
        pytest.param("solvers: &a {b: *a}", "too many", id="cycle"),
        pytest.param(LAUGHS, "too many", id="aliases"),
        pytest.param("[" * 5000, "levels", id="deep"),
        pytest.param("#" * 1_000_001, "is over 1,000,000 bytes", id="large"),
    ],
)
def test_an_error_names_the_file_the_place_and_the_remedy(text, said):
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith("config/config.yaml")
    assert said in str(error.value)


def test_what_the_first_release_read_keeps_its_meaning():
    options = "{a:{b: [1_000, 2027-01-02, no, =, 1:30]}, c: .5, d: ~, e: -.inf}"
    found = read(f"{MINE}    options: {options}").subject("mine").card.options
    texts = ["1_000", "2027-01-02", "no", "=", "1:30"]
    assert found == {"a": {"b": texts}, "c": 0.5, "d": None, "e": -float("inf")}


def test_anchors_and_merges_work():
    found = read(f"solvers:\n  a: &a {CARD}\n  b: {{<<: *a, order: 2}}")
    assert [subject.card.order for subject in found.subjects.values()] == [1, 2]


def test_keys_beside_a_bundled_card_replace_only_themselves():
    found = read("solvers: {a: {bundled: dead-zone, envelope: {speed: 2}}}").subject("a").card
    assert (found.envelope.speed, found.envelope.displacement) == (2, 0.2)


def test_with_no_config_the_bundled_one_is_read_with_its_experiments():
    found = read_project()
    assert list(found.subjects) == ["tissue", "dead-zone", "dormand-prince", "fin"]
    tissue, dead_zone, *_ = found.subjects.values()
    assert tissue.accepted and tissue.use.phenomena
    assert all(path.is_file() for each in tissue.experiments.values() for path in each.files())
    assert not (dead_zone.experiments or dead_zone.use.phenomena)


def test_a_users_solvers_take_nothing_over_from_the_bundled_ones(tmp_path, monkeypatch):
    write(tmp_path, {"own.yaml": f"solvers: {{tissue: {CARD}}}"})
    monkeypatch.chdir(HOME)
    (subject,) = read_project([tmp_path / "own.yaml"]).subjects.values()
    assert subject.card.python == "mine.py"
    assert not (subject.experiments or subject.accepted or subject.use.phenomena)


def test_a_solver_may_have_a_budget_of_its_own():
    subjects = read_project([HOME / "config/engines.yaml"], alone=True).subjects
    assert subjects["tissue-32"].mutation.steps == 100_000_000
    assert subjects["pymunk"].mutation.steps == 400_000


def test_a_file_that_gives_no_solvers_keeps_them(tmp_path, monkeypatch):
    write(tmp_path, {"own.yaml": "mutation: {steps: 1e6}"})
    monkeypatch.chdir(HOME)
    found = read_project([tmp_path / "own.yaml"])
    assert found.mutation.steps == 1_000_000
    assert found.subject("tissue").accepted


@pytest.mark.parametrize("section", ["plain.yaml", "keyed.yaml", "{mine: FOUND}"])
def test_accepted_findings_stand_in_place_or_in_a_file_with_or_without_their_key(section):
    found = "{a/b: {reason: known, bound: 2}}"
    write(".", {"plain.yaml": f"mine: {found}", "keyed.yaml": f"accepted: {{mine: {found}}}"})
    subject = read(f"{MINE}accepted: {section.replace('FOUND', found)}").subject("mine")
    assert subject.accepted["a/b"].bound == 2


def test_declared_experiments_go_to_each_solver_that_lists_none():
    beam = json.dumps(str(HOME / "config/experiments/silicone-beam.yaml"))
    found = read(f"{MINE}  b: {{bundled: rk4, experiments: []}}\nexperiments: {{own: {beam}}}")
    assert [list(subject.experiments) for subject in found.subjects.values()] == [["own"], []]


def test_load_solver_prefers_the_working_directorys_config():
    write(".", {"config/config.yaml": f"solvers: {{tissue: {CARD}}}", "mine.py": QUICK})
    assert load_solver("tissue").card.python == "mine.py"
    assert load_solver("rk4").card.order == 4
    x, _ = load_solver("tissue").simulate(Scene(1, [[0, 0, 0]], [[2, 0, 0]]), 0.5, 2)
    np.testing.assert_array_equal(x[:, 0, 0], [0, 1, 2])
    with pytest.raises(InputError, match="no bundled solver is called 'other'"):
        load_solver("other")


@pytest.mark.parametrize("name", ["config", "verdict"])
def test_the_schemas_are_those_of_the_models(name):
    current = schema() if name == "config" else Verdict.model_json_schema()
    kept = json.loads((HOME / f"workflow/schemas/{name}.schema.json").read_bytes())
    assert kept == current, "run scripts/write_schemas.py"


WORDS = st.sampled_from(
    [*solver_config("particles").model_fields, *Config.model_fields, "mine.py", "tethers"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
CONFIGS = st.one_of(
    st.builds(
        lambda keys, top: yaml.safe_dump({"solvers": {"a": yaml.safe_load(CARD) | keys}} | top),
        st.dictionaries(
            st.sampled_from(list(solver_config("particles").model_fields)), VALUES, max_size=1
        ),
        st.dictionaries(st.sampled_from(list(Config.model_fields)), VALUES, max_size=1),
    ).map(str.encode),
    st.builds(
        lambda at, text: (MINE[:at] + text + MINE[at:]).encode(),
        st.integers(0, 70),
        st.text("{}[]:,&*!|>'\"%@`#-?<\\ \n\ta0"),
    ),
    st.binary(max_size=30),
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(CONFIGS)
def test_any_config_is_read_or_refused_by_name(tmp_path_factory, content):
    with chdir(project(tmp_path_factory.getbasetemp() / "fuzz")):
        Path("config/config.yaml").write_bytes(content)
        try:
            assert read_project().subjects
        except InputError as error:
            assert str(error).startswith(("config/config.yaml", "mine.py"))
