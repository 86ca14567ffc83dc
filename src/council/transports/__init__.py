"""How a solver is reached: as Python, a shared library or a command."""
