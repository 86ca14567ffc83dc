"""tissue-32's definition in plain Python integers: one scene, one pair at a time, no shared code.

Positions, momenta and impulses are integers. A single is a fraction whose numerator has 24 bits and
whose denominator is a power of two. Doubles appear only as inputs: constants and signals.
"""

from fractions import Fraction
from math import frexp, isqrt, sqrt

import numpy as np
import tissue_oracle
from tissue_oracle import divide, less, sample

Q = 2.0**-26  # m


def single(value):
    """To 24 bits, to nearest with ties to even."""
    above, below = value.as_integer_ratio()
    top = above.bit_length() - below.bit_length()
    top += abs(above) << max(-top, 0) >= below << max(top, 0)  # now |value| is just under 2^top
    last = max(top - 24, -149)
    up, down = max(last, 0), max(-last, 0)
    return Fraction(divide(above << down, below << up) << up, 1 << down)


def root(square):
    """Of a single that is at least 1. A last odd bit stands for all that `isqrt` dropped."""
    scaled = int(square * 4**40)
    whole = isqrt(scaled)
    return single(Fraction(2 * whole + (whole * whole < scaled), 2**41))


def dot(a, b, plus=0):
    for axis in 2, 1, 0:
        plus = single(a[axis] * b[axis] + plus)
    return plus


def singles(vector):
    return [single(c) for c in vector]


def measure(d):
    """A vector in singles, its length, and the reciprocal of that."""
    d = singles(d)
    length = root(dot(d, d, 1))
    return d, length, single(1 / length)


def scaled(factor, vector):
    return [single(factor * c) for c in vector]


def whole(vector):
    return [round(c) for c in vector]


def along(size, d, inverse):
    return whole(scaled(single(size * inverse), d))


def cross(a, b):
    pairs = (1, 2), (2, 0), (0, 1)
    return [single(single(a[i] * b[j]) - single(a[j] * b[i])) for i, j in pairs]


def length_of(metres):
    return single(round(metres / Q))


class Oracle(tissue_oracle.Oracle):
    """It takes the order of a step, the sums and the rule's thresholds from the 64-bit one."""

    length_quantum, last_bit, dither = Q, 2.0**-23, 0.25

    def __init__(self, scene, dt, damping="body", clamp=None):
        self.scene, self.dt, self.body, self.clamp = scene, dt, damping == "body", clamp
        mass = scene.mass
        self.quantum = 2.0 ** (frexp(min(mass.max(), 64 * mass.min()))[1] - 25)
        self.per_length, self.per_speed = Q / self.quantum, Q / dt / self.quantum
        self.mass = singles(mass * self.per_speed)
        self.inverse_mass = singles(1 / mass * (1 / self.per_speed))
        self.x = [whole(x / Q) for x in scene.position]
        self.p = [whole(v * m / self.quantum) for m, v in zip(mass, scene.velocity, strict=True)]
        self.hits, held = 0, self.held()
        self.thresholds = [
            singles(np.array(self.threshold(i)) * (1 / (Q / dt))) if i in held else (0, 0)
            for i in range(len(mass))
        ]

    def velocity(self, i):
        return scaled(self.inverse_mass[i], singles(self.p[i]))

    def stiffness(self, value):
        return single(value * self.dt * self.per_length)

    def damping(self, value):
        return single(value * self.dt * self.per_speed)

    def place(self, signal, t):
        start, change, rate = sample(signal, t)
        return [less(whole(a / Q), whole(-b / Q)) for a, b in zip(start, change, strict=True)], rate

    def anchors(self, t):
        anchors, rates = self.place(self.scene.tethers.anchor, t)
        return anchors, [singles(rate * (self.dt / Q) * self.body) for rate in rates]

    def springs(self, v):
        springs = self.scene.springs
        for s, (i, j) in enumerate(springs.pairs):
            d, length, inverse = measure(less(self.x[j], self.x[i]))
            e = single(length - length_of(springs.rest_length[s]))
            rate = single(dot(singles(less(v[j], v[i])), d) * inverse)
            drag = single(self.damping(springs.damping[s]) * rate)
            tension = single(self.stiffness(springs.stiffness[s]) * e + drag)
            cubic = self.stiffness(springs.cubic[s] * Q**2)
            tension = single(tension + single(cubic * single(single(e * e) * e)))
            self.push(i, along(tension, d, inverse))
            self.push(j, along(tension, d, inverse), -1)

    def force(self, t):
        start, change, _ = sample(self.scene.force, t)
        for i, force in enumerate(start + change):
            self.push(i, whole(force * self.dt / self.quantum))

    def area(self, loop, stiffness, rest_area):
        metres = 2.0 ** (frexp(sqrt(rest_area))[1] + 2)  # areas count in this size
        size, corners = Fraction(metres / Q), [self.x[j] for j in loop]
        centre = [Fraction(min(axis) + max(axis), 2) for axis in zip(*corners, strict=True)]
        arms = [singles(less(corner, centre)) for corner in corners]
        terms = [whole(cross(scaled(1 / size / 2, arms[j - 1]), arms[j])) for j in range(len(loop))]
        area, magnitude, inverse = measure([sum(axis) for axis in zip(*terms, strict=True)])
        excess = single(magnitude - length_of(rest_area / metres))
        tension = single(self.stiffness(stiffness * metres * metres / 2) * excess)
        for j, arm in enumerate(arms):
            share = whole(scaled(tension / size, cross(arm, scaled(inverse, area))))
            self.push(loop[j - 1], share, -1)
            self.push(loop[(j + 1) % len(loop)], share)

    def repulsion(self, d, *radii):
        d, distance, inverse = measure(d)
        overlap = max(single(single(sum(map(length_of, radii))) - distance), 0)
        return along(single(self.stiffness(self.scene.contact.stiffness) * overlap), d, inverse)

    def move(self, i, v, anchor, rate):
        tethers, slip = self.scene.tethers, singles(less(v, rate))
        k, c = self.stiffness(tethers.stiffness[i]), self.damping(tethers.damping[i])
        terms = zip(singles(less(self.x[i], anchor)), scaled(c, slip), strict=True)
        self.push(i, [round(single(k * stretch + drag)) for stretch, drag in terms], -1)
        (still, balanced), speed = self.thresholds[i], max(map(abs, slip))
        change = max(map(abs, singles(less(self.velocity(i), v))))
        if speed < still and change < (balanced if speed else 2 * balanced):
            self.p[i] = whole(scaled(self.mass[i], rate))
        self.x[i] = less(self.x[i], whole(scaled(-1, self.velocity(i))))

    def limit(self, i, anchor, rate):
        d, distance, inverse = measure(less(self.x[i], anchor))
        clamp = single(self.clamp / Q)
        if self.scene.tethers.stiffness[i] and distance > clamp:
            n = scaled(inverse, d)
            outward = single(dot(singles(less(self.velocity(i), rate)), d) * inverse)
            self.push(i, whole(scaled(self.mass[i], scaled(max(outward, 0), n))), -1)
            self.x[i] = less(anchor, whole(scaled(-clamp, n)))
            self.hits += 1


def simulate(scene, dt, steps, **options):
    return tissue_oracle.run(Oracle(scene, dt, **options), steps)
