"""The four verification seats for point masses."""
