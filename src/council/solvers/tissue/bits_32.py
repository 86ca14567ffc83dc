"""`tissue-32`: the same solver in the 32-bit format."""

from council.solvers.tissue import narrow
from council.solvers.tissue.adapter import adapter_for

simulate, simulate_batch = adapter_for(narrow.FORMAT)
