import json
import math

import numpy as np
import pandas as pd
import pytest
from experiments import DATA, needs_data
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm

from council.stats.conformity import conformance_probability, decide


@needs_data
def test_the_examples_of_jcgm_106():
    folder = DATA / "reference/conformity_jcgm106"
    cases = pd.read_csv(folder / "data.csv").fillna({"lower": -math.inf, "upper": math.inf})
    *singles, (c, risks) = zip(
        cases.itertuples(),
        json.loads((folder / "expected.json").read_text())["values"],
        strict=True,
    )
    for case, published in singles:
        found = conformance_probability(case.estimate, case.u, case.lower, case.upper)
        assert found == pytest.approx(published["value"], abs=published["abs_tol"])

    resistors = norm(c.estimate, c.process_sd).ppf((np.arange(4000) + 0.5) / 4000)
    good = (c.lower <= resistors) & (resistors <= c.upper)
    taken = np.array(
        [conformance_probability(r, c.u, c.accept_lower, c.accept_upper) for r in resistors]
    )
    share = conformance_probability(c.estimate, c.process_sd, c.lower, c.upper)
    found = [share, (taken * ~good).mean(), ((1 - taken) * good).mean()]
    assert found == pytest.approx(risks["value"], abs=0.005)


@pytest.mark.parametrize(
    ("estimate", "u", "degrees", "verdict"),
    [
        (0.79, 0.1, math.inf, "conform"),
        (0.81, 0.1, math.inf, "undecided"),
        (0.79, 0.1, 1, "undecided"),
        (-1.19, 0.1, math.inf, "undecided"),
        (-1.21, 0.1, math.inf, "not conform"),
        (-1.21, 0.1, 1, "undecided"),
        (0, 100, math.inf, "undecided"),
        (math.nan, 0.1, math.inf, "undecided"),
    ],
)
def test_a_decision_needs_the_guard_band_and_the_probability(estimate, u, degrees, verdict):
    assert decide(estimate, u, -1, 1, degrees).verdict == verdict


@settings(derandomize=True, deadline=None)
@given(st.floats(-3, 3), st.floats(0.01, 2), st.floats(1, 10), st.floats(1, 50))
def test_more_uncertainty_never_reverses_a_decision(estimate, u, growth, degrees):
    sharp, blunt = (decide(estimate, each, -1, 1, degrees).verdict for each in (u, u * growth))
    assert {sharp, blunt} != {"conform", "not conform"}
    assert blunt != "conform" or sharp == "conform"
