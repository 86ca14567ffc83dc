"""MuJoCo with native springs, as tendons or as a flex's edges, stepped by its own loops in C."""

import copy
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import mujoco
import numpy as np
from mujoco import rollout

from council.contract.arrays import Array

from .work import DAMPING, DT, STIFFNESS, TETHER_DAMPING, TETHER_STIFFNESS, Variants, Work


def variants(work: Work, cores: int) -> Variants:
    for flex in (True, False):
        yield "flex edges" if flex else "tendons", _runner(work, _model(work, flex), cores)


def _model(work: Work, flex: bool) -> mujoco.MjModel:
    """Bodies stand at their anchors, so joint springs are the tethers and lengths are at rest."""
    spec, off = mujoco.MjSpec(), mujoco.mjtDisableBit
    spec.option.timestep = DT
    spec.option.disableflags = off.mjDSBL_CONSTRAINT | off.mjDSBL_GRAVITY | off.mjDSBL_EULERDAMP
    spec.option.disableflags |= off.mjDSBL_CONTACT | off.mjDSBL_SENSOR | off.mjDSBL_ACTUATION
    names = [str(node) for node in range(len(work.anchor))]
    for name, anchor in zip(names, work.anchor, strict=True):
        body = spec.worldbody.add_body(
            name=name, pos=anchor, mass=1, ipos=(0, 0, 0), inertia=(1, 1, 1), explicitinertial=True
        )
        if not flex:
            body.add_site(name=name)
        for axis in np.eye(3):
            body.add_joint(type=mujoco.mjtJoint.mjJNT_SLIDE, axis=axis)
    pairs = work.springs()[0]
    if flex:
        edges = spec.add_flex(name="mesh", dim=1, vertbody=names, elem=pairs.ravel().tolist())
        edges.edgestiffness, edges.edgedamping = STIFFNESS, DAMPING
        edges.contype = edges.conaffinity = 0
    else:
        for pair in pairs:
            tendon = spec.add_tendon(stiffness=STIFFNESS, damping=DAMPING)
            for node in pair:
                tendon.wrap_site(names[node])
    model = spec.compile()
    model.jnt_stiffness[:], model.dof_damping[:] = TETHER_STIFFNESS, TETHER_DAMPING
    return model


def _runner(work: Work, model: mujoco.MjModel, cores: int) -> Callable[[], Array]:
    models = [copy.copy(model) for _ in work.mass]
    for own, mass in zip(models, work.mass, strict=True):
        own.body_mass[1:] = mass
        mujoco.mj_setConst(own, mujoco.MjData(own))
    workspaces = [mujoco.MjData(model) for _ in range(cores)]
    starts = (work.position - work.anchor).reshape(len(models), -1)

    def record() -> Array:
        state = np.hstack([np.zeros((len(models), 1)), starts, 0 * starts])
        return rollout.rollout(models, workspaces, state, nstep=work.steps)[0][
            :, -1, 1 : 1 + model.nq
        ]

    def share(core: int) -> list[Array]:
        data, ends = workspaces[core], []
        for scene in np.array_split(range(len(models)), cores)[core]:
            data.qpos[:], data.qvel[:] = starts[scene], 0
            mujoco.mj_step(models[scene], data, nstep=work.steps)
            ends.append(data.qpos.copy())
        return ends

    def simulate() -> Array:
        if work.whole_trajectory:
            return record().reshape(work.position.shape) + work.anchor
        with ThreadPoolExecutor(cores) as pool:
            ends = [end for part in pool.map(share, range(cores)) for end in part]
        return np.reshape(ends, work.position.shape) + work.anchor

    return simulate
