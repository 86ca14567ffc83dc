"""The bundled solvers, the reference engines, and the ways to reach a user's solver."""
