"""The bundled solvers of point masses, and the reference engines."""
