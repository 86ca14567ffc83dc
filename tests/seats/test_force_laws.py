import runpy

import numpy as np
import pytest
import sympy

from council.domains.particles.seats.manufactured import force_laws
from council.jobs.files import HOME


@pytest.mark.parametrize("name", ["spring_law", "edge_law"])
def test_the_written_forces_are_those_that_sympy_derives(name):
    symbols, results = runpy.run_path(str(HOME / "scripts/write_force_laws.py"))[name]()
    values = np.random.default_rng(0).normal(size=(len(symbols), 20))
    derived = sympy.lambdify(symbols, results, [{"sqrt": np.sqrt}])(*values)
    assert np.allclose(getattr(force_laws, name)(*values), derived, rtol=1e-10, atol=0)
