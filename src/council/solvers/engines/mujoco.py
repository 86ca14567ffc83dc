"""MuJoCo with its own springs and dampers: a tendon for a spring, three sprung slides for a node.

A joint's spring and damper pull toward a fixed point. A moving anchor adds `k anchor + c rate` to
that, which joins the applied force. A mocap body would not do, since it has no velocity.

A pinned node is a body with no joints. A link is an equality on a tendon, and the plane is a geom
that a sphere round each node touches. MuJoCo's constraints are soft, so they are made as hard as
its manual allows at the step. Its contacts have no coefficient of restitution.

The adapter keeps to what every MuJoCo since 2.3.1 has, so that installing the council need not
replace a user's. The model is therefore written as MJCF, and the cubic term, which tendons gained
only in 3.7, is a motor on the tendon that is driven by the length which MuJoCo measures.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element, SubElement, tostring

import mujoco
import numpy as np

from council.contract.arrays import Array
from council.contract.particles.scene import Scene, Springs
from council.errors import Unsupported

HARDEST = 0.9999  # MuJoCo's largest impedance
STEPS_TO_RESPOND = 2  # its shortest time constant for a constraint
DEAD_CONTACT = 10  # a damping ratio; at 1, a contact that cannot pull still rebounds


def simulate(
    scene: Scene, dt: float, steps: int, integrator: str, cone: str = "elliptic"
) -> tuple[Array, Array]:
    """`integrator` is "Euler" or "RK4", and `cone` may be "pyramidal", which is MuJoCo's default.

    Rows from a blow-up onward are NaN.
    """
    if scene.plane.restitution:
        raise Unsupported("MuJoCo has no coefficient of restitution")
    free = ~scene.pinned
    model = _model(scene, dt, integrator, cone)
    data = mujoco.MjData(model)
    qpos, qvel, applied, warnings = data.qpos, data.qvel, data.qfrc_applied, data.warning.number
    drive = _drive(scene, np.arange(2 * steps + 1, dtype=np.float64) * (dt / 2))
    # A motor's force is set through its gain, since MuJoCo refuses a control above 1e10.
    data.ctrl[:] = 1
    springs, lengths, motors = scene.springs, data.ten_length, model.actuator_gainprm[:, 0]
    has_cubic = bool(springs.cubic.any())
    varies = has_cubic or (drive != drive[0]).any()

    def control(model: mujoco.MjModel, data: mujoco.MjData) -> None:
        applied[:] = drive[round(2 * data.time / dt)]
        if has_cubic:
            motors[:] = -springs.cubic * (lengths - springs.rest_length) ** 3

    x, v = np.full((2, steps + 1, model.nv), np.nan)
    x[0] = qpos[:] = scene.position[free].ravel()
    v[0] = qvel[:] = scene.velocity[free].ravel()
    applied[:] = drive[0]
    # RK4 calls back at each stage, so the drive is a function of time within a step too.
    with _hooks(control if varies else None):
        for row in range(1, steps + 1):
            mujoco.mj_step(model, data)
            if np.count_nonzero(warnings):  # MuJoCo has reset its state to finite numbers
                break
            x[row], v[row] = qpos, qvel
    positions = np.tile(scene.position, (steps + 1, 1, 1))
    velocities = np.zeros_like(positions)
    positions[:, free] = x.reshape(steps + 1, -1, 3)
    velocities[:, free] = v.reshape(steps + 1, -1, 3)
    return positions, velocities


def _drive(scene: Scene, times: Array) -> Array:
    tethers = scene.tethers
    pull = tethers.stiffness[:, None] * tethers.anchor(times)
    carry = tethers.damping[:, None] * tethers.anchor.rate(times)
    return (scene.force(times) + pull + carry)[:, ~scene.pinned].reshape(len(times), -1)


def _model(scene: Scene, dt: float, integrator: str, cone: str) -> mujoco.MjModel:
    root = Element("mujoco")
    option = _add(root, "option", timestep=dt, gravity=_text(scene.gravity), integrator=integrator)
    if scene.features & {"links", "plane"}:
        option.attrib.update(cone=cone, tolerance="1e-15")
        response, impedance = STEPS_TO_RESPOND * dt, f"{HARDEST} {HARDEST} 0.001"
        defaults = _add(root, "default")
        _add(defaults, "geom", solref=f"{response} {DEAD_CONTACT}", solimp=impedance)
        _add(defaults, "equality", solref=f"{response} 1", solimp=impedance)
    else:
        _add(option, "flag", constraint="disable")
    _add_nodes(root, scene)
    _add_springs(root, scene.springs)
    _add_links(root, scene)
    if "plane" in scene.features:
        _add_plane(root, scene)
    with _hooks(None):
        return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode"))


def _places(scene: Scene) -> Array:
    """Where the bodies stand while every joint is at zero."""
    return scene.position * scene.pinned[:, None]


def _add_nodes(root: Element, scene: Scene) -> None:
    world = _add(root, "worldbody")
    for node, (mass, place) in enumerate(zip(scene.mass, _places(scene), strict=True)):
        body = _add(world, "body", pos=_text(place))
        _add(body, "inertial", pos="0 0 0", mass=mass, diaginertia=f"{mass} {mass} {mass}")
        _add(body, "site", name=node)
        if scene.pinned[node]:
            continue
        stiffness, damping = scene.tethers.stiffness[node], scene.tethers.damping[node]
        for axis in ("1 0 0", "0 1 0", "0 0 1"):
            _add(body, "joint", type="slide", axis=axis, stiffness=stiffness, damping=damping)


def _add_springs(root: Element, springs: Springs) -> None:
    tendons, motors = _add(root, "tendon"), _add(root, "actuator")
    has_cubic = springs.cubic.any()
    for index, pair in enumerate(springs.pairs):
        tendon = _add(
            tendons,
            "spatial",
            name=index,
            stiffness=springs.stiffness[index],
            damping=springs.damping[index],
            springlength=springs.rest_length[index],
        )
        for node in pair:
            _add(tendon, "site", site=node)
        if has_cubic:
            _add(motors, "motor", tendon=index)


def _add_links(root: Element, scene: Scene) -> None:
    tendons, equalities = _add(root, "tendon"), _add(root, "equality")
    places = _places(scene)
    for index, (pair, length) in enumerate(zip(scene.links.pairs, scene.links.length, strict=True)):
        tendon = _add(tendons, "spatial", name=f"link{index}")
        for node in pair:
            _add(tendon, "site", site=node)
        # An equality counts from the tendon's length with every joint at zero.
        beyond = length - np.linalg.norm(places[pair[0]] - places[pair[1]])
        _add(equalities, "tendon", tendon1=f"link{index}", polycoef=f"{beyond} 0 0 0 0")


def _add_plane(root: Element, scene: Scene) -> None:
    """It is lowered by the spheres' radius, so that their centres keep to the scene's plane."""
    plane = scene.plane
    radius = float(np.abs(scene.position).max()) or 1.0
    surface = {"friction": f"{plane.friction} 0 0", "condim": 3 if plane.friction else 1}
    [world] = root.findall("worldbody")
    for body in world.findall("body"):
        _add(body, "geom", size=radius, contype=1, conaffinity=0, **surface)
    where = {"pos": _text(plane.normal * (plane.offset - radius)), "zaxis": _text(plane.normal)}
    _add(world, "geom", type="plane", size="0 0 1", contype=0, conaffinity=1, **where, **surface)


def _text(vector: Array) -> str:
    return " ".join(map(str, vector.tolist()))


def _add(parent: Element, tag: str, **attributes: object) -> Element:
    """A float's text is the shortest that reads back as the same float, so nothing is rounded."""
    return SubElement(parent, tag, {name: str(value) for name, value in attributes.items()})


@contextmanager
def _hooks(control: Callable[..., None] | None) -> Iterator[None]:
    """Set MuJoCo's global callbacks. Without one for warnings it writes a log file."""
    before = mujoco.get_mjcb_control(), mujoco.get_mju_user_warning()
    mujoco.set_mjcb_control(control)
    mujoco.set_mju_user_warning(lambda message: None)
    try:
        yield
    finally:
        mujoco.set_mjcb_control(before[0])
        mujoco.set_mju_user_warning(before[1])
