"""A mass-spring solver in exact integer arithmetic, with the same bits on every machine."""

from council.solvers.tissue import fixed
from council.solvers.tissue.adapter import adapter_for

simulate, simulate_batch = adapter_for(fixed.FORMAT)
