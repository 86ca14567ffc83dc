"""tissue's definition in plain Python integers: one scene, one pair at a time, no shared code.

Positions and velocities count 2⁻⁴², unit vectors 2⁻⁵⁰, and impulses the scene's own quantum.
Doubles appear only as inputs: samples of signals, and constants that are taken apart into an
integer and a shift.
"""

from itertools import combinations
from math import frexp, isqrt, sqrt

import numpy as np

BITS, UNIT = 42, 50


def divide(numerator, denominator):
    """To nearest, with ties to even."""
    whole, rest = divmod(numerator, denominator)
    return whole + (2 * rest + whole % 2 > denominator)


def shift(value, bits):
    return divide(value, 1 << bits) if bits > 0 else value << -bits


def times(multiplier, value, bits):
    numerator, denominator = float(multiplier).as_integer_ratio()
    return shift(numerator * value, bits + denominator.bit_length() - 1)


def fixed(value):
    return times(value, 1, -BITS)


def product(a, b, bits):
    numerator, denominator = float(b).as_integer_ratio()
    return times(a, numerator, bits + denominator.bit_length() - 1)


def less(a, b):
    return [p - q for p, q in zip(a, b, strict=True)]


def norm(d):
    return (isqrt(4 * sum(c * c for c in d)) + 1) // 2


def direction(d):
    length = max(norm(d), 1)
    bits = 52 + length.bit_length()
    reciprocal = divide(1 << bits, length)
    return [shift(c * reciprocal, bits - UNIT) for c in d]


def along(size, n):
    return [shift(size * c, UNIT) for c in n]


def dot(w, n):
    return sum(shift(a * b, UNIT) for a, b in zip(w, n, strict=True))


def cross(a, b, bits):
    return [
        shift(a[i] * b[j], bits) - shift(a[j] * b[i], bits) for i, j in ((1, 2), (2, 0), (0, 1))
    ]


def sample(signal, t):
    piece = max(sum(start <= t for start in signal.breaks) - 1, 0)
    start, *terms = signal.coefficients[piece]
    elapsed, change, rate = t - signal.breaks[piece], 0 * start, 0 * start
    for term in reversed(terms):
        rate = rate * elapsed + (change + term)
        change = (change + term) * elapsed
    return start, change, rate


def points(values):
    return [[fixed(c) for c in row] for row in values]


class Oracle:
    length_quantum, last_bit, dither = 2.0**-BITS, 0.0, 0.0

    def __init__(self, scene, dt, damping="body", clamp=None):
        self.scene, self.dt, self.body, self.clamp = scene, dt, damping == "body", clamp
        mass = scene.mass
        # Impulses count 2^(scale - 42) kg·m/s.
        self.scale = frexp(min(mass.max(), 2**14 * mass.min()))[1] - 1
        self.quantum = 2.0 ** (self.scale - BITS)
        self.x = points(scene.position)
        self.p = [
            [product(m, c, self.scale - BITS) for c in v]
            for m, v in zip(mass, scene.velocity, strict=True)
        ]
        self.hits, held = 0, self.held()
        self.thresholds = [
            [float(speed * 2**BITS) for speed in self.threshold(i)] if i in held else (0, 0)
            for i in range(len(mass))
        ]

    def held(self):
        scene = self.scene
        held = set(np.flatnonzero(scene.tethers.stiffness + scene.tethers.damping))
        for _ in scene.mass:
            for group in [*scene.springs.pairs, *scene.rings.nodes]:
                held |= set(group) if held & set(group) else set()
        return held

    def threshold(self, i):
        """Still and balanced, in m/s."""
        scene, dt, m, q = self.scene, self.dt, self.scene.mass[i], self.length_quantum
        springs, rings, quantum = scene.springs, scene.rings, self.quantum
        blur = self.last_bit * round(max(springs.rest_length, default=0) / q) * q
        own = [s for s, pair in enumerate(springs.pairs) if i in pair]
        k, c = (
            tether[i] * dt + sum(round(spring[s] * dt / quantum) for s in own) * quantum
            for tether, spring in [
                (scene.tethers.stiffness, springs.stiffness),
                (scene.tethers.damping, springs.damping),
            ]
        )
        areas = zip(rings.nodes, rings.stiffness * dt * rings.rest_area, strict=True)
        k += max((a for loop, a in areas if i in loop), default=0) + scene.contact.stiffness * dt
        stiffness, damping = k * dt / m, c / m
        noise = sqrt(1 + len(own)) * quantum / m + (q + blur) * (stiffness / dt + damping)
        decay = max(scene.tethers.damping[i] * dt / m, 0.006 * sqrt(stiffness))
        if own or not scene.tethers.damping[i]:
            decay = max(decay, self.dither * sqrt(decay))
        still = 2 * q / dt + noise / max(decay, 2.0**-20)
        return still, still * (sqrt(stiffness) + damping) + noise + q

    def velocity(self, i):
        return [times(1 / self.scene.mass[i], c, -self.scale) for c in self.p[i]]

    def impulse(self, coefficient, value):
        return times(coefficient * self.dt, value, self.scale)

    def push(self, i, impulse, sign=1):
        self.p[i] = [p + sign * c for p, c in zip(self.p[i], impulse, strict=True)]

    def place(self, signal, t):
        start, change, rate = sample(signal, t)
        return [less(a, b) for a, b in zip(points(start), points(-change), strict=True)], rate

    def anchors(self, t):
        anchors, rate = self.place(self.scene.tethers.anchor, t)
        return anchors, points(rate * self.body)

    def springs(self, v):
        springs = self.scene.springs
        for s, (i, j) in enumerate(springs.pairs):
            d = less(self.x[j], self.x[i])
            n, e = direction(d), norm(d) - fixed(springs.rest_length[s])
            tension = self.impulse(springs.stiffness[s], e) + self.cubic(springs.cubic[s], e)
            tension += self.impulse(springs.damping[s], dot(less(v[j], v[i]), n))
            self.push(i, along(tension, n))
            self.push(j, along(tension, n), -1)

    def cubic(self, cubic, e):
        top = min((12 + self.scale - frexp(cubic * self.dt)[1]) // 3, 11)  # |e| < 2^top m
        square = shift(e * e, 2 * BITS + 2 * top - 51)
        cube = shift(square * e, BITS + top)
        return times(cubic * self.dt, cube, 51 - 3 * top + self.scale - BITS)

    def force(self, t):
        start, change, _ = sample(self.scene.force, t)
        for i, force in enumerate(start + change):
            self.push(i, [product(c, self.dt, self.scale - BITS) for c in force])

    def area(self, loop, stiffness, rest_area):
        size = frexp(sqrt(rest_area))[1] + 2  # areas count 2^(size - 42) m²
        corners = [self.x[j] for j in loop]
        centre = [min(axis) + max(axis) for axis in zip(*corners, strict=True)]
        arms = [less([2 * c for c in corner], centre) for corner in corners]  # in half quanta
        terms = [cross(arms[j - 1], arms[j], BITS + 3 + size) for j in range(len(loop))]
        area = [sum(axis) for axis in zip(*terms, strict=True)]
        excess = norm(area) - times(rest_area, 1, size - BITS)
        tension = times(stiffness * self.dt, excess, self.scale + 1 - 2 * size)
        for j, arm in enumerate(arms):
            share = [shift(tension * c, BITS + size) for c in cross(arm, direction(area), UNIT + 1)]
            self.push(loop[j - 1], share, -1)
            self.push(loop[(j + 1) % len(loop)], share)

    def repulsion(self, d, *radii):
        overlap = max(sum(map(fixed, radii)) - norm(d), 0)
        return along(self.impulse(self.scene.contact.stiffness, overlap), direction(d))

    def contact(self, t):
        contact, repulsion = self.scene.contact, self.repulsion
        for i, j in combinations(range(len(self.x)), 2):
            impulse = repulsion(less(self.x[j], self.x[i]), *contact.radius[[i, j]])
            self.push(i, impulse, -1)
            self.push(j, impulse)
        for centre, radius in zip(
            self.place(contact.indenter, t)[0], contact.indenter_radius, strict=True
        ):
            for i, x in enumerate(self.x):
                self.push(i, repulsion(less(x, centre), radius, contact.radius[i]))

    def move(self, i, v, anchor, rate):
        tethers, slip = self.scene.tethers, less(v, rate)
        self.push(i, [self.impulse(tethers.stiffness[i], c) for c in less(anchor, self.x[i])])
        self.push(i, [self.impulse(tethers.damping[i], c) for c in slip], -1)
        (still, balanced), speed = self.thresholds[i], max(map(abs, slip))
        change = max(map(abs, less(self.velocity(i), v)))
        if speed < still and change < (balanced if speed else 2 * balanced):
            self.p[i] = [times(self.scene.mass[i], c, self.scale) for c in rate]
        self.x[i] = less(self.x[i], [times(-self.dt, c, 0) for c in self.velocity(i)])

    def limit(self, i, anchor, rate):
        d = less(self.x[i], anchor)
        if self.scene.tethers.stiffness[i] and norm(d) > self.clamp * 2**BITS:
            n = direction(d)
            excess = along(max(dot(less(self.velocity(i), rate), n), 0), n)
            self.push(i, [times(self.scene.mass[i], c, self.scale) for c in excess], -1)
            self.x[i] = less(anchor, [times(-self.clamp, c, UNIT - BITS) for c in n])
            self.hits += 1

    def step(self, number):
        t, rings = number * self.dt, self.scene.rings
        v = [self.velocity(i) for i in range(len(self.x))]
        self.springs(v)
        self.force(t)
        for ring in zip(rings.nodes, rings.stiffness, rings.rest_area, strict=True):
            self.area(*ring)
        if self.scene.contact.stiffness:
            self.contact(t)
        for i, node in enumerate(zip(v, *self.anchors(t), strict=True)):
            self.move(i, *node)
        if self.clamp:
            for i, node in enumerate(zip(*self.anchors((number + 1) * self.dt), strict=True)):
                self.limit(i, *node)


def simulate(scene, dt, steps, **options):
    return run(Oracle(scene, dt, **options), steps)


def run(oracle, steps):
    """Positions, velocities and clamp hits, as tissue reports them."""
    states = [(list(oracle.x), list(oracle.p))]
    for number in range(steps):
        oracle.step(number)
        states.append((list(oracle.x), list(oracle.p)))
    x, p = np.array(states, dtype=np.float64).swapaxes(0, 1)
    return x * oracle.length_quantum, p * oracle.quantum / oracle.scene.mass[:, None], oracle.hits
