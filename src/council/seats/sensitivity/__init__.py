"""Seat 5: where an error comes from. It never votes."""
