"""An example to replace with a program in any language: the classical Runge–Kutta method.

It reads a problem as one line of JSON, asks for f as often as it likes, and prints its answer.
"""

import json
import sys
from itertools import pairwise


def say(message):
    print(json.dumps(message), flush=True)


def f(t, y):
    """The questions "jacobian" and "dfdt" are asked in the same way. NaN comes as null."""
    say({"ask": "f", "t": t, "y": y})
    value = json.loads(sys.stdin.readline())["value"]
    return [float("nan") if rate is None else rate for rate in value]


def moved(y, h, slope):
    return [state + h * rate for state, rate in zip(y, slope, strict=True)]


def solve(y0, times):
    rows = [y0]
    for t, end in pairwise(times):
        y, h = rows[-1], end - t
        k1 = f(t, y)
        k2 = f(t + h / 2, moved(y, h / 2, k1))
        k3 = f(t + h / 2, moved(y, h / 2, k2))
        k4 = f(t + h, moved(y, h, k3))
        for weight, slope in ((1, k1), (2, k2), (2, k3), (1, k4)):
            y = moved(y, weight * h / 6, slope)
        rows.append(y)
    return rows


for line in iter(sys.stdin.readline, ""):
    problem = json.loads(line)  # it also has "rtol", "atol" and "options"
    say({"y": solve(problem["y0"], problem["times"])})
