"""Cloth and game solvers as users write them, and their faults, as edits of the text."""

from types import SimpleNamespace

from council.contract.particles.card import ParticleCard
from council.domains.particles.solver import ParticleSolver

# Gauss-Seidel XPBD for springs and tethers, plain PBD for links, and impulses at the plane.
XPBD = """\
import math

import numpy as np


def simulate(scene, dt, steps, sweeps=3):
    s, t, plane = scene.springs, scene.tethers, scene.plane
    free = ~scene.pinned
    w = (free / scene.mass).tolist()
    laws = s.stiffness.tolist(), s.damping.tolist(), s.rest_length.tolist()
    springs = list(zip(s.pairs.tolist(), *laws))
    links = list(zip(scene.links.pairs.tolist(), scene.links.length.tolist()))
    times = dt * np.arange(1, steps + 1)
    kicks = dt * (scene.force(times) / scene.mass[:, None] + scene.gravity) * free[:, None]
    held = [i for i in range(len(w)) if t.stiffness[i] or t.damping[i]]
    anchors, rates = t.anchor(times), t.anchor.rate(times)
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    for n in range(steps):
        old, p = x[n].tolist(), (x[n] + dt * (v[n] + kicks[n])).tolist()
        pulls, holds = [0.0] * len(springs), np.zeros((len(w), 3))
        for _ in range(sweeps):
            for q, ((i, j), k, c, rest) in enumerate(springs):
                a, b = p[i], p[j]
                length = math.dist(a, b)
                e = [(a[u] - b[u]) / length for u in range(3)]
                moved = sum(e[u] * (a[u] - old[i][u] - b[u] + old[j][u]) for u in range(3))
                K, D = k * dt * dt, c * dt
                step = -(K * (length - rest) + pulls[q] + D * moved) / ((K + D) * (w[i] + w[j]) + 1)
                pulls[q] += step
                for u in range(3):
                    a[u] += w[i] * step * e[u]
                    b[u] -= w[j] * step * e[u]
            for i in held:
                K, D, a = t.stiffness[i] * dt * dt, t.damping[i] * dt, np.array(p[i])
                slip = a - old[i] - dt * rates[n, i]
                step = -(K * (a - anchors[n, i]) + holds[i] + D * slip) / ((K + D) * w[i] + 1)
                holds[i] += step
                p[i] = (a + w[i] * step).tolist()
            for (i, j), rest in links:
                a, b = p[i], p[j]
                length = math.dist(a, b)
                share = w[i] / (w[i] + w[j])
                for u in range(3):
                    excess = (a[u] - b[u]) * (1 - rest / length)
                    a[u] -= share * excess
                    b[u] += (1 - share) * excess
        x[n + 1] = p
        v[n + 1] = (x[n + 1] - x[n]) / dt
        if plane.normal.any():
            collide(scene, dt, x[n + 1], v[n + 1])
    return x, v


def collide(scene, dt, x, v):
    plane, up = scene.plane, scene.plane.normal
    depths = plane.offset - x @ up
    for i in np.flatnonzero(depths > 0):
        arriving = min(v[i] @ up, 0)
        impulse = -(1 + plane.restitution) * arriving
        along = v[i] - (v[i] @ up) * up
        grip = plane.friction * impulse
        braking = along * min(1, grip / (math.hypot(*along) or 1))
        v[i] += impulse * up - braking
        x[i] += depths[i] * up - dt * braking
"""

# One linearised backward Euler step, after Baraff and Witkin.
IMPLICIT = """\
import numpy as np

I3 = np.eye(3)


def simulate(scene, dt, steps):
    s, (i, j), n = scene.springs, scene.springs.pairs.T, len(scene.mass)
    B = np.zeros((len(i), n))
    B[np.arange(len(i)), i], B[np.arange(len(i)), j] = -1, 1
    BB = B[:, :, None] * B[:, None, :]
    M = np.diag(np.repeat(scene.mass, 3))
    free = np.flatnonzero(np.repeat(~scene.pinned, 3))
    load = scene.force(dt * np.arange(1, steps + 1)) + np.outer(scene.mass, scene.gravity)
    x, v = np.empty((2, steps + 1, n, 3))
    x[0], v[0] = scene.position, scene.velocity

    def assemble(blocks):
        return np.tensordot(BB, blocks, (0, 0)).transpose(0, 2, 1, 3).reshape(3 * n, 3 * n)

    for t in range(steps):
        d = B @ x[t]
        length = np.sqrt((d * d).sum(1))
        d /= length[:, None]
        nn = d[:, :, None] * d[:, None, :]
        tension = s.stiffness * (length - s.rest_length) + s.damping * (B @ v[t] * d).sum(1)
        f = load[t] - B.T @ (tension[:, None] * d)
        across = np.maximum(1 - s.rest_length / length, 0)[:, None, None] * (I3 - nn)
        K = assemble(s.stiffness[:, None, None] * (nn + across))
        C = assemble(s.damping[:, None, None] * nn)
        A, b = M + dt * C + dt * dt * K, dt * (f.ravel() - dt * K @ v[t].ravel())
        dv = np.zeros(3 * n)
        dv[free] = np.linalg.solve(A[np.ix_(free, free)], b[free])
        v[t + 1] = v[t] + dv.reshape(n, 3)
        x[t + 1] = x[t] + dt * v[t + 1]
    return x, v
"""

# Projective dynamics, after Liu and others' fast mass-spring method. It has no dampers.
PROJECTIVE = """\
import numpy as np


def simulate(scene, dt, steps, rounds=4):
    s, (i, j), n = scene.springs, scene.springs.pairs.T, len(scene.mass)
    B = np.zeros((len(i), n))
    B[np.arange(len(i)), i], B[np.arange(len(i)), j] = -1, 1
    free, mass = ~scene.pinned, scene.mass[:, None]
    spread = dt * dt * B.T * s.stiffness
    inverse = np.zeros((n, n))
    inverse[np.ix_(free, free)] = np.linalg.inv((np.diag(scene.mass) + spread @ B)[free][:, free])
    pull = (scene.force(dt * np.arange(1, steps + 1)) / mass + scene.gravity) * free[:, None]
    x, v = np.empty((2, steps + 1, n, 3))
    x[0], v[0] = scene.position, scene.velocity
    for t in range(steps):
        y = p = x[t] + dt * v[t] + dt * dt * pull[t]
        for _ in range(rounds):
            d = B @ p
            targets = d * (s.rest_length / np.sqrt((d * d).sum(1)))[:, None]
            p = y + inverse @ (spread @ (targets - B @ y))
        x[t + 1], v[t + 1] = p, (p - x[t]) / dt
    return x, v
"""

# Leapfrog. It takes and reports velocities half a step old.
LEAPFROG = """\
import numpy as np

from council.solvers.model import acceleration


def simulate(scene, dt, steps):
    a = acceleration(scene)
    x, v = np.empty((2, steps + 1, *scene.position.shape))
    x[0], v[0] = scene.position, scene.velocity
    for n in range(steps):
        v[n + 1] = v[n] + dt * a(n * dt, x[n], v[n])
        x[n + 1] = x[n] + dt * v[n + 1]
    return x, v
"""

CLOTH = {"dt": 1 / 60, "mass": 0.001, "stiffness": 1000, "damping": 0.1, "length": 0.02}
HELD = ["springs", "force", "gravity", "pins"]
SOURCES = {
    "xpbd": (XPBD, {"features": [*HELD, "tethers"], "operating_point": CLOTH}),
    "rope": (XPBD, {"features": ["gravity", "pins", "links"], "operating_point": CLOTH}),
    "ball": (XPBD, {"features": ["gravity", "plane"]}),
    "implicit": (IMPLICIT, {"features": HELD, "operating_point": CLOTH}),
    "named": (IMPLICIT, {"features": HELD, "operating_point": CLOTH, "scheme": "implicit-euler"}),
    "projective": (PROJECTIVE, {"features": HELD, "operating_point": CLOTH | {"damping": 0}}),
    "leapfrog": (
        LEAPFROG,
        {
            "order": 2,
            "features": HELD,
            "velocities": "half-step",
            "operating_point": {"damping": 0},
        },
    ),
}

_MATRIX = "        A, b = "
_BRAKING = "along * min(1, grip / (math.hypot(*along) or 1))"
# Each fault is the solver, the old text and the new.
FAULTS = {
    "jacobian-sign": ("implicit", _MATRIX, "        K = -K\n" + _MATRIX),
    "jacobian-missing": ("implicit", _MATRIX, "        K, C = 0 * K, 0 * C\n" + _MATRIX),
    "jacobian-a-third": ("implicit", _MATRIX, "        K = K / 3\n" + _MATRIX),
    "jacobian-diagonal": ("implicit", "B[:, None, :]", "B[:, None, :] * np.eye(n)"),
    "jacobian-unsigned": (
        "implicit",
        "B[:, :, None] * B[:, None, :]",
        "abs(B[:, :, None] * B[:, None, :])",
    ),
    "jacobian-not-across": ("implicit", "(nn + across)", "nn"),
    "jacobian-across-sign": ("implicit", "(nn + across)", "(nn - across)"),
    "jacobian-stale": ("implicit", _MATRIX, "        K = first = first if t else K\n" + _MATRIX),
    "jacobian-halved": ("named", _MATRIX, "        K = K / 2\n" + _MATRIX),
    "jacobian-doubled": ("named", _MATRIX, "        K = K * 2\n" + _MATRIX),
    "jacobian-no-dampers": ("named", "M + dt * C + dt", "M + dt"),
    "jacobian-dampers-sign": ("named", "M + dt * C + dt", "M - dt * C + dt"),
    "link-ignores-masses": (
        "rope",
        "w[i] / (w[i] + w[j])",
        "bool(w[i]) / (bool(w[i]) + bool(w[j]))",
    ),
    "link-ignores-pins": (
        "rope",
        "w[i] / (w[i] + w[j])",
        "scene.mass[j] / scene.mass[[i, j]].sum()",
    ),
    "link-is-long": ("rope", "(1 - rest / length)", "(1 - 1.001 * rest / length)"),
    "pin-falls": ("rope", " * free[:, None]", ""),
    "pin-is-heavy": ("rope", "(free / scene.mass)", "(np.where(free, 1, 1e-6) / scene.mass)"),
    "gravity-by-mass": (
        "rope",
        "+ scene.gravity)",
        "+ scene.gravity * (scene.mass / scene.mass.mean())[:, None])",
    ),
    "bounce-gains": ("ball", "(1 + plane.restitution)", "(1 + 1.1 * plane.restitution)"),
    "bounce-returns-gravity": (
        "ball",
        "v[i] += impulse * up",
        "fall = -dt * scene.gravity @ up\n"
        "        v[i] += (impulse + fall * plane.restitution * (-arriving > 4 * fall) * 1.5) * up",
    ),
    "friction-by-heading": ("ball", _BRAKING, "np.clip(along, -grip, grip)"),
    "friction-by-mass": (
        "ball",
        "plane.friction * impulse",
        "plane.friction * impulse / scene.mass[i]",
    ),
    "friction-by-step": ("ball", _BRAKING, "along * plane.friction / 10"),
    "friction-never-holds": ("ball", _BRAKING, "along * grip / (math.hypot(*along) + 0.05)"),
    "offset-ignored": ("ball", "plane.offset - x @ up", "-x @ up"),
}


def engine(name, *edits, **card):
    text, usual = SOURCES[name]
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert text.count(old) == 1, old
        text = text.replace(old, new)
    namespace = {}
    exec(text, namespace)
    fields = {"python": "mine.py", "order": 1} | usual | card
    adapter = SimpleNamespace(simulate=namespace["simulate"])
    return ParticleSolver(adapter, ParticleCard.model_validate(fields))


def faulty(fault, **card):
    return engine(*FAULTS[fault], **card)
