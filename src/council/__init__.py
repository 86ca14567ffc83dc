"""Examine a physics solver by seven methods, and measure what their agreement is worth."""

from importlib import import_module
from typing import Any

# Names resolve on first use, so that `council --help` and each Snakefile parse stay cheap.
_HOMES = {
    "Card": "contract.card",
    "Check": "contract.check",
    "Contact": "contract.particles.scene",
    "Rings": "contract.particles.scene",
    "Run": "contract.seat",
    "SNAKEFILE": "jobs.files",
    "Scene": "contract.particles.scene",
    "Seat": "contract.seat",
    "Signal": "contract.particles.signal",
    "Springs": "contract.particles.scene",
    "Tethers": "contract.particles.scene",
    "Trajectory": "contract.solver",
    "Trial": "contract.seat",
    "Unsupported": "errors",
    "load_solver": "jobs.config",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'council' has no attribute {name!r}")
    return getattr(import_module(f"council.{_HOMES[name]}"), name)
