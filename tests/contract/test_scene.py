import json

import numpy as np
import pytest

from council import Contact, Links, Plane, Rings, Scene, Springs, Tethers
from council.contract.particles.wire import scene_from_json, to_json
from council.contract.transforms import carried
from council.errors import InputError
from council.seats.shared.bodies import lively
from council.seats.shared.scales import SceneScales
from council.solvers.schemes import scheme_card

PAIR = [[0, 0, 0], [1, 0, 0]]


def test_every_part_is_present_and_scalars_broadcast():
    scene = Scene(mass=2, position=PAIR, tethers=Tethers(stiffness=5, damping=1, anchor=PAIR))
    assert scene.mass.tolist() == [2, 2]
    assert scene.tethers.stiffness.tolist() == [5, 5]
    assert scene.springs.pairs.shape == (0, 2)
    assert scene.force(np.arange(4.0)).shape == (4, 2, 3)
    assert scene.contact.indenter(0.0).shape == (0, 3)
    assert scene.links.pairs.shape == (0, 2) and scene.pinned.tolist() == [False, False]
    assert scene.gravity.tolist() == scene.plane.normal.tolist() == [0, 0, 0]
    assert scene.features == {"tethers"}


def test_a_scene_is_a_read_only_copy():
    position = np.array(PAIR, dtype=float)
    scene = Scene(1, position)
    position[0] = 7
    assert scene.position.tolist() == PAIR
    with pytest.raises(ValueError, match="read-only"):
        scene.position[0] = 7


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Scene([1, -1], PAIR), r"mass\[1\] is -1"),
        (lambda: Scene([1, 1, 1], PAIR), r"mass must be .* \(2,\)"),
        (lambda: Scene(1, [0, 0, 0]), r"give \(nodes, 3\)"),
        (lambda: Scene(1, PAIR, np.nan), "velocity holds NaN"),
        (lambda: Scene(1, PAIR, springs=Springs([[0, 2]])), r"pairs\[0\] names node 2"),
        (lambda: Scene(1, PAIR, springs=Springs([[0, -1]])), "names node -1"),
        (lambda: Scene(1, PAIR, springs=Springs([[1, 1]])), "spring 0 starts with zero length"),
        (lambda: Springs([[0, 0.5]]), "whole node numbers"),
        (lambda: Springs([[0, 1]], stiffness=-3), r"stiffness\[0\] is -3"),
        (lambda: Rings([[0, 1, 0]]), "three or more different nodes"),
        (lambda: Scene(1, PAIR, contact=Contact(1, [1, 2, 3])), "contact.radius"),
        (lambda: Scene(1, PAIR, links=Links([[0, 2]], 1)), r"links.pairs\[0\] names node 2"),
        (lambda: Scene(1, PAIR, links=Links([[1, 1]], 1)), "link 0 starts with zero length"),
        (lambda: Links([[0, 1]]), "give a positive length"),
        (lambda: Scene(1, PAIR, pinned=[0, 2]), "true or false for each node"),
        (lambda: Scene(1, PAIR, gravity=[0, -9.8]), r"gravity must be .* \(3,\)"),
        (lambda: Plane([0, 0, 2]), "give a unit vector"),
        (lambda: Plane([0, 0, 1], friction=-1), "plane.friction"),
        (lambda: carried(Scene(1, PAIR, pinned=True), 0, [1, 0, 0]), "by a shift alone"),
    ],
)
def test_a_bad_scene_is_refused_with_its_place(build, message):
    with pytest.raises(InputError, match=message):
        build()


@pytest.mark.parametrize("duration", [0, 1])
def test_json_loses_nothing(duration):
    scales = SceneScales(scheme_card("rk4"), "short")
    data = to_json(lively(scales, 1, 6, scales.features, duration))
    assert to_json(scene_from_json(json.loads(json.dumps(data)))) == data


def test_json_keeps_gravity_pins_links_and_the_plane():
    plane = Plane([0, 0.6, 0.8], -2, 0.5, 0.25)
    scene = Scene(1, PAIR, gravity=[0, 0, -9], pinned=[0, 1], links=Links([[0, 1]], 1), plane=plane)
    data = json.loads(json.dumps(to_json(scene)))
    assert data["pinned"] == [False, True] and data["links"] == {"pairs": [[0, 1]], "length": [1]}
    assert to_json(scene_from_json(data)) == data
    assert scene_from_json(data).features == {"gravity", "pins", "links", "plane"}
