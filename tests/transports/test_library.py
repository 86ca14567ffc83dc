import numpy as np
import pytest
from adapters import NODE, busy_scene, card, isolated, library, needs_cc, write

from council import Links, Plane, Scene
from council.errors import InputError, SolverError, Unsupported
from council.transports.build import build
from council.transports.load import open_solver

pytestmark = needs_cc


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def running(body, flags="", **fields):
    return library(
        '#include <string.h>\n#include "council.h"\n'
        "int council_simulate(const council_scene *s, double dt, int64_t steps,"
        f" council_result *r) {{ {body}; return COUNCIL_OK; }}",
        flags,
        **fields,
    )


def test_every_field_of_the_header_holds_the_scenes_value():
    s = busy_scene()
    expected = {
        "nodes": 5,
        "mass[4]": s.mass[4],
        "position[14]": s.position[4, 2],
        "velocity[13]": s.velocity[4, 1],
        "springs.count": 5,
        "springs.pairs[7]": 4,
        "tethers.stiffness[4]": s.tethers.stiffness[4],
        "tethers.damping[4]": s.tethers.damping[4],
        "tethers.anchor.breaks[2]": 0.5,
        "force.breaks[0]": 0.1,
        "rings.count": 2,
        "rings.starts[2]": 7,
        "rings.nodes[3]": 4,
        "rings.stiffness[1]": 4,
        "rings.rest_area[1]": 0.6,
        "contact.stiffness": 50,
        "contact.radius[4]": s.contact.radius[4],
        "contact.indenter_radius[1]": 0.4,
        "contact.indenter.nodes": 2,
        "options[6]": ord("7"),
    }
    for name in ("stiffness", "damping", "rest_length", "cubic"):
        expected[f"springs.{name}[4]"] = getattr(s.springs, name)[4]
    body = ";".join(f"r->positions[{n}] = s->{field}" for n, field in enumerate(expected))
    x, _ = open_solver(running(body, options={"n": 7})).simulate(s, 0.1, 1)
    assert dict(zip(expected, x.ravel(), strict=False)) == expected
    assert np.isnan(x.ravel()[len(expected) :]).all()


@pytest.mark.parametrize("flags", ["-std=c99 -pedantic -Wall -Werror", "-fvisibility=hidden"])
def test_the_headers_signal_is_the_scenes(flags):
    body = """for (int n = 0; n <= steps; n++) for (int i = 0; i < 5; i++) council_signal_at(
        &s->force, i, n * dt, r->positions + 15 * n + 3 * i, r->velocities + 15 * n + 3 * i)"""
    scene, t = busy_scene(), 0.05 * np.arange(31)
    value, rate = open_solver(running(body, flags)).simulate(scene, 0.05, 30)
    np.testing.assert_allclose(value, scene.force(t), atol=1e-13)
    np.testing.assert_allclose(rate, scene.force.rate(t), atol=1e-12)


def test_reports_refusals_overruns_and_crashes_come_back():
    body = """
        r->clamp_hits = 3, r->mass[0] = 1.5, strcpy(r->message, "too stiff");
        if (steps == 1) return COUNCIL_UNSUPPORTED;
        if (steps == 2) return COUNCIL_ERROR;
        if (steps == 3) r->positions[3 * (steps + 1)] = 0;
        if (steps == 4) *(volatile int *)0 = 1
    """
    with isolated(running(body)) as solver:
        with pytest.raises(Unsupported, match="too stiff"):
            solver.simulate(NODE, 0.1, 1)
        for steps, message in {2: "too stiff", 3: "more than steps", 4: "crashed"}.items():
            with pytest.raises(SolverError, match=message):
                solver.simulate(NODE, 0.1, steps)
        answer = solver.simulate(NODE, 0.1, 0)
    assert (answer.clamp_hits, answer.realised["mass"]) == (3, [1.5])


def test_a_library_cannot_write_to_the_scene():
    open_solver(running("*(double *)s->position = 9")).simulate(NODE, 0.1, 1)
    assert NODE.position[0, 0] == 1


def test_a_rebuilt_library_is_loaded_afresh():
    solvers = [open_solver(running(f"r->clamp_hits = {number}")) for number in (1, 2, 3)]
    assert [solver.simulate(NODE, 0.1, 0).clamp_hits for solver in solvers] == [1, 2, 3]


def test_a_library_that_cannot_serve_is_explained():
    write("text.so", "no library")
    write("other.c", "int other;")
    build(card(library="other.so", build="cc -shared -o other.so other.c"))
    for name, message in {"absent": "build it", "text": "cannot load", "other": "exports"}.items():
        with pytest.raises(InputError, match=message):
            open_solver(card(library=f"{name}.so"))


def test_the_header_holds_gravity_pins_links_and_the_plane():
    fields = "gravity[2] pinned[1] links.count links.pairs[0] links.length[0] plane.normal[1]"
    fields += " plane.offset plane.restitution plane.friction"
    body = ";".join(f"r->positions[{n}] = s->{field}" for n, field in enumerate(fields.split()))
    scene = Scene(
        1,
        np.eye(3),
        gravity=[0, 0, -9],
        pinned=[0, 1, 0],
        links=Links([[2, 1]], 1.5),
        plane=Plane([0, 0.6, 0.8], -2, 0.5, 0.25),
    )
    solver = open_solver(running(body, features=["gravity", "pins", "links", "plane"]))
    seen = solver.simulate(scene, 0.1, 0).positions.ravel().tolist()
    assert seen == [-9, 1, 1, 2, 1.5, 0.6, -2, 0.5, 0.25]
