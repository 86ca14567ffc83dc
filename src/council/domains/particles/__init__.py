"""Point masses under springs, tethers, forces, ring areas and contact."""
