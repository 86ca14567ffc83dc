"""MuJoCo with its own springs and dampers: a tendon for a spring, three sprung slides for a node.

A joint's spring and damper pull toward a fixed point. A moving anchor adds `k anchor + c rate` to
that, which joins the applied force. A mocap body would not do, since it has no velocity.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import mujoco
import numpy as np

from council.contract.scene import Scene
from council.contract.signal import Array


def simulate(scene: Scene, dt: float, steps: int, integrator: str) -> tuple[Array, Array]:
    """`integrator` is "Euler" or "RK4". Rows from a blow-up onward are NaN."""
    model = _model(scene, dt, integrator)
    data = mujoco.MjData(model)
    qpos, qvel, applied, warnings = data.qpos, data.qvel, data.qfrc_applied, data.warning.number
    drive = _drive(scene, np.arange(2 * steps + 1, dtype=np.float64) * (dt / 2))

    def control(model: mujoco.MjModel, data: mujoco.MjData) -> None:
        applied[:] = drive[round(2 * data.time / dt)]

    x, v = np.full((2, steps + 1, scene.position.size), np.nan)
    x[0] = qpos[:] = scene.position.ravel()
    v[0] = qvel[:] = scene.velocity.ravel()
    applied[:] = drive[0]
    # RK4 calls back at each stage, so the drive is a function of time within a step too.
    with _hooks(control if (drive != drive[0]).any() else None):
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
    spec = mujoco.MjSpec()
    spec.option.timestep = dt
    spec.option.gravity = (0, 0, 0)
    spec.option.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{integrator.upper()}")
    spec.option.disableflags = mujoco.mjtDisableBit.mjDSBL_CONSTRAINT
    tethers, springs = scene.tethers, scene.springs
    for node, mass in enumerate(scene.mass):
        body = spec.worldbody.add_body(
            mass=mass, ipos=(0, 0, 0), inertia=(mass, mass, mass), explicitinertial=True
        )
        body.add_site(name=str(node))
        for axis in np.eye(3):
            body.add_joint(
                type=mujoco.mjtJoint.mjJNT_SLIDE,
                axis=axis,
                stiffness=tethers.stiffness[node],
                damping=tethers.damping[node],
            )
    for index, pair in enumerate(springs.pairs):
        tendon = spec.add_tendon(
            stiffness=(springs.stiffness[index], 0, springs.cubic[index]),
            damping=springs.damping[index],
            springlength=[springs.rest_length[index]] * 2,
        )
        for node in pair:
            tendon.wrap_site(str(node))
    with _hooks(None):
        return spec.compile()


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
