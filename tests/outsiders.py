"""Correct solvers that are unlike the bundled ones. A seat that fails one raises a false alarm."""

from types import SimpleNamespace

import numpy as np

from council.contract.particles.card import ParticleCard
from council.contract.transforms import with_drag
from council.domains.particles.solver import ParticleSolver
from council.solvers.model import acceleration
from council.solvers.schemes import SCHEMES


def implicit(theta):
    def step(a, t, dt, x, v, memory):
        new = v
        for _ in range(100):
            middle = v + theta * (new - v)
            old, new = new, v + dt * a(t + theta * dt, x + theta * dt * middle, middle)
            if np.abs(new - old).max() <= np.spacing(np.abs(new).max()):
                break
        return x + dt * (v + theta * (new - v)), new

    return step


def drift_first(a, t, dt, x, v, memory):
    x = x + dt * v
    return x, v + dt * a(t + dt, x, v)


def position_based(a, t, dt, x, v, memory):
    new = x + dt * v + dt * dt * a(t, x, v)
    return new, (new - x) / dt


def cached_verlet(a, t, dt, x, v, memory):
    old = memory.pop() if memory else a(t, x, v)
    x = x + dt * (v + dt / 2 * old)
    memory.append(a(t + dt, x, v + dt * old))
    return x, v + dt / 2 * (old + memory[0])


def adams_bashforth(a, t, dt, x, v, memory):
    now = np.array([v, a(t, x, v)])
    slope = 1.5 * now - 0.5 * memory.pop() if memory else now
    memory.append(now)
    return x + dt * slope[0], v + dt * slope[1]


def substeps(a, t, dt, x, v, memory):
    for part in range(3):
        x, v = SCHEMES["semi-implicit"][1](a, t + part * dt / 3, dt / 3, x, v)
    return x, v


def capped_substeps(a, t, dt, x, v, memory):
    """Every coarse step comes down to the same inner one."""
    count = int(np.ceil(dt / 0.004))
    for part in range(count):
        x, v = SCHEMES["semi-implicit"][1](a, t + part * dt / count, dt / count, x, v)
    return x, v


def richardson(a, t, dt, x, v, memory):
    rk4 = SCHEMES["rk4"][1]
    whole = np.array(rk4(a, t, dt, x, v))
    halves = np.array(rk4(a, t + dt / 2, dt / 2, *rk4(a, t, dt / 2, x, v)))
    return halves + (halves - whole) / 15


# name: (step, what its card says)
OUTSIDERS = {
    "implicit-euler": (implicit(1), {"order": 1}),
    "implicit-midpoint": (implicit(0.5), {"order": 2}),
    "drift-first": (drift_first, {"order": 1}),
    "position-based": (position_based, {"order": 1}),
    "cached-verlet": (cached_verlet, {"order": 2, "hidden_state": True}),
    "adams-bashforth": (adams_bashforth, {"order": 2, "hidden_state": True}),
    "substeps": (substeps, {"order": 1}),
    "capped-substeps": (capped_substeps, {"order": 1}),
    "fifth-order": (richardson, {"order": 5}),
} | {
    name: (lambda *state, step=step: step(*state[:-1]), {"order": order})
    for name, (order, step) in SCHEMES.items()
}


def solver(name, **fields):
    step, facts = OUTSIDERS[name]
    card = ParticleCard.model_validate({"python": f"{name}.py"} | facts | fields)

    def simulate(scene, dt, steps):
        a, memory = acceleration(with_drag(scene, card.drag), card.numbers), []
        x, v = np.empty((2, steps + 1, *scene.position.shape), card.numbers)
        x[0], v[0] = scene.position, scene.velocity
        for n in range(steps):
            x[n + 1], v[n + 1] = step(a, n * dt, dt, x[n], v[n], memory)
            if card.planar:
                x[n + 1, :, 2] = v[n + 1, :, 2] = 0
        return x, v

    return ParticleSolver(SimpleNamespace(simulate=simulate), card)
