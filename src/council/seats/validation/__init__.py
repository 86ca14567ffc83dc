"""Seat 3: comparison with physical experiments, following ASME V&V 20."""
