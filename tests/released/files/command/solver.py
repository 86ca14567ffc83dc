"""An example to replace with your program, in any language: semi-implicit Euler. SI units.

Each line of stdin is a request in JSON. Answer it with one line on stdout, and flush.
Anything else that you print belongs on stderr.
"""

import json
import math
import sys
from bisect import bisect_right

AXES = range(3)


def main():
    for line in sys.stdin:
        request = json.loads(line)
        positions, velocities = simulate(request["scene"], request["dt"], request["steps"])
        print(json.dumps({"positions": positions, "velocities": velocities}), flush=True)


def simulate(scene, dt, steps):
    """Return positions and velocities, each steps + 1 rows of [x, y, z] a node, from the start."""
    x, v = scene["position"], scene["velocity"]
    positions, velocities = [x], [v]
    for n in range(steps):
        force = forces(scene, n * dt, x, v)
        v = [[v[i][a] + dt * force[i][a] / m for a in AXES] for i, m in enumerate(scene["mass"])]
        x = [[x[i][a] + dt * v[i][a] for a in AXES] for i in range(len(x))]
        positions.append(x)
        velocities.append(v)
    return positions, velocities


def forces(scene, t, x, v):
    tethers, springs = scene["tethers"], scene["springs"]
    force, _ = evaluate(scene["force"], t)
    anchor, rate = evaluate(tethers["anchor"], t)
    for i, (k, c) in enumerate(zip(tethers["stiffness"], tethers["damping"], strict=True)):
        for a in AXES:
            force[i][a] += k * (anchor[i][a] - x[i][a]) + c * (rate[i][a] - v[i][a])
    for s, (i, j) in enumerate(springs["pairs"]):
        length = math.dist(x[i], x[j])
        direction = [(x[j][a] - x[i][a]) / length for a in AXES]
        opening = sum((v[j][a] - v[i][a]) * direction[a] for a in AXES)
        tension = springs["stiffness"][s] * (length - springs["rest_length"][s])
        tension += springs["damping"][s] * opening
        for a in AXES:
            force[i][a] += tension * direction[a]
            force[j][a] -= tension * direction[a]
    return force


def evaluate(signal, t):
    """A signal's value and rate at time t. It is a polynomial in the time since its last break."""
    piece = bisect_right(signal["breaks"], t, lo=1) - 1
    since = t - signal["breaks"][piece]
    terms = signal["coefficients"][piece]  # [power][node][axis]
    values, rates = [[0.0] * 3 for _ in terms[0]], [[0.0] * 3 for _ in terms[0]]
    for term in reversed(terms):
        for value, rate, coefficient in zip(values, rates, term, strict=True):
            for a in AXES:
                rate[a] = rate[a] * since + value[a]
                value[a] = value[a] * since + coefficient[a]
    return values, rates


if __name__ == "__main__":
    main()
