"""A seat plans runs as data and judges the trajectories that come back. Fill in each TODO."""

from council import Scene, Tethers
from council.contract.check import Check
from council.contract.rounding import rounding_bound
from council.contract.seat import Channels, Run, Seat, Trial


def plan(card, effort):
    """Yield the same check ids at every effort: "short", "standard" and "thorough"."""
    if "tethers" not in card.features:
        yield Trial.not_applicable("my-check", "It needs tethers.")
        return

    # TODO: the scene, built around the card's operating point and inside its envelope.
    point, envelope = card.operating_point, card.envelope
    swing = min(
        point.length / 4,
        envelope.position / 8,
        envelope.speed / (8 * point.frequency),
        (envelope.displacement or point.length) / 2,
    )
    scene = Scene(point.mass, [[swing, 0, 0]], tethers=Tethers(point.stiffness, point.damping))
    run = Run(scene, point.dt, steps=200)

    def judge(trajectories):
        (trajectory,) = trajectories
        moved = abs(trajectory.positions - trajectory.positions[0]).max()
        limit = rounding_bound(card, run, trajectory).position
        measured = error(trajectory)
        return Check.against(measured, limit, "m", "derived", "It is off by {}", signal=moved)

    yield Trial("my-check", "one tethered node", [run], judge)


def error(trajectory):
    """TODO: the amount, in metres, that is zero for every correct solver."""
    raise NotImplementedError


SEAT = Seat(
    name="NAME",
    question="TODO: what does it ask of a solver?",
    blind_spot="TODO: what can it not see?",
    plan=plan,
    # TODO: the faults that it catches: "parameter", "drag", "late-input", "clamp",
    # "coarse-numbers", "dead-zone", "leaked-state", "axis-bias", "wrong-frame", "threshold".
    families=(),
    features=("tethers",),  # all that its scenes use
    channels=Channels(author=("TODO: who wrote it?",), tuning=()),
)
