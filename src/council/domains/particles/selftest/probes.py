"""Scenes so simple that a fault can be named. Each limit admits any first-order scheme."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, decisive
from council.contract.particles.card import ParticleCard
from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.particles.signal import Signal
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import rounding_bound
from council.contract.seat import Run, Trial
from council.domains.particles.selftest import scales
from council.seats.shared.origins import by_convention

PLOTTED_ROWS = 100
STEP_MARGIN = 2  # convention: a limit, over the estimate of a first-order scheme's error
CROSSING_ERRORS = 4  # a period is twice the time between two crossings, and each is rounded
TIMED_PERIODS = 1.25  # convention: long enough for two crossings, even of a slow swing
SAME_LAG = 0.25  # convention: within this share, a lag is named as that of world damping
LOPSIDED = 0.02  # convention: of a period, by which a linear swing may miss its first crossing
SERIES_TERMS = 30  # drag·t is at most about 1, so the last is far under a double's last bit


def coast(card: ParticleCard) -> Trial:
    speed = scales.speed(card)
    scene = Scene(card.operating_point.mass, np.zeros((1, 3)), speed * scales.direction(card))

    def words(duration: float, end: Array, exact: Array) -> str:
        final_speed = np.linalg.norm(end)
        if abs(final_speed - np.linalg.norm(exact)) < np.linalg.norm(end - exact) / 2:
            return "A free mass turns aside"
        kept = final_speed / speed
        verb = "loses" if kept < 1 else "gains"
        share = abs(1 - kept ** (1 / duration))
        sentence = f"A free mass {verb} {_percent(share)} of its speed a second"
        if card.drag:
            sentence += f", where the card's drag takes {_percent(-math.expm1(-card.drag))}"
        return sentence

    cause = "drag that differs from the card's `drag`, or a force that the scene does not hold"
    return _flight(card, "coast", "a free mass", scene, words, cause)


def constant_force(card: ParticleCard) -> Trial:
    if "force" not in card.features:
        return Trial.not_applicable("constant-force", "The card declares no applied force.")
    mass = 2 * card.operating_point.mass  # so that a force taken for an acceleration shows
    force = mass * scales.speed(card) / _flight_time(card)
    scene = Scene(mass, np.zeros((1, 3)), force=force * scales.direction(card))

    def words(duration: float, end: Array, exact: Array) -> str:
        share = np.vdot(end, exact) / np.vdot(exact, exact)
        if np.linalg.norm(end - share * exact) > np.linalg.norm(end - exact) / 2:
            return f"A force of {force:.3g} N pushes a mass in another direction than its own"
        return (
            f"Under {force:.3g} N a mass of {mass:.3g} kg gains {_percent(abs(share - 1))} "
            f"too {'little' if share < 1 else 'much'} speed"
        )

    cause = "the force or the mass is scaled, or in other units, or there is undeclared drag"
    return _flight(card, "constant-force", "a mass under a constant force", scene, words, cause)


def _flight_time(card: ParticleCard) -> float:
    return 1 / max(card.operating_point.frequency / 5, card.drag)


def _decay_integral(drag: float, t: Array, times: int) -> Array:
    """exp(-drag t), integrated so many times from zero. A series also holds without drag."""
    total = np.zeros_like(t)
    for n in range(SERIES_TERMS):
        total += (-drag) ** n * t ** (n + times) / math.factorial(n + times)
    return total


def _flight(
    card: ParticleCard,
    id: str,
    name: str,
    scene: Scene,
    words: Callable[[float, Array, Array], str],
    cause: str,
) -> Trial:
    """One node against the exact solution of `x'' = force / mass - drag x'`."""
    run = scales.run_for(card, scene, _flight_time(card))
    t = run.dt * np.arange(run.steps + 1, dtype=np.float64)
    drag = card.drag
    once = _decay_integral(drag, t, 1)
    twice = _decay_integral(drag, t, 2)

    def judge(answers: Sequence[Trajectory]) -> Check:
        [motion] = answers
        x, v = motion.positions[:, 0], motion.velocities[:, 0]
        v0 = scene.velocity[0]
        a = scene.force(0)[0] / motion.realised.get("mass", scene.mass)
        exact_v = v0 + np.outer(once, a - drag * v0)
        exact_x = np.outer(once, v0) + np.outer(twice, a)
        change = float(np.linalg.norm(a - drag * v0)) * t[-1]
        bound = rounding_bound(card, run, motion)
        error = np.abs(v - exact_v).max()
        limit = bound.velocity + change * run.dt * (drag + 1 / t[-1])
        what = f"For {name}, the velocity is off by {{}}"
        if np.abs(v[-1] - exact_v[-1]).max() > limit:
            what = f"{words(t[-1], v[-1], exact_v[-1])}: the velocity is off by {{}}"
        elif error > limit:
            what = f"For {name}, the last velocity is right and an earlier one is off by {{}}"
            if (v[1:] == v[-1]).all():
                what = f"As if one array were recorded without a copy, {what[0].lower()}{what[1:]}"
        velocity = Check.against(error, limit, "m/s", "derived", what, signal=_peak(exact_v))
        if velocity.outcome == "fail":
            seen = np.linalg.norm(v, axis=1)
            exact = np.linalg.norm(exact_v, axis=1)
            return velocity.showing(_figure(name, "speed (m/s)", run, seen, exact))
        error = np.abs(x - exact_x).max()
        limit = bound.position + STEP_MARGIN * change * run.dt
        what = f"For {name}, the velocity is right and the position is off by {{}}"
        position = Check.against(error, limit, "m", "derived", what, signal=_peak(exact_x))
        if change:  # otherwise the limit is the rounding bound alone
            position = by_convention(position)
        return decisive([velocity, position])

    return Trial(id, name, [run], judge, cause)


def spring(card: ParticleCard) -> Trial:
    if "springs" not in card.features:
        return Trial.not_applicable("spring", "The card declares no springs.")
    point = card.operating_point
    rest = scales.length(card)
    scene = Scene(
        mass=np.array([1.5, 3]) * point.mass,  # their reduced mass is the card's
        position=np.outer([0, rest + _amplitude(card)], scales.direction(card)),
        springs=Springs([(0, 1)], point.stiffness, rest_length=rest),
    )
    return _swing(
        card, "spring", scene, lambda x: (x[:, 1] - x[:, 0]) @ scales.direction(card) - rest
    )


def tether(card: ParticleCard) -> Trial:
    if "tethers" not in card.features:
        return Trial.not_applicable("tether", "The card declares no tethers.")
    point = card.operating_point
    along = scales.direction(card)
    scene = Scene(point.mass, [_amplitude(card) * along], tethers=Tethers(point.stiffness))
    return _swing(card, "tether", scene, lambda x: x[:, 0] @ along)


def _amplitude(card: ParticleCard) -> float:
    """It leaves room for explicit Euler's growth over a swing and a quarter."""
    omega, envelope = card.operating_point.frequency, card.envelope
    room = min(scales.length(card) / 2, envelope.displacement or math.inf, envelope.speed / omega)
    return 0.9 * room * math.exp(-TIMED_PERIODS * math.pi * omega * scales.step(card))


def _swing(card: ParticleCard, id: str, scene: Scene, stretch: Callable[[Array], Array]) -> Trial:
    """The period without damping, in which a consistent scheme errs by under (ω dt)²."""
    point, drag = card.operating_point, card.drag
    if drag > point.frequency:
        return Trial.not_applicable(id, "The card's drag leaves no swing to time.")
    omega = math.sqrt(point.frequency**2 - drag**2 / 4)
    period = 2 * math.pi / omega
    name = f"one undamped {id} of {point.stiffness:.3g} N/m"
    run = scales.run_for(card, scene, TIMED_PERIODS * period)
    if run.steps * run.dt < period:
        return Trial.not_applicable(id, "A swing takes too many steps at the card's dt.")

    def judge(answers: Sequence[Trajectory]) -> Check:
        t = run.dt * np.arange(run.steps + 1)
        extension = stretch(answers[0].positions)
        decay = _amplitude(card) * np.exp(-drag * t / 2)
        exact = decay * (np.cos(omega * t) + drag / (2 * omega) * np.sin(omega * t))
        figure = _figure(name, "stretch (m)", run, extension, exact)
        rounding = rounding_bound(card, run, answers[0]).position
        blur = CROSSING_ERRORS * rounding / (decay[-1] * omega)
        limit = period * run.dt * (point.frequency**2 * run.dt + drag) + blur
        stretched = extension > 0
        rows = np.flatnonzero(stretched[:-1] != stretched[1:])[:2]
        if len(rows) < 2:
            return Check(
                outcome="fail" if limit < period / 2 else "inconclusive",
                message=f"Released on {name}, a mass does not swing there and back in "
                f"{t[-1]:.3g} s; its period should be {period:.3g} s.",
            ).showing(figure)
        before, after = extension[rows], extension[rows + 1]
        crossings = t[rows] + run.dt * before / (before - after)
        seen = 2 * np.ptp(crossings)
        what = f"On {name} the period of {period:.3g} s is off by {{}}"
        if abs(seen - period) > limit:
            rate = 2 * math.pi / seen
            first_crossing = math.atan2(rate, -drag / 2) / rate  # of a linear swing at that rate
            if abs(crossings[0] - first_crossing) <= LOPSIDED * seen + run.dt + blur:
                stiffness = point.mass * (rate**2 + drag**2 / 4)
                what += f", as if the stiffness were {stiffness:.3g} N/m"
            else:
                what = (
                    f"On {name} the swing is lopsided, which no other stiffness explains: "
                    f"twice its far half misses the period of {period:.3g} s by {{}}"
                )
        check = Check.against(abs(seen - period), limit, "s", "derived", what, signal=period)
        return check.showing(figure) if check.outcome == "fail" else check

    cause = "stiffness, mass, damping or rest length is passed in the wrong place or unit"
    return Trial(id, name, [run], judge, cause)


def moving_anchor(card: ParticleCard) -> Trial:
    """A node that starts in step with a steadily moving anchor stays in step, in any scheme."""
    if "tethers" not in card.features:
        return Trial.not_applicable("moving-anchor", "The card declares no tethers.")
    if not card.has_dampers:
        return Trial.not_applicable("moving-anchor", "The solver has no dampers.")
    point = card.operating_point
    along = scales.direction(card)
    dt = scales.step(card)
    # So much damping keeps explicit Euler stable, and its lag apart from that of a late reading.
    damping = max(point.damping, 2 * point.stiffness * dt)
    delay, drift = damping / point.stiffness, card.drag / point.frequency**2  # s
    duration = 2 * math.pi / point.frequency + 3 * (delay + drift)
    room = min(scales.length(card), card.envelope.displacement or math.inf)
    speed = min(room / (delay + drift), card.envelope.speed, card.envelope.position / duration) / 3
    anchor = Signal.polynomial([speed * drift * along], speed * along)
    start = Scene(point.mass, [(0, 0, 0)], speed * along)
    tethers = Tethers(point.stiffness, damping, anchor)
    free = scales.run_for(card, start, duration)
    tethered = scales.run_for(card, replace(start, tethers=tethers), duration)
    subject = f"mass tethered to an anchor that moves at {speed:.3g} m/s"
    name = f"a {subject}"

    def judge(answers: Sequence[Trajectory]) -> Check:
        loose, held = answers
        path = np.outer(dt * np.arange(tethered.steps + 1), speed * along)
        gap = path - held.positions[:, 0]
        lag, against_world = gap @ along, speed * delay
        limit = rounding_bound(card, tethered, held).position
        rates = card.drag + damping / point.mass + point.frequency
        limit += STEP_MARGIN * speed * drift * dt * rates
        # Undeclared drag makes a lag too, which the free mass beside it measures.
        slowing = 1 - loose.velocities[1, 0] @ along / speed
        dragged = speed * (slowing / dt / point.frequency**2 - drift)
        # The tether's own equation gives the lag that it would settle at.
        rate = np.gradient(lag, dt)
        settled = np.mean(lag + delay * rate + np.gradient(rate, dt) / point.frequency**2) - dragged
        what = f"A {subject} strays from it by {{}}"
        if abs(settled - against_world) < SAME_LAG * against_world:
            what = f"As if the anchor had no velocity, {name} falls up to {{}} behind"
        elif abs(settled) > max(limit, abs(dragged)):
            when = f"t {'−' if settled > 0 else '+'} {abs(settled) / (speed * dt):.2g} dt"
            what += f", as if the anchor were read at {when}"
        check = Check.against(_peak(gap), limit, "m", "derived", what, signal=against_world)
        if card.drag:  # otherwise the limit is the rounding bound alone
            check = by_convention(check)
        figure = _figure(name, "lag (m)", tethered, lag, 0 * lag)
        return check.showing(figure) if check.outcome == "fail" else check

    cause = "a damper that ignores `anchor.rate`, an anchor read at the wrong time, or drag"
    return Trial("moving-anchor", name, [replace(free, steps=1), tethered], judge, cause)


def _figure(name: str, y_label: str, run: Run, seen: Array, exact: Array) -> Figure:
    rows = np.arange(0, run.steps + 1, run.steps // PLOTTED_ROWS + 1)
    t = (run.dt * rows).tolist()
    curves = [
        Curve(label="solver", x=t, y=seen[rows].tolist()),
        Curve(label="exact", x=t, y=exact[rows].tolist(), role="reference"),
    ]
    return Figure(
        caption=f"{name[0].upper()}{name[1:]}.", x_label="time (s)", y_label=y_label, curves=curves
    )


def _peak(vectors: Array) -> float:
    return float(np.abs(vectors).max())


def _percent(share: float) -> str:
    digits = 2 if share < 0.1 else 3
    rounded = float(f"{100 * share:.{digits}g}")
    return f"{rounded:,g}%"
