"""A small NumPy solver as a user would write it, and faults that real engines shipped, as edits."""

from types import SimpleNamespace

from council.contract.particles.card import ParticleCard
from council.domains.particles.solver import ParticleSolver

TEMPLATE = """\
import numpy as np


def acceleration(scene, t, dt, x, v):
    tethers, springs = scene.tethers, scene.springs
    k, c = tethers.stiffness[:, None], tethers.damping[:, None]
    f = scene.force(t) - k * (x - tethers.anchor(t)) - c * (v - tethers.anchor.rate(t))
    i, j = springs.pairs.T
    d = x[j] - x[i]
    length = np.linalg.norm(d, axis=1)
    n = d / length[:, None]
    closing = ((v[j] - v[i]) * n).sum(axis=1)
    tension = springs.stiffness * (length - springs.rest_length) + springs.damping * closing
    pull = tension[:, None] * n
    np.add.at(f, i, pull)
    np.add.at(f, j, -pull)
    return f / scene.mass[:, None]


def simulate(scene, dt, steps):
    x, v = scene.position.copy(), scene.velocity.copy()
    xs, vs = [x], [v]
    for step in range(steps):
        t = step * dt
{step}
        xs.append(x)
        vs.append(v)
    return np.array(xs), np.array(vs)
"""

STEPS = {
    1: """\
        v = v + dt * acceleration(scene, t, dt, x, v)
        x = x + dt * v""",
    2: """\
        a = acceleration(scene, t, dt, x, v)
        xm, vm = x + dt / 2 * v, v + dt / 2 * a
        x, v = x + dt * vm, v + dt * acceleration(scene, t + dt / 2, dt, xm, vm)""",
    4: """\
        def slope(h, k):
            xh, vh = x + h * k[0], v + h * k[1]
            return np.array([vh, acceleration(scene, t + h, dt, xh, vh)])

        k1 = slope(0, (0, 0))
        k2 = slope(dt / 2, k1)
        k3 = slope(dt / 2, k2)
        k4 = slope(dt, k3)
        x, v = np.array([x, v]) + dt / 6 * (k1 + 2 * k2 + 2 * k3 + k4)""",
}

_RECORD = "        xs.append(x)\n"
_GAINS = "k, c = tethers.stiffness[:, None], tethers.damping[:, None]"


def _after_step(*lines):
    return _RECORD, "".join(f"        {line}\n" for line in lines) + _RECORD


# Each fault is (old, new) text. The first eight restate public reports, named beside them.
FAULTS = {
    # godotengine/godot#46650
    "drag": _after_step("v = v * (1 - 0.1 * dt)"),
    # google-deepmind/mujoco#2215
    "swapped": (_GAINS, _GAINS.replace("k, c", "c, k")),
    # schteppe/p2.js#358
    "no-damping": (_GAINS, _GAINS + " * 0"),
    # google-deepmind/mujoco#3379
    "wrong-frame": (
        "pull = tension[:, None] * n",
        "cos, sin = np.cos(0.1), np.sin(0.1)\n"
        "    pull = tension[:, None] * n @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])",
    ),
    # mitsuhiko/libfixmath#13
    "negative-rounding": _after_step(
        "v = np.floor(v * 2**16 + np.where(v < 0, -0.5, 0.5)) / 2**16"
    ),
    # f1tenth/f1tenth_gym#52
    "reused-stage": ("k3 = slope(dt / 2, k2)", "k3 = k2"),
    # revery-ui/revery#764
    "sleep": _after_step(
        "slow = np.abs(v).max(axis=1) < 0.01",
        "calm = np.abs(acceleration(scene, t + dt, dt, x, v)).max(axis=1) < 1",
        "v = np.where((slow & calm)[:, None], 0.0, v)",
        "x = np.where((slow & calm)[:, None], xs[-1], x)",
    ),
    # godotengine/godot#106301
    "late-anchor": ("tethers.anchor(t)", "tethers.anchor(t - dt)"),
    "late-force": ("scene.force(t)", "scene.force(t - dt)"),
    "speed-limit": _after_step("v = np.clip(v, -400, 400)"),
    "world-limit": _after_step("x = np.clip(x, -8192, 8192)"),
    "world-damping": ("(v - tethers.anchor.rate(t))", "v"),
    "first-mass": ("scene.mass[:, None]", "scene.mass[0]"),
    "lost-scatter": ("np.add.at(f, i, pull)", "f[i] += pull"),
    "few-springs": (
        "pull = tension[:, None] * n",
        "pull = tension[:, None] * n\n    pull[64:] = 0",
    ),
    "truncated-time": ("scene.force(t)", "scene.force(int(t / dt) * dt)"),
    "damper-needs-spring": ("- c * (v", "- c * (k > 0) * (v"),
    "force-clamp": ("pull = tension[", "pull = np.clip(tension, -2e3, 2e3)["),
    "strain-clamp": (
        "(length - springs.rest_length)",
        "np.maximum(length - springs.rest_length, -0.6 * springs.rest_length)",
    ),
    "long-spring": ("np.linalg.norm(d, axis=1)", "np.sqrt((d * d).sum(axis=1) % 2**20)"),
    "mass-floor": ("scene.mass[:, None]", "np.maximum(scene.mass, 0.01)[:, None]"),
    "stopped-clock": ("scene.force(t)", "scene.force(min(t, 60))"),
    "narrow-counter": ("t = step * dt", "t = step % 2**16 * dt"),
    "step-cap": ("    xs, vs = [x], [v]", "    xs, vs, dt = [x], [v], min(dt, 1 / 60)"),
    "acceleration-clamp": (
        "f / scene.mass[:, None]",
        "np.clip(f / scene.mass[:, None], -1e4, 1e4)",
    ),
    "length-floor": ("d / length[", "d / np.maximum(length, 0.05)["),
    "crush-floor": ("d / length[", "d / np.maximum(length, 0.05 * springs.rest_length)["),
    "narrow-indices": (
        "i, j = springs.pairs.T",
        "i, j = springs.pairs.T\n    j = j.astype(np.uint8)",
    ),
    "single-precision": _after_step("x = x.astype(np.float32).astype(float)"),
    "leaked-state": (
        "def simulate(scene, dt, steps):\n    x, v = scene.position.copy(), scene.velocity.copy()",
        "calls = []\n\n\ndef simulate(scene, dt, steps):\n    calls.append(dt)\n"
        "    x, v = scene.position.copy(), scene.velocity * (1 + 1e-15 * len(calls))",
    ),
}


def source(order, fault=None):
    text = TEMPLATE.format(step=STEPS[order])
    if fault:
        old, new = FAULTS[fault]
        assert text.count(old) == 1, f"{fault} does not apply at order {order}"
        text = text.replace(old, new)
    return text


def card(order, **overrides):
    fields = {
        "python": "mine.py",
        "order": order,
        "features": ["springs", "tethers", "force"],
        "envelope": {"position": 1e4, "speed": 500},
    }
    return ParticleCard.model_validate(fields | overrides)


def solver(order, fault=None, **overrides):
    return solver_from(source(order, fault), order, **overrides)


def solver_from(text, order, **overrides):
    namespace = {}
    exec(text, namespace)
    return ParticleSolver(SimpleNamespace(simulate=namespace["simulate"]), card(order, **overrides))
