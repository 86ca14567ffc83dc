"""An equation's text: its derivatives, its limits, and what is said of a bad one."""

import re
from pathlib import Path

import numpy as np
import pytest
import sympy
from pde_codes import card_of
from projects import write

from council.domains.pde.card import PdeCard
from council.domains.pde.problem import SOURCE, Problem
from council.domains.pde.scenes import draw, scattered, scenes
from council.domains.pde.study import PdeStudy
from council.domains.pde.symmetries import is_linear, symmetries
from council.errors import InputError
from council.jobs.config import read_project

PLANE = {
    "python": "a.py",
    "box": {"x": [0.5, 1], "y": [1, 2]},
    "parameters": {"k": [1, 2]},
    "boundaries": ["dirichlet"],
    "order": 2,
}


def random_text(random, depth, derivatives=2):
    if depth == 0:
        return str(random.choice(["u", "u", "v", "x", "y", "t", "k", "2"]))
    forms = ["({} + {})", "({} - {})", "{}*{}", "{}/(2 + sin({}))", "(3 + cos({}))**({})"]
    forms += ["tanh({})", "exp(-{})", "log(2 + tanh({}))", "sqrt(2 + cos({}))"]
    if derivatives:
        forms += ["dx({})", "dy({})", "laplacian({})"] * 2
    form = str(random.choice(forms))
    left = derivatives - form.startswith(("d", "lap"))
    return form.format(*(random_text(random, depth - 1, left) for _ in range(form.count("{}"))))


@pytest.mark.parametrize("seed", range(12))
def test_the_source_is_what_sympy_makes_of_the_equation(seed):
    text = f"dt(u*v) + {random_text(np.random.default_rng(seed), 3)}"
    card = PdeCard(**PLANE, equations={"u": text, "v": "dt(v) - u"})
    problem = draw(card, scenes(card)[0], "test")
    x, y, t = variables = sympy.symbols("x y t")
    scope = {"x": x, "y": y, "t": t, **problem.parameters}
    for field, waves in problem.waves.items():
        angles = waves.wavenumbers @ variables + waves.phases
        scope[field] = waves.level + waves.amplitudes @ list(map(sympy.sin, angles))
    for variable in variables:
        scope[f"d{variable}"] = lambda inner, variable=variable: sympy.diff(inner, variable)
    scope["laplacian"] = lambda inner: sympy.diff(inner, x, x) + sympy.diff(inner, y, y)
    oracle = sympy.lambdify(variables, sympy.sympify(text, scope), cse=True)
    points = scattered(problem)
    assert np.allclose(problem.true(SOURCE, "u")(points), oracle(*points), rtol=1e-9, atol=1e-9)


def test_the_source_on_the_axis_is_its_limit():
    card = card_of("cylinder_radial")
    problem = draw(card, scenes(card)[0], "test")
    on_axis, beside = problem.given(SOURCE, "u")(np.array([[0, 1e-4], [0.1, 0.1]]))
    assert on_axis == pytest.approx(beside, rel=1e-6)


def test_a_problem_survives_json():
    card = card_of("shallow_water")
    problem = draw(card, scenes(card)[0], "test")
    again, points = Problem.from_json(problem.to_json()), scattered(problem)
    assert (again.true(SOURCE, "H")(points) == problem.true(SOURCE, "H")(points)).all()


@pytest.mark.parametrize("name", ["crank_nicolson", "explicit_2d", "heat_3d", "poisson_sparse"])
def test_every_side_meets_every_kind_of_wall(name):
    card = card_of(name)
    for side in scenes(card)[0].walls:
        assert {scene.walls[side] for scene in scenes(card)} == set(card.boundaries)


@pytest.mark.parametrize(
    ("name", "claims", "found", "linear"),
    [
        ("explicit_2d", {}, {"mirrored in x", "mirrored in y", "with x and y exchanged"}, True),
        ("burgers_muscl", {}, {"mirrored in x", "shifted in x"}, False),
        ("burgers_muscl", {"ranges": {"u": [1, 2]}}, {"shifted in x"}, False),
        ("variable_conductivity", {}, set(), True),
        ("cylinder_rz", {}, {"mirrored in z"}, True),
    ],
)
def test_symmetries_follow_from_the_equation(name, claims, found, linear):
    card = card_of(name, **claims)
    problem = draw(card, scenes(card)[0], "test")
    every = symmetries(card, problem, 0)
    assert {each.text for each in every if each.id != "unit-rescale"} == found
    assert is_linear(problem) == linear


def refusal(tmp_path, monkeypatch, **keys):
    monkeypatch.chdir(tmp_path)
    card = PLANE | {"domain": "pde", "equations": {"u": "dt(u) - k*laplacian(u)"}} | keys
    lines = [f"    {key}: {value!r}" for key, value in card.items()]
    write(".", {"config/config.yaml": "\n".join(["solvers:", "  a:", *lines])})
    with pytest.raises(InputError) as error:
        card = read_project().subject("a").card
        for scene in scenes(card):
            PdeStudy.of(card, "short", draw(card, scene, "test"))
    return str(error.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("dt(u) - K*laplacian(u)", "`K` is unknown; did you mean `k`?"),
        ("dt(dt(u)) - laplacian(u)", "second time derivative; add a field"),
        ("dt(u) - dz(u)", "`dz` is no function"),
        ("dt(u) = laplacian(u)", "move every term to the left"),
        ("dt(u) - u^2", "write a power as `**`"),
        ("dt(u) - 2u", "write each product with `*`"),
        ("dt(u) - dx(u, 2)", "nest it"),
        ("dt(u) - dx(laplacian(laplacian(u)))", "over 4 derivatives"),
        ("k*x", "holds no field"),
        ("dt(u) - log(u)", "give `ranges`"),
        ("dt(u) - 9**9**9**9", "is not finite"),
        ('open("written", "w").close() + u', "is no formula"),
        ('__import__("os") + u', "is no function"),
    ],
)
def test_a_bad_equation_is_refused_with_its_remedy(tmp_path, monkeypatch, text, words):
    assert words in refusal(tmp_path, monkeypatch, equations={"u": text})
    assert not Path("written").exists()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"max_dt": "h**2/D"}, r"line \d+: solvers.a.max_dt: .*`D` is unknown"),
        ({"max_dt": "h/k", "parameters": {"k": [-1, 1]}}, "must be positive, so use abs"),
        ({"ranges": {"v": [0, 1]}}, "`ranges` names v"),
        ({"box": {"x": [1, 0]}}, "lower end first"),
        ({"parameters": {"k": [1, 2], "lambda": 1}}, "`lambda` cannot be a name"),
        ({"parameters": {"k": [1, 2], "x": 1}}, "`x` names two"),
        ({"boundaries": {"x": ["neumann"]}}, "one for each of"),
        ({"boundaries": ["dirichlett"]}, "dirichlet"),
        ({"equations": {"u": "-laplacian(u)"}, "max_dt": 0.1}, "it is steady"),
        ({"equations": {"u": "dt(u) - x*u"}, "boundaries": ["periodic"]}, "not periodic in x"),
    ],
)
def test_a_bad_card_is_refused_with_its_remedy(tmp_path, monkeypatch, keys, words):
    assert re.search(words, refusal(tmp_path, monkeypatch, **keys))


@pytest.mark.parametrize(
    "text",
    [
        "u+" * 2000 + "u",
        "-" * 1900 + "u",
        "(" * 900 + "u" + ")" * 900,
        "laplacian(laplacian(" + "*".join(f"sin({n}*u)" for n in range(1, 150)) + "))",
    ],
    ids=["long", "signs", "brackets", "product"],
)
def test_a_huge_equation_is_refused(tmp_path, monkeypatch, text):
    message = refusal(tmp_path, monkeypatch, equations={"u": text})
    assert re.search("too large|cannot be read", message)
    assert len(message) < 400
