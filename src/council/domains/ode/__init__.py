"""Integrators of ordinary differential equations, y' = f(t, y)."""
