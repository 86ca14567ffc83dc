"""Codes for partial differential equations on a box."""
