"""The soft regime: a damped body loses energy, and a tethered one comes to rest."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure
from council.contract.particles.card import FixedPoint
from council.contract.particles.scene import Scene, Tethers
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import QUANTA_A_STEP, Amount, resolution
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.mechanics import energy, node_sums
from council.seats.shared.bodies import calm, describe, loaded
from council.seats.shared.refinement import plottable
from council.seats.shared.stage import SMOOTH, Stage

LONGEST = 60_000  # steps that one run may take to come to rest
_SPARE = 4  # e-folds of decay beyond what the bound asks for


def energy_never_rises(stage: Stage) -> Iterator[Trial]:
    """A step of order p may err by (rate·dt)^(p+1) of the energy; beyond that it must fall."""
    card, body = stage.card, calm(stage, 63, 5, SMOOTH - {"cubic"})
    if not (stage.features & {"tethers", "springs"}):
        yield Trial.not_applicable("energy-never-rises", "The solver has no dampers.")
        return
    velocity = stage.vectors(np.random.default_rng(63), 5, stage.speed)
    k, c = node_sums(body)
    rate, dt = float((np.sqrt(k / body.mass) + c / body.mass).max()), stage.dt
    while rate * dt > 0.5 and stage.allows(dt / 2):
        dt /= 2
    run = Run(replace(body, velocity=velocity), dt, round(stage.steps_for(6) * stage.dt / dt))
    # A multistep scheme may start with a step of one order less.
    share = (rate * dt) ** max(2, card.order + 1 - card.hidden_state) * (not card.adaptive)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x, v = trajectories[0]
        joules = energy(run.scene, x, v)
        quantum = resolution(card, run.dt, np.abs(x).max(), np.abs(v).max())
        kick = QUANTA_A_STEP * (quantum.velocity + quantum.position / run.dt)
        kick_energy = body.mass.sum() * kick**2
        limits = share * joules[:-1] + 2 * np.sqrt(joules[:-1] * kick_energy) + kick_energy
        rises = np.diff(joules)
        step = int((rises / limits).argmax())
        what = "In one step a damped body's energy rises by {}"
        check = Check.against(
            max(rises[step], 0), limits[step], "J", "derived", what, signal=joules[0]
        )
        if check.outcome == "pass" and (x == x[0]).all():
            return Check(outcome="inconclusive", message="The body did not move.")
        if check.outcome != "fail":
            return check
        return check.showing(
            _history(run, joules, "energy (J)", "A damped body's energy.", "linear")
        )

    yield Trial("energy-never-rises", describe(body), [run], judge, "a damper with the wrong sign")


def comes_to_rest(stage: Stage) -> Iterator[Trial]:
    if "tethers" not in stage.features:
        yield Trial.not_applicable("comes-to-rest", "Without tethers a body has no place to rest.")
        return
    point = stage.card.operating_point
    critical = 2 * point.mass * stage.frequency
    anchors = stage.on_position_grid(stage.vectors(np.random.default_rng(64), 6, stage.length))

    def lone(ratios: Array, anchors: Array) -> Scene:
        tethers = Tethers(point.stiffness, ratios * critical, anchors)
        return Scene(point.mass, anchors, tethers=tethers)

    own = min(max(point.damping / critical, 0.1), 2)
    # At the origin a float resolves far more, so the smallest sleep threshold shows.
    at_origin = lone(np.array(own), 0 * anchors)
    yield Settling(stage, at_origin, f"lone nodes at damping ratio {own:.2g}", 40).trial()
    if stage.full:
        for low, high in ((0.05, 0.15), (0.5, 2)):
            body = loaded(stage, lone(np.geomspace(low, high, 6), anchors))
            yield Settling(stage, body, f"lone nodes at damping ratios {low} to {high}", 8).trial()
    if stage.features & {"springs", "area"}:
        ring = calm(stage, 65, 5, stage.features)
        tethers = replace(ring.tethers, damping=0.4 * critical * ring.mass / point.mass)
        ring = loaded(stage, replace(ring, tethers=tethers))
        yield Settling(stage, ring, describe(ring), 12 if stage.full else 5).trial()


@dataclass(frozen=True)
class Settling:
    """A body in equilibrium, disturbed by up to e^`e_folds` times what counts as rest."""

    stage: Stage
    body: Scene
    name: str
    e_folds: float

    @cached_property
    def pace(self) -> tuple[float, float]:
        """A step at which any scheme of the declared order decays, and the least rate, 1/s.

        An explicit scheme of order p feeds an oscillator at up to ω (ω dt)^p / 2.
        """
        stage, mass, tethers = self.stage, self.body.mass, self.body.tethers
        k, c = node_sums(self.body)
        fastest = math.sqrt((k / mass).max())
        decay = min((tethers.damping / (2 * mass)).min(), tethers.stiffness.min() / c.max())
        dt = stage.dt if stage.full else max(stage.dt, stage.step_for(0.16))
        while True:
            feed = fastest * (fastest * dt) ** stage.card.order / 2
            safe = feed <= decay / 2 and dt * max(fastest, (c / mass).max()) <= 0.6
            if (safe and stage.allows(dt)) or (dt <= stage.dt and not stage.allows(dt / 2)):
                return dt, decay - feed
            dt /= 2

    @cached_property
    def bound(self) -> Amount:
        """How near to rest rounding lets a body come.

        A force whose kick is under a velocity quantum does nothing, and a speed that covers less
        than a position quantum a step moves nothing. Floats may also circle at round-off, where
        what each step adds balances the decay.
        """
        (dt, decay), card, mass = self.pace, self.stage.card, self.body.mass
        q = resolution(card, dt, float(np.abs(self.body.position).max()), self.stage.speed)
        omega = math.sqrt((self.body.tethers.stiffness / mass).min())
        lag = node_sums(self.body)[1].max() / self.body.tethers.stiffness.min()  # c / k, s
        x = q.position * (1 + lag / dt) + q.velocity * (1 / (omega**2 * dt) + 1 / omega + lag)
        if not isinstance(card.numbers, FixedPoint):
            x += q.position / (decay * dt) / math.sqrt(omega * dt)
            return Amount(8 * x, 8 * (x * omega + q.position / dt))
        return Amount(8 * x, 8 * (q.velocity + q.position / dt))

    def trial(self) -> Trial:
        stage, (dt, decay) = self.stage, self.pace
        if decay <= 0:
            reason = "The envelope allows no step at which this body is sure to decay."
            return Trial.not_applicable("comes-to-rest", reason)
        swing = min(stage.swing, self.bound.position * math.exp(self.e_folds))
        # Rest lies a few e-folds under the bound. The last fifth of the run must show it.
        e_folds = max(math.log(swing / self.bound.position), 0) + _SPARE + 10 * self._integer
        steps = min(LONGEST, math.ceil(1.25 * e_folds / (decay * dt)))
        rng, nodes = np.random.default_rng(66), len(self.body.mass)
        start = replace(
            self.body,
            position=self.body.position + stage.vectors(rng, nodes, 0.8 * swing),
            velocity=stage.vectors(rng, nodes, 0.8 * swing * stage.frequency),
        )
        run = Run(start, dt, steps)
        cause = "a dead zone in rounding, a sleep threshold, or damping that is missing"
        return Trial("comes-to-rest", self.name, [run], lambda t: self._judge(run, t[0]), cause)

    @property
    def _integer(self) -> bool:
        return isinstance(self.stage.card.numbers, FixedPoint)

    def _judge(self, run: Run, trajectory: Trajectory) -> Check:
        offset, v = trajectory.positions - self.body.position, trajectory.velocities
        tail = slice(run.steps * 4 // 5, None)
        start, after = float(np.abs(offset[0]).max()), f"After {run.steps * run.dt:.3g} s"
        late, slow = offset[tail], v[tail]
        distance = float(np.abs(late).max())
        what = f"{after} the body is {{}} from equilibrium"
        check = Check.against(distance, self.bound.position, "m", "derived", what, signal=start)
        speed = float(np.abs(slow).max())
        if check.outcome != "fail" and speed > self.bound.velocity:
            what = f"{after} the body still reports a speed of {{}}"
            check = Check.against(speed, self.bound.velocity, "m/s", "derived", what, signal=speed)
        restless = self._integer and ((late != late[0]).any() or (slow != slow[0]).any())
        if not restless and check.outcome != "fail":
            return check
        # A run that was cut short may end where a sound body would still be on its way.
        on_its_way = start * math.exp(_SPARE - self.pace[1] * run.dt * tail.start)
        if run.steps == LONGEST and distance <= max(on_its_way, self.bound.position):
            return Check(outcome="inconclusive", message=f"{after} the body is still settling.")
        if restless:
            return _restless(run, offset, v, tail, after)
        caption = "The distance from equilibrium, which should fall to rounding."
        distances = np.abs(offset).max(axis=(1, 2))
        return check.showing(_history(run, distances, "distance (m)", caption, "log-y"))


def _restless(run: Run, offset: Array, v: Array, tail: slice, after: str) -> Check:
    """Describe the widest motion that is left: a limit cycle, where its state repeats."""
    swings = np.ptp(offset[tail], axis=0) + np.ptp(v[tail], axis=0) * run.dt * 1e-6
    node, axis = np.unravel_index(swings.argmax(), swings.shape)
    states = np.stack([offset[:, node, axis], v[:, node, axis]], axis=1)
    amplitude, late = float(np.ptp(states[tail, 0])) / 2, states[run.steps // 2 :]
    lags = np.flatnonzero((late[-2::-1] == late[-1]).all(axis=1))[:64] + 1
    period = next((int(n) for n in lags if np.array_equal(late[-n:], late[-2 * n : -n])), 0)
    motion = f"moves by ±{amplitude:.3g} m"
    if period > 1:
        motion = (
            f"circles in a limit cycle of {period} steps ({1 / (period * run.dt):.3g} Hz) "
            f"and ±{amplitude:.3g} m"
        )
    cycle = states[-(period or 200) - 1 :]
    far = np.flatnonzero(np.abs(states[:, 0]) > 4 * np.abs(cycle[:, 0]).max())
    approach = states[far.max(initial=-1) + 1 :][:600]
    portrait = Figure(
        caption="The phase portrait of one coordinate. At rest it would end in a point.",
        x_label="distance from equilibrium (m)",
        y_label="velocity (m/s)",
        curves=[
            Curve(label=label, x=plottable(points[:, 0]), y=plottable(points[:, 1]), role=role)
            for label, points, role in (
                ("approach", approach, "reference"),
                ("what remains", cycle[-600:], "data"),
            )
        ],
    )
    return Check(
        outcome="fail",
        measured=amplitude,
        limit=0,
        unit="m",
        message=f"{after} with no input, the body has not come to rest: it {motion}.",
    ).showing(portrait, amplitude=amplitude, **({"period_steps": period} if period > 1 else {}))


def _history(run: Run, values: Array, label: str, caption: str, scale: str) -> Figure:
    rows = np.arange(len(values))[:: 1 + len(values) // 300]
    curve = Curve(label=label.split(" (")[0], x=plottable(rows * run.dt), y=plottable(values[rows]))
    return Figure(caption=caption, x_label="time (s)", y_label=label, curves=[curve], scale=scale)
