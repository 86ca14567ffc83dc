"""The methods of examination. A seat plans runs and judges them; it never holds a solver."""
