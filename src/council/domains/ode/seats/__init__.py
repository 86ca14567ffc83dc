"""The four verification seats for integrators."""
