"""MuJoCo with its own springs and dampers: a tendon for a spring, three sprung slides for a node.

A joint's spring and damper pull toward a fixed point. A moving anchor adds `k anchor + c rate` to
that, which joins the applied force. A mocap body would not do, since it has no velocity.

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


def simulate(scene: Scene, dt: float, steps: int, integrator: str) -> tuple[Array, Array]:
    """`integrator` is "Euler" or "RK4". Rows from a blow-up onward are NaN."""
    model = _model(scene, dt, integrator)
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

    x, v = np.full((2, steps + 1, scene.position.size), np.nan)
    x[0] = qpos[:] = scene.position.ravel()
    v[0] = qvel[:] = scene.velocity.ravel()
    applied[:] = drive[0]
    # RK4 calls back at each stage, so the drive is a function of time within a step too.
    with _hooks(control if varies else None):
        for row in range(1, steps + 1):
            mujoco.mj_step(model, data)
            if np.count_nonzero(warnings):  # MuJoCo has reset its state to finite numbers
                break
            x[row], v[row] = qpos, qvel
    return x.reshape(steps + 1, -1, 3), v.reshape(steps + 1, -1, 3)


def _drive(scene: Scene, times: Array) -> Array:
    tethers = scene.tethers
    pull = tethers.stiffness[:, None] * tethers.anchor(times)
    carry = tethers.damping[:, None] * tethers.anchor.rate(times)
    return (scene.force(times) + pull + carry).reshape(len(times), -1)


def _model(scene: Scene, dt: float, integrator: str) -> mujoco.MjModel:
    root = Element("mujoco")
    option = _add(root, "option", timestep=dt, gravity="0 0 0", integrator=integrator)
    _add(option, "flag", constraint="disable")
    _add_nodes(root, scene)
    _add_springs(root, scene.springs)
    with _hooks(None):
        return mujoco.MjModel.from_xml_string(tostring(root, encoding="unicode"))


def _add_nodes(root: Element, scene: Scene) -> None:
    world = _add(root, "worldbody")
    for node, mass in enumerate(scene.mass):
        body = _add(world, "body")
        _add(body, "inertial", pos="0 0 0", mass=mass, diaginertia=f"{mass} {mass} {mass}")
        _add(body, "site", name=node)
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
