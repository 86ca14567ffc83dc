"""An example to replace with a program in any language: central differences and Euler's method.

It reads a problem as one line of JSON, asks for data as often as it likes, and prints its answer.
"""

import json
import sys


def say(message):
    print(json.dumps(message), flush=True)


def ask(what, points, **more):
    """`what` is "initial", "source" or "boundary". Each point is a list of its coordinates."""
    say({"ask": what, "field": "u", "points": points, **more})
    return json.loads(sys.stdin.readline())["value"]


def solve(problem):
    a, D = problem["parameters"]["a"], problem["parameters"]["D"]
    (low, high), (cells,), dt = problem["box"]["x"], problem["cells"], problem["dt"]
    h = (high - low) / cells
    points = [[low + h * (i + 0.5)] for i in range(cells)]

    def ghost(side, x, near, far, t):
        kind = problem["boundary"][side]["kind"]
        if kind == "periodic":
            return far
        (value,) = ask("boundary", [[x]], side=side, t=t)
        return 2 * value - near if kind == "dirichlet" else near + h * value

    u = ask("initial", points)
    for step in range(problem["steps"]):
        t = step * dt
        old = [ghost("x-", low, u[0], u[-1], t), *u, ghost("x+", high, u[-1], u[0], t)]
        for i, source in enumerate(ask("source", points, t=t)):
            slope = (old[i + 2] - old[i]) / (2 * h)
            curvature = (old[i + 2] - 2 * old[i + 1] + old[i]) / h**2
            u[i] += dt * (D * curvature - a * slope + source)
    return {"u": {"points": points, "values": u}}


for line in iter(sys.stdin.readline, ""):
    say({"fields": solve(json.loads(line))})
