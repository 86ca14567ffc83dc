"""An experiment's plain function. It is run as a solver is, but no seat examines it."""
