"""The soft regime: a damped body loses energy, and a tethered one comes to rest."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, Curve, Figure, plottable
from council.contract.particles.scene import Scene, Springs, Tethers
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import QUANTA_A_STEP, Amount, resolution
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.history import history
from council.domains.particles.seats.conservation.mechanics import energy, node_sums
from council.seats.shared.bodies import calm, describe, loaded
from council.seats.shared.origins import by_convention
from council.seats.shared.rigs import can_weigh, weighed
from council.seats.shared.scales import SMOOTH, SceneScales
from council.seats.shared.substeps import halvings_to

# Every number here is a convention.
LONGEST = 60_000  # steps that one run may take to come to rest
REST_MARGIN = 8  # times the offset that rounding explains: this much still counts as rest
WATCHED_PART = 5  # the last fifth of a run must show rest
_SPARE = 4  # e-folds of decay beyond what the bound asks for
_SPARE_ON_A_GRID = 10  # further e-folds, in which fixed point must stop altogether
_ENERGY_STEP = 0.5  # the most rate·dt at which the energy is watched; schemes are stable up to 2
_SETTLING_STEP = 0.6  # the same, for a body that comes to rest
_CANDIDATE_PERIODS = 64  # that are tried for a limit cycle
_PLOTTED_STATES = 600
_OFFSET_LEFT = 0.75  # the share of an offset that halving the step may leave, if it is to vanish
_BRISK = 0.7  # a damping ratio at which a body settles about soonest
_OFFSET_KEPT = 0.9  # a share beyond which it surely does not vanish
_NO_REST = "a dead zone in rounding, a sleep threshold, or damping that is missing"


def energy_never_rises(scales: SceneScales) -> Iterator[Trial]:
    """A step of order p may err by (rate·dt)^(p+1) of the energy; beyond that it must fall."""
    card = scales.card
    body = calm(scales, 63, 5, SMOOTH - {"cubic"})
    if not (scales.features & {"tethers", "springs"} and card.has_dampers):
        yield Trial.not_applicable("energy-never-rises", "The solver has no dampers.")
        return
    velocity = scales.vectors(np.random.default_rng(63), 5, scales.speed)
    k, c = node_sums(body)
    rate = float((np.sqrt(k / body.mass) + c / body.mass).max())
    dt = scales.dt
    while rate * dt > _ENERGY_STEP and scales.allows(dt / 2):
        dt /= 2
    run = Run(replace(body, velocity=velocity), dt, round(scales.steps_for(6) * scales.dt / dt))
    # A multistep scheme may start with a step of one order less.
    local_order = max(2, card.order) if card.hidden_state else card.order + 1
    share = 0.0 if card.adaptive else (rate * dt) ** local_order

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
            history(run, joules, "energy", "J", "A damped body's energy.", "linear")
        )

    yield Trial("energy-never-rises", describe(body), [run], judge, "a damper with the wrong sign")


def comes_to_rest(scales: SceneScales) -> Iterator[Trial]:
    hangs = scales.features >= {"pins", "springs"}
    if not (hangs or "tethers" in scales.features):
        reason = "Without tethers, or springs and pins, a body has no place to rest."
        yield Trial.not_applicable("comes-to-rest", reason)
        return
    if not scales.card.has_dampers:
        yield Trial.not_applicable("comes-to-rest", "The solver has no dampers.")
        return
    if "tethers" in scales.features:
        yield from _tethered(scales)
    if hangs:
        yield _hanging(scales).trial()


def _hanging(scales: SceneScales) -> Settling:
    """A node that hangs from pins on springs at right angles, which hold it as a tether would.

    A damper acts along its spring, so with fewer springs than axes the node would swing for ever.
    """
    point, axes = scales.card.operating_point, scales.axes
    legs = scales.rotation(np.random.default_rng(67)).T[:axes]
    stretch = scales.swing / 4 if can_weigh(scales.card) else 0.0
    damping = point.mass * scales.frequency
    pairs = [[axes, leg] for leg in range(axes)]
    body = Scene(
        point.mass,
        np.vstack([scales.length * legs, np.zeros(3)]),
        springs=Springs(pairs, point.stiffness, damping, scales.length - stretch),
        pinned=np.arange(axes + 1) < axes,
    )
    body = weighed(scales.card, body, -legs.sum(axis=0) * stretch * scales.frequency**2)
    # Each spring's tension also holds the node across that spring.
    stiffness = point.stiffness * (1 + (axes - 1) * stretch / scales.length)
    like = Scene(point.mass, np.zeros((1, 3)), tethers=Tethers(stiffness, damping))
    name = f"a node that hangs from {axes} pins"
    return Settling(scales, body, name, 12 if scales.full else 5, like)


def _tethered(scales: SceneScales) -> Iterator[Trial]:
    point = scales.card.operating_point
    critical = 2 * point.mass * scales.frequency
    anchors = scales.on_position_grid(scales.vectors(np.random.default_rng(64), 6, scales.length))

    def lone(ratios: Array, anchors: Array) -> Scene:
        tethers = Tethers(point.stiffness, ratios * critical, anchors)
        return Scene(point.mass, anchors, tethers=tethers)

    own = min(max(point.damping / critical, 0.1), 2)
    if not (scales.full or scales.card.grid):
        own = max(own, _BRISK)  # light damping lets fixed point circle, but only delays a float
    # At the origin a float resolves far more, so the smallest sleep threshold shows.
    at_origin = lone(np.array(own), 0 * anchors)
    yield Settling(scales, at_origin, f"lone nodes at damping ratio {own:.2g}", 40).trial()
    if scales.full:
        for low, high in ((0.05, 0.15), (0.5, 2)):
            body = loaded(scales, lone(np.geomspace(low, high, 6), anchors))
            yield Settling(scales, body, f"lone nodes at damping ratios {low} to {high}", 8).trial()
    if scales.features & {"springs", "area"}:
        ring = calm(scales, 65, 5, scales.features)
        tethers = replace(ring.tethers, damping=0.4 * critical * ring.mass / point.mass)
        ring = loaded(scales, replace(ring, tethers=tethers))
        yield Settling(scales, ring, describe(ring), 12 if scales.full else 5).trial()


@dataclass(frozen=True)
class Settling:
    """A body in equilibrium, disturbed by up to e^`e_folds` times what counts as rest."""

    scales: SceneScales
    body: Scene
    name: str
    e_folds: float
    like: Scene | None = None  # a tethered body with the same rates, if this one has no tethers

    @property
    def tethered(self) -> Scene:
        return self.like or self.body

    @cached_property
    def pace(self) -> tuple[float, float]:
        """A step at which any scheme of the declared order decays, and the least rate, 1/s.

        An explicit scheme of order p feeds an oscillator at up to ω (ω dt)^p / 2.
        """
        scales, mass, tethers = self.scales, self.tethered.mass, self.tethered.tethers
        k, c = node_sums(self.tethered)
        fastest = math.sqrt((k / mass).max())
        decay = min((tethers.damping / (2 * mass)).min(), tethers.stiffness.min() / c.max())
        dt = scales.dt if scales.full else max(scales.dt, scales.step_for(0.16))
        while True:
            feed = fastest * (fastest * dt) ** scales.card.order / 2
            stable = dt * max(fastest, (c / mass).max()) <= _SETTLING_STEP
            safe = stable and feed <= decay / 2
            finest = dt <= scales.dt and not scales.allows(dt / 2)
            if finest or (safe and scales.allows(dt)):
                return dt, decay - feed
            dt /= 2

    @cached_property
    def bound(self) -> Amount:
        """How near to rest rounding lets a body come.

        A force whose kick is under a velocity quantum does nothing, and a speed that covers less
        than a position quantum a step moves nothing. Floats may also circle at round-off, where
        what each step adds balances the decay.
        """
        dt, decay = self.pace
        card, stiffness = self.scales.card, self.tethered.tethers.stiffness
        qx, qv = resolution(card, dt, float(np.abs(self.body.position).max()), self.scales.speed)
        omega = math.sqrt((stiffness / self.tethered.mass).min())
        _, damping = node_sums(self.tethered)
        lag = damping.max() / stiffness.min()  # s
        offset = qx * (1 + lag / dt) + qv * (1 / (omega**2 * dt) + 1 / omega + lag)
        if card.grid:
            speed = qv + qx / dt
        else:
            offset += qx / (decay * dt) / math.sqrt(omega * dt)
            speed = offset * omega + qx / dt
        return Amount(REST_MARGIN * offset, REST_MARGIN * speed)

    def trial(self) -> Trial:
        scales = self.scales
        dt, decay = self.pace
        if decay <= 0:
            reason = "The envelope allows no step at which this body is sure to decay."
            return Trial.not_applicable("comes-to-rest", reason)
        swing = min(scales.swing, self.bound.position * math.exp(self.e_folds))
        # Rest lies a few e-folds under the bound.
        e_folds = max(math.log(swing / self.bound.position), 0) + _SPARE
        if scales.card.grid:
            e_folds += _SPARE_ON_A_GRID
        with_watching = WATCHED_PART / (WATCHED_PART - 1)
        steps = min(LONGEST, math.ceil(with_watching * e_folds / (decay * dt)))
        rng, nodes = np.random.default_rng(66), len(self.body.mass)
        free = ~self.body.pinned[:, None]
        start = replace(
            self.body,
            position=self.body.position + free * scales.vectors(rng, nodes, 0.8 * swing),
            velocity=free * scales.vectors(rng, nodes, 0.8 * swing * scales.frequency),
        )
        run = Run(start, dt, steps)
        return Trial("comes-to-rest", self.name, [run], partial(self._judge, run), _NO_REST)

    def _near_rest(self, offset: Array, v: Array, start: float, after: str) -> Check:
        """Whether the last rows lie within the bound, in position and then in velocity."""
        distance = float(np.abs(offset).max())
        speed = float(np.abs(v).max())
        what = f"{after} the body is {{}} from equilibrium"
        check = Check.against(distance, self.bound.position, "m", "derived", what, signal=start)
        if check.outcome != "fail" and speed > self.bound.velocity:
            what = f"{after} the body still reports a speed of {{}}"
            check = Check.against(speed, self.bound.velocity, "m/s", "derived", what, signal=speed)
        return by_convention(check)

    def _where_its_step_puts_it(self, run: Run, offset: float, missed: Check) -> Check | Trial:
        """A sweep leaves a loaded body a little off equilibrium, and less so at a shorter step.

        The body must then rest at one place from any start, which with a dead zone it does not.
        """
        scales, bound = self.scales, self.bound
        parts = 2 * 2 ** halvings_to(run.dt, scales.card.substep or run.dt)
        is_loaded = self.body.features & {"force", "gravity"}
        is_slight = bound.position < offset < scales.frequency * run.dt * scales.swing
        if not (is_loaded and is_slight and scales.allows(run.dt / parts)):
            return missed
        e_fold = math.ceil(1 / (self.pace[1] * run.dt))  # steps
        rows = math.ceil(math.log(offset / bound.position)) + _SPARE + run.steps // e_fold
        if rows * e_fold > LONGEST:
            return missed
        disturbed = Run(run.scene, run.dt, rows * e_fold, e_fold)
        undisturbed = replace(disturbed, scene=self.body)
        finer = Run(self.body, run.dt / parts, _SPARE * parts * e_fold, parts * e_fold)

        def judge(trajectories: Sequence[Trajectory]) -> Check:
            first, second, third, _ = trajectories
            place = second.positions[-1]
            apart = float(np.abs(first.positions[-2:] - place).max())
            left = float(np.abs(place - self.body.position).max())
            nearer = np.abs(third.positions[-1] - self.body.position).max() <= _OFFSET_LEFT * left
            still = np.abs(first.velocities[-1]).max() <= bound.velocity
            if not (apart <= bound.position < left and nearer and still):
                return missed
            what = (
                f"The body rests {left:.3g} m from equilibrium, and nearer at a shorter step. "
                "From two starts, it comes to rest {} apart"
            )
            start = float(np.abs(run.scene.position - place).max())
            return Check.against(apart, bound.position, "m", "convention", what, signal=start)

        def screen(trajectories: Sequence[Trajectory]) -> Check | Trial:
            """The short run shows most faults: their offset does not shrink with the step."""
            left = np.abs(trajectories[0].positions[-1] - self.body.position).max()
            if left > _OFFSET_KEPT * (offset + bound.position):
                return missed
            runs = [disturbed, undisturbed, finer, run]
            return Trial("comes-to-rest", self.name, runs, judge, _NO_REST)

        return Trial("comes-to-rest", self.name, [finer, run], screen, _NO_REST)

    def _judge(self, run: Run, trajectories: Sequence[Trajectory]) -> Check | Trial:
        x, v = trajectories[0]
        offset = x - self.body.position
        tail = slice(run.steps * (WATCHED_PART - 1) // WATCHED_PART, None)
        start = float(np.abs(offset[0]).max())
        after = f"After {run.steps * run.dt:.3g} s"
        late, slow = offset[tail], v[tail]
        distance = float(np.abs(late).max())
        check = self._near_rest(late, slow, start, after)
        still_changes = (late != late[0]).any() or (slow != slow[0]).any()
        restless = self.scales.card.grid is not None and still_changes
        if not restless and check.outcome != "fail":
            return check
        # A run that was cut short may end where a sound body would still be on its way.
        _, decay = self.pace
        on_its_way = start * math.exp(_SPARE - decay * run.dt * tail.start)
        if run.steps == LONGEST and distance <= max(on_its_way, self.bound.position):
            return Check(outcome="inconclusive", message=f"{after} the body is still settling.")
        if restless:
            return _restless(run, offset, v, tail, after)
        caption = "The distance from equilibrium, which should fall to rounding."
        distances = np.abs(offset).max(axis=(1, 2))
        check = check.showing(history(run, distances, "distance", "m", caption, "log-y"))
        return self._where_its_step_puts_it(run, distance, check)


def _period(states: Array) -> int:
    """The fewest steps with which the last states repeat; zero where they do not."""
    same_as_last = (states[-2::-1] == states[-1]).all(axis=1)
    lags = np.flatnonzero(same_as_last)[:_CANDIDATE_PERIODS] + 1
    for lag in lags:
        if np.array_equal(states[-lag:], states[-2 * lag : -lag]):
            return int(lag)
    return 0


def _restless(run: Run, offset: Array, v: Array, tail: slice, after: str) -> Check:
    """Describe the widest motion that is left: a limit cycle, where its state repeats."""
    # The velocity only breaks ties, as where no position changes.
    swings = np.ptp(offset[tail], axis=0) + np.ptp(v[tail], axis=0) * run.dt * 1e-6
    node, axis = np.unravel_index(swings.argmax(), swings.shape)
    states = np.stack([offset[:, node, axis], v[:, node, axis]], axis=1)
    amplitude = float(np.ptp(states[tail, 0])) / 2
    period = _period(states[run.steps // 2 :])
    details = {"amplitude": amplitude}
    motion = f"moves by ±{amplitude:.3g} m"
    if period > 1:
        details["period_steps"] = period
        motion = (
            f"circles in a limit cycle of {period} steps ({1 / (period * run.dt):.3g} Hz) "
            f"and ±{amplitude:.3g} m"
        )
    return Check(
        outcome="fail",
        measured=amplitude,
        limit=0,
        unit="m",
        message=f"{after} with no input, the body has not come to rest: it {motion}.",
    ).showing(_portrait(states, period), **details)


def _portrait(states: Array, period: int) -> Figure:
    def curve(label: str, points: Array, role: str) -> Curve:
        return Curve(label=label, x=plottable(points[:, 0]), y=plottable(points[:, 1]), role=role)

    cycle = states[-(period or 200) - 1 :]
    far = np.flatnonzero(np.abs(states[:, 0]) > 4 * np.abs(cycle[:, 0]).max())
    approach = states[far.max(initial=-1) + 1 :]
    return Figure(
        caption="The phase portrait of one coordinate. At rest it would end in a point.",
        x_label="distance from equilibrium (m)",
        y_label="velocity (m/s)",
        curves=[
            curve("approach", approach[:_PLOTTED_STATES], "reference"),
            curve("what remains", cycle[-_PLOTTED_STATES:], "data"),
        ],
    )
