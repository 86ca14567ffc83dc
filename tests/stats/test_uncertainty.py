"""The examples of JCGM 101:2008, clause 9."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from experiments import DATA, needs_data

from council.stats.uncertainty import (
    Quantity,
    effective_degrees,
    first_order,
    linearise,
    shortest_interval,
    sobol_draws,
)


def example(name):
    folder = DATA / "reference" / name
    values = json.loads((folder / "expected.json").read_text())["values"]
    return pd.read_csv(folder / "data.csv"), {each["name"]: each for each in values}


def agrees(found, published):
    return (np.abs(np.subtract(found, published["value"])) <= published["abs_tol"]).all()


def propagate(model, rows):
    inputs = [Quantity(row.mean, row.sd, row.distribution) for row in rows.itertuples()]
    value, jacobian = linearise(model, rows["mean"].to_numpy(), rows.sd.to_numpy() / 4)
    return value[0], first_order(jacobian, inputs)[0], model(sobol_draws(inputs, 2**19))[:, 0]


@needs_data
@pytest.mark.parametrize("case", ["gaussian", "rectangular", "dominant"])
def test_the_additive_model(case):
    table, expected = example("gum_jcgm101_additive")
    _, u, drawn = propagate(lambda x: x.sum(axis=1, keepdims=True), table[table.case == case])
    assert agrees([u, 1.96 * u], expected[f"{case}: linear u, 95% half-width"])
    half_width = np.ptp(shortest_interval(drawn)) / 2
    assert agrees(half_width, expected[f"{case}: Monte Carlo 95% half-width"])


@needs_data
def test_the_mass_calibration_where_first_order_falls_short():
    def mass(x):
        reference, added, air, weight, standard = x.T
        return ((reference + added) * (1 + (air - 1.2) * (1 / weight - 1 / standard)) - 1e5)[
            :, None
        ]

    table, expected = example("gum_jcgm101_mass")
    y, u, drawn = propagate(mass, table)
    assert agrees([y, u, y - 1.96 * u, y + 1.96 * u], expected["first order: y, u, interval"])
    assert agrees([drawn.mean(), drawn.std()], expected["Monte Carlo mean, u"])
    assert agrees(shortest_interval(drawn), expected["Monte Carlo shortest 95%"])


@pytest.mark.parametrize(
    ("shape", "reach"), [("normal", math.inf), ("uniform", 3**0.5), ("triangular", 6**0.5)]
)
def test_every_distribution_has_the_stated_mean_and_uncertainty(shape, reach):
    drawn = sobol_draws([Quantity(5, 2, shape)], 4096)
    assert (drawn.mean(), drawn.std()) == pytest.approx((5, 2), rel=2e-3)
    assert np.abs(drawn - 5).max() <= 2 * reach


def test_welch_satterthwaite():
    assert effective_degrees([1, 1], [4, 4]) == pytest.approx(8)
    assert effective_degrees([1, 3], [1, math.inf]) == pytest.approx(16)
    assert effective_degrees([1, 0], [math.inf, 1]) == math.inf
