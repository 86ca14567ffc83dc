"""Plots in one style. Each module turns one kind of record into a list of `Plot`."""
