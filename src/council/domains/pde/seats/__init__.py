"""The four verification seats for PDE codes."""
