"""Examine a physics solver by seven methods, and measure what their agreement is worth."""

from typing import Any

# Names resolve on first use, so that `council --help` and each Snakefile parse stay cheap.
_HOMES = {
    "Card": "contract.particles.card:ParticleCard",
    "Check": "contract.check:Check",
    "Contact": "contract.particles.scene:Contact",
    "Links": "contract.particles.scene:Links",
    "Plane": "contract.particles.scene:Plane",
    "Rings": "contract.particles.scene:Rings",
    "Run": "contract.seat:Run",
    "SNAKEFILE": "jobs.files:SNAKEFILE",
    "Scene": "contract.particles.scene:Scene",
    "Seat": "contract.seat:Seat",
    "Signal": "contract.particles.signal:Signal",
    "Springs": "contract.particles.scene:Springs",
    "Tethers": "contract.particles.scene:Tethers",
    "Trajectory": "contract.particles.trajectory:Trajectory",
    "Trial": "contract.seat:Trial",
    "Unsupported": "errors:Unsupported",
    "check": "in_process:check",
    "check_case": "jobs.regression:check_case",
    "check_scene": "jobs.regression:check_scene",
    "load_solver": "jobs.config:load_solver",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'council' has no attribute {name!r}")
    from pkgutil import resolve_name

    return resolve_name(f"council.{_HOMES[name]}")
