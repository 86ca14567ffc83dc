"""A mass-spring solver in exact integer arithmetic, with the same bits on every machine."""

from council.solvers.tissue.adapter import simulate, simulate_batch

__all__ = ["simulate", "simulate_batch"]
