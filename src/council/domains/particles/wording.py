"""What a report says of a solver of point masses."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from council.contract.particles.card import FixedPoint, ParticleCard
from council.contract.particles.trajectory import Trajectory
from council.contract.parts import Sheet
from council.contract.reach import Reach
from council.contract.run import Span
from council.contract.seat import Run
from council.words import amount, count, listed

_EXCERPT_ROWS = 9
_VELOCITIES = {
    "from-positions": "velocities taken from positions",
    "half-step": "velocities half a step old",
    "none": "no velocities",
}


def facts(card: ParticleCard) -> dict[str, str]:
    scheme = f"{card.scheme or 'not named'}, of order {card.order}"
    if card.adaptive:
        scheme += ", with adaptive steps"
    if card.hidden_state:
        scheme += ", with hidden state"
    features = ", ".join(card.features)
    if card.planar:
        features += "; planar"
    if card.drag:
        features += f"; a deliberate drag of {amount(card.drag, '/s')}"
    if not card.has_dampers:
        features += "; no dampers"
    if card.velocities != "synchronous":
        scheme += f", with {_VELOCITIES[card.velocities]}"
    point = card.operating_point
    stiff = "; stiff, so stability is claimed there" if card.is_stiff else ""
    return {
        "Scheme": scheme,
        "Numbers": _numbers(card),
        "Features": features,
        "Envelope": _envelope(card),
        "Operating point": f"dt {amount(point.dt, 's')}, mass {amount(point.mass, 'kg')}, "
        f"stiffness {amount(point.stiffness, 'N/m')}, damping {amount(point.damping, 'N·s/m')}, "
        f"length {amount(point.length, 'm')}{stiff}",
        "Bit for bit": ", ".join(card.exact) or "nothing",
    }


def claims(card: ParticleCard) -> dict[str, str]:
    return {
        "envelope": _envelope(card),
        "features": ", ".join(sorted(card.features)),
        "declared order": str(card.order),
    }


def number_format(card: ParticleCard) -> str:
    return "fixed point" if isinstance(card.numbers, FixedPoint) else card.numbers


def tested(card: ParticleCard, reach: Reach) -> str:
    return f"up to {_reached(card, reach)}"


def undeclared(card: ParticleCard) -> list[str]:
    missing: list[str] = [feature for feature in card.FEATURES if feature not in card.features]
    if card.planar:
        missing.append("motion out of the plane")
    return missing


def beyond(card: ParticleCard, reach: Reach) -> Iterator[tuple[str, str]]:
    limits = [
        f"anything past {_reached(card, reach)}",
        f"masses outside {_span(reach['mass'], 'kg')}",
        f"runs over {reach['steps'][1]:,.0f} steps{_less(reach, 'steps', 'with springs')}",
        f"over {count(round(reach['nodes'][1]), 'node')}{_less(reach, 'nodes', 'in contact')}",
    ]
    if "spring" in reach:
        limits.append(f"springs that start outside {_span(reach['spring'], 'm')} long")
    yield "Beyond the envelope", f"{'; '.join(limits)}."
    long_steps = f"steps outside {_span(reach['dt'], 's')}."
    if card.is_stiff:
        long_steps += " At its own stiff step, stability was tested and accuracy was not."
    yield "Long steps", long_steps
    if "plane" in card.features:
        yield "The plane", "friction within an impact, and any order above the first."
    if card.derives_velocities:
        yield "Velocities", "the solver's own: the checks saw those that the council derived."
    yield "Read-outs", "forces, impulses and all else but positions and velocities."


def _less(reach: Reach, name: str, condition: str) -> str:
    """As in " (270 in contact)", where the runs of that kind went less far."""
    _, most = reach.get(f"{name} {condition}", reach[name])
    return f" ({most:,.0f} {condition})" if most < reach[name][1] else ""


def excerpt(run: Run, motion: Trajectory) -> Sheet:
    x, v = motion
    node = int(np.ptp(np.nan_to_num(x), axis=0).max(axis=1).argmax())
    rows = np.unique(np.linspace(0, run.steps, _EXCERPT_ROWS).astype(int))
    return Sheet(
        f"{run.steps:,} steps of {run.dt:.4g} s. "
        f"Node {node} of {len(run.scene.mass)}, which moves the most:",
        ["t (s)", "x (m)", "y", "z", "vx (m/s)", "vy", "vz"],
        np.column_stack([rows * run.dt, x[rows, node], v[rows, node]]),
    )


def whole(run: Run, motion: Trajectory) -> Sheet:
    step, node = np.indices(motion.positions.shape[:2])
    header = ["t", "node", "x", "y", "z", "vx", "vy", "vz"]
    rows = np.dstack([step * run.dt, node, *motion]).reshape(-1, len(header))
    return Sheet("Trajectory", header, rows)


def _numbers(card: ParticleCard) -> str:
    text = number_format(card)
    if card.grid:
        quanta = [amount(card.grid.position, "m"), amount(card.grid.velocity, "m/s")]
        text += f", in steps of {listed([quantum for quantum in quanta if quantum])}"
    if card.tolerance:
        text += f", to a tolerance of {amount(card.tolerance)}"
    return text


def _envelope(card: ParticleCard) -> str:
    limits = card.envelope
    return _extent(limits.position, limits.speed, limits.displacement)


def _reached(card: ParticleCard, reach: Reach) -> str:
    displacement = reach["displacement"][1] if card.envelope.displacement else None
    return _extent(reach["position"][1], reach["speed"][1], displacement)


def _extent(position: float, speed: float, displacement: float | None) -> str:
    parts = [f"±{amount(position, 'm')}", amount(speed, "m/s")]
    if displacement is not None:
        parts.append(f"{amount(displacement, 'm')} from the anchor")
    return listed(parts)


def _span(span: Span, unit: str) -> str:
    return f"{amount(span[0])} to {amount(span[1], unit)}"
