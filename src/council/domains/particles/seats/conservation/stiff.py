"""A stiff card claims that the solver is stable at its own step. These scenes test that claim.

No scheme is accurate there, so the limits are wide: they tell bounded from growing, and no more.
The bodies are stretched and never much compressed, since an exact Jacobian is then indefinite.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from council.contract.arrays import Array
from council.contract.check import Check, decisive
from council.contract.particles.card import STABLE_STEP, ParticleCard
from council.contract.particles.scene import Links, Rings, Scene, Springs, Tethers
from council.contract.particles.trajectory import Trajectory
from council.contract.rounding import resolution, rounding_bound
from council.contract.seat import Run, Trial
from council.domains.particles.seats.conservation.constraints import pins_hold
from council.domains.particles.seats.conservation.history import history
from council.domains.particles.seats.conservation.mechanics import energy
from council.seats.shared.bodies import area_leverage, describe, ring_area
from council.seats.shared.own_step import ACROSS, ALONG, Mount, OwnStep
from council.seats.shared.rigs import can_weigh, upward, weighed

# Every number here is a convention.
STEPS = 256
MOST_STEPS = 4096  # for a body so damped that it creeps to rest
ENERGY_GROWTH = 10  # times the start's. A stable scheme's energy may swing by a few times
MOST_STRAIN = 1.0  # of a spring or a link, in a body that swings or spins gently
COMPRESSION = 0.25  # k·strain·dt²/m: under 1, an exact Jacobian leaves the matrix positive
CLEAR_QUANTA = 4096  # in a disturbance, so that rounding plays no part
SPIN = 1 / 16  # radians a step
FALL = 1 / 64  # g·dt², in lengths
TAUT = 3  # ω·dt of a taut spring's sideways swing; a scheme that takes it explicitly fails from 2
NUDGE, NUDGE_GROWTH = 1 / 64, 8  # of a length; and how many times that it may grow to
COAST_STEPS, COAST_SHARE = 32, 0.05  # the share of its way that a coasting body may be off
LOAD = 1 / 8  # a·dt², in lengths
DECAY_SHARE = 1 / 8  # of the trapezoidal rule's decay, the slowest among the usual stable schemes

BOUNDED = "own-step-bounded"
_UNSTABLE = (
    "a Jacobian that is wrong or missing, or an explicit scheme: if it is one, give an "
    "`operating_point.dt` at which it is stable"
)


def at_its_own_step(card: ParticleCard) -> Iterator[Trial]:
    if not card.is_stiff:
        return
    own = OwnStep(card)
    trials = [_rings_down(own, body) for body in _bodies(own)]
    if "springs" in card.features:
        trials += [_spins(own), *_taut(own), *_coasts(own)]
    if "pins" in card.features and can_weigh(card):
        for chain in _chains(own):
            swinging = _hangs(own, chain)
            trials += [swinging, pins_hold(card, swinging.runs[0])]
    trials += [_settles(own, mount) for mount in own.mounts]
    yield from trials or [Trial.not_applicable(BOUNDED, "No declared term is stiff.")]


def _at(own: OwnStep) -> str:
    return f"At its own step of {own.dt:.3g} s"


def _sheet(own: OwnStep) -> Scene:
    """Three by three nodes in the xy-plane, joined along the rows, the columns and one diagonal."""
    point = own.point
    rng = np.random.default_rng(80)
    grid = np.arange(9).reshape(3, 3)
    x = own.length * (np.outer(grid // 3 - 1, ALONG) + np.outer(grid % 3 - 1, ACROSS))
    scene = Scene(point.mass * rng.uniform(1, 1.25, 9), x)
    if "springs" not in own.card.features:
        return scene
    starts = np.concatenate([grid[:-1], grid[:, :-1], grid[:-1, :-1]], axis=None)
    ends = np.concatenate([grid[1:], grid[:, 1:], grid[1:, 1:]], axis=None)
    rest = np.linalg.norm(x[ends] - x[starts], axis=1)
    pairs = np.column_stack([starts, ends])
    return replace(scene, springs=Springs(pairs, point.stiffness, point.damping, rest))


def _bodies(own: OwnStep) -> Iterator[Scene]:
    """Each stiff term by itself, so that a finding names it."""
    point, features = own.point, own.card.features
    sheet = _sheet(own)
    bare = Scene(sheet.mass, sheet.position)
    if "springs" in features:
        yield sheet
    if "tethers" in features:
        yield replace(bare, tethers=Tethers(point.stiffness, point.damping, bare.position))
    if "area" in features:
        rim = [0, 1, 2, 5, 8, 7, 6, 3]
        outline = bare.position[rim]
        rings = Rings([rim], point.stiffness / area_leverage(outline), ring_area(outline))
        yield replace(sheet, rings=rings)


def _rings_down(own: OwnStep, body: Scene) -> Trial:
    """The energy starts in the springs, where an unfinished iteration leaves its error too."""
    point = own.point
    quantum = resolution(own.card, own.dt, own.length, 0).position
    gentle = own.length * COMPRESSION / (point.frequency * own.dt) ** 2
    size = min(own.stretch / 2, max(gentle / 2, CLEAR_QUANTA * quantum))
    shifts = np.random.default_rng(81).uniform(-size, size, body.position.shape)
    if own.card.planar:
        shifts[:, 2] = 0
    run = Run(replace(body, position=body.position + shifts), own.dt, STEPS)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x, v = trajectories[0]
        joules = energy(run.scene, x, v)
        what = f"{_at(own)}, a body that is disturbed by {size:.3g} m reaches {{}} its energy"
        check = _growth(joules[1:].max() / joules[0], what)
        if check.outcome == "fail":
            caption = "The energy of a disturbed body, which must not grow."
            return check.showing(history(run, joules, "energy", "J", caption, "log-y"))
        return _if_it_moved(check, x)

    return Trial(BOUNDED, describe(body), [run], judge, _UNSTABLE)


def _growth(ratio: float, what: str) -> Check:
    return Check.against(ratio, ENERGY_GROWTH, "times", "convention", what, signal=math.inf)


def _if_it_moved(check: Check, positions: Array) -> Check:
    if check.outcome == "pass" and (positions == positions[0]).all():
        return Check(outcome="inconclusive", message="The body did not move.")
    return check


def _spins(own: OwnStep) -> Trial:
    """Its springs turn, which shows a Jacobian that holds only in the first pose."""
    sheet = _sheet(own)
    rate = min(SPIN / own.dt, SPIN * own.point.frequency, own.speed / own.length)
    scene = replace(sheet, velocity=rate * np.cross([0, 0, 1], sheet.position))
    available = _kinetic(scene, scene.velocity)
    return _stays_together(own, "a spinning sheet", Run(scene, own.dt, STEPS // 2), available)


def _chains(own: OwnStep) -> Iterator[Scene]:
    """Three nodes on a pin, held out at 45°: on springs, and on links."""
    point = own.point
    x = np.outer(np.arange(4), ALONG - upward(own.card)) * own.length / math.sqrt(2)
    bare = Scene(point.mass, x, pinned=[True, False, False, False])
    pairs = [[0, 1], [1, 2], [2, 3]]
    if "springs" in own.card.features:
        yield replace(bare, springs=Springs(pairs, point.stiffness, point.damping, own.length))
    if "links" in own.card.features:
        yield replace(bare, links=Links(pairs, own.length))


def _hangs(own: OwnStep, chain: Scene) -> Trial:
    weight = FALL * own.length * min(own.dt**-2, own.point.frequency**2)
    weight = min(weight, own.speed**2 / own.length)
    scene = weighed(own.card, chain, -weight * upward(own.card))
    available = float(weight * scene.mass @ np.linalg.norm(scene.position, axis=1))
    kind = "links" if "links" in scene.features else "springs"
    name = f"a chain of {kind} that swings from a pin"
    return _stays_together(own, name, Run(scene, own.dt, STEPS), available)


def _kinetic(scene: Scene, velocities: Array) -> float:
    """The most in any row, J."""
    return float(np.max((velocities**2).sum(axis=-1) @ scene.mass / 2))


def _stays_together(own: OwnStep, name: str, run: Run, available: float) -> Trial:
    """A step's own error stretches a stiff spring, so its strain is judged, not its energy."""
    scene = run.scene
    first, second = np.vstack([scene.springs.pairs, scene.links.pairs]).T

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x, v = trajectories[0]
        lengths = np.linalg.norm(x[:, second] - x[:, first], axis=-1)
        strains = np.abs(lengths / lengths[0] - 1).max(axis=1)
        what = f"{_at(own)}, {name} stretches by {{}} its length"
        whole = Check.against(
            strains.max(), MOST_STRAIN, "times", "convention", what, signal=math.inf
        )
        what = f"{_at(own)}, {name} moves with {{}} the energy that it has"
        check = decisive([whole, _growth(_kinetic(scene, v) / available, what)])
        if check.outcome == "fail":
            caption = "The largest change of a distance between neighbours, over that distance."
            return check.showing(history(run, strains, "strain", "1", caption, "log-y"))
        return _if_it_moved(check, x)

    return Trial(BOUNDED, name, [run], judge, _UNSTABLE)


def _taut(own: OwnStep) -> Iterator[Trial]:
    """Tension makes a spring stiff across its length too, as in the top row of a hanging cloth."""
    point = own.point
    load = min(
        point.mass * own.length * (TAUT / own.dt) ** 2,
        point.stiffness * own.stretch,
        point.mass * 4 * own.speed / own.dt,
    )
    lone = own.oscillators("springs", [load / point.stiffness], [0], point.damping)
    scene = own.loaded(lone, load)
    if scene is None:
        return
    nudge = NUDGE * min(own.length, 8 * own.stretch)
    span = own.length + load / point.stiffness
    start = scene.position.copy()
    start[0] = start[1] + math.sqrt(span**2 - nudge**2) * ALONG + nudge * ACROSS
    run = Run(replace(scene, position=start), own.dt, STEPS // 2)

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        x = trajectories[0].positions
        aside = np.linalg.norm(lone.relative(x)[:, 0, 1:], axis=1)
        limit = NUDGE_GROWTH * nudge + rounding_bound(own.card, run, trajectories[0]).position
        what = f"{_at(own)}, a spring under {load:.3g} N that is nudged aside by {nudge:.3g} m"
        what += " swings out by {}"
        check = Check.against(aside.max(), limit, "m", "convention", what, signal=own.length)
        if check.outcome == "fail":
            caption = "How far a taut spring's end lies to the side, which must not grow."
            return check.showing(history(run, aside, "offset", "m", caption, "log-y"))
        return _if_it_moved(check, x)

    cause = "a Jacobian whose part across the spring, tension over length, is wrong or missing"
    yield Trial(BOUNDED, "one taut spring", [run], judge, cause)


def _coasts(own: OwnStep) -> Iterator[Trial]:
    """No spring resists a steady motion of the whole, so no Jacobian may."""
    if own.card.drag:
        return
    speed = min(own.length / (8 * own.dt), own.speed)
    scene = replace(_sheet(own), velocity=speed * (0.6 * ALONG - 0.8 * ACROSS))
    run = Run(scene, own.dt, COAST_STEPS)
    way = speed * own.dt * COAST_STEPS

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        due = scene.position + scene.velocity * own.dt * COAST_STEPS
        off = float(np.linalg.norm(motion.positions[-1] - due, axis=1).max())
        limit = COAST_SHARE * way + rounding_bound(own.card, run, motion).position
        what = f"{_at(own)}, an unstressed sheet that should coast {way:.3g} m ends {{}} off"
        return Check.against(off, limit, "m", "convention", what, signal=way)

    cause = "a Jacobian whose blocks between two nodes are missing, or have the wrong sign"
    yield Trial("own-step-momentum", "a coasting sheet", [run], judge, cause)


def _settles(own: OwnStep, mount: Mount) -> Trial:
    """With no limit of the user's, a spring may be as soft as an explicit scheme could take it."""
    point, dt = own.point, own.dt
    pull = min(LOAD * own.length / dt**2, point.frequency**2 * own.stretch, own.speed / dt)
    pull = min(pull, (own.card.envelope.displacement or math.inf) * STABLE_STEP**2 / dt**2)
    static = pull / point.frequency**2
    lone = own.oscillators(mount, [0], [0], point.damping)
    scene = own.loaded(lone, point.mass * pull)
    due = static
    if scene is None:  # it is released from that stretch instead
        lone = own.oscillators(mount, [static], [0], point.damping)
        scene, due = lone.scene, 0.0
    creep = point.damping / point.stiffness + 1 / point.frequency  # s
    steps = min(max(STEPS, math.ceil(32 * creep / dt)), MOST_STEPS)
    run = Run(scene, dt, steps)
    left = _slowest_decay(own) ** (DECAY_SHARE * steps / 2)
    softest = pull * (dt / STABLE_STEP) ** 2
    # From the sizes that are due, so that a motion which blows up does not widen its own limit.
    sound = Trajectory(np.abs(scene.position) + softest, np.array([pull * dt]))
    rounding = 2 * rounding_bound(own.card, replace(run, steps=1), sound).position  # two ends

    def judge(trajectories: Sequence[Trajectory]) -> Check:
        [motion] = trajectories
        stretch = lone.stretch(motion.positions)[:, 0]
        late = stretch[steps // 2 :]
        mean = float(late.mean())
        limit = softest + static * left + rounding
        what = f"{_at(own)}, a loaded node settles at {mean:.3g} m, where statics gives "
        what += f"{due:.3g} m; it is off by {{}}"
        free_fall = pull * (steps * dt) ** 2 / 2
        place = Check.against(abs(mean - due), limit, "m", "convention", what, signal=free_fall)
        limit = 2 * max(static, min(abs(mean), softest)) * left + steps * rounding
        what = f"{_at(own)}, a loaded node still swings by {{}} after {steps // 2} steps"
        calm = Check.against(np.ptp(late) / 2, limit, "m", "convention", what, signal=math.inf)
        check = decisive([place, calm]) if calm.outcome == "fail" else place
        if check.outcome == "fail":
            caption = "The stretch under a steady load, which must settle at the static answer."
            return check.showing(history(run, stretch, "stretch", "m", caption, "linear"))
        return check

    return Trial("own-step-static", describe(scene), [run], judge, _UNSTABLE)


def _slowest_decay(own: OwnStep) -> float:
    """What one step of the trapezoidal rule leaves of the operating point's motion."""
    point = own.point
    poles = np.roots([point.mass, point.damping, point.stiffness]) * own.dt / 2
    return float(np.abs((1 + poles) / (1 - poles)).max())
