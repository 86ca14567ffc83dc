"""Intervals cover, and flags fire, as often as they claim. `pytest -s` prints the shares."""

import numpy as np
import pandas as pd
import pytest

from council.stats.bland_altman import bland_altman
from council.stats.convergence import convergence
from council.stats.mandel import mandel
from council.stats.rates import rate_over_sites
from council.stats.youden import youden


@pytest.fixture
def random():
    return np.random.default_rng(0)


def share(name, hits):
    found = np.mean(hits, axis=0)
    print(f"\n{name}: {np.round(100 * found, 1)}%")
    return found


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


@pytest.mark.parametrize("sites", [10, 30])
@pytest.mark.parametrize("truth", [0.5, 0.8, 0.95])
def test_a_rate_over_few_sites_covers_at_least_as_claimed(random, sites, truth):
    site = np.arange(sites).repeat(8)
    chances = random.beta(2 * truth, 2 * (1 - truth), (2000, sites))[:, site]
    rates = [rate_over_sites(hits, site) for hits in random.random(chances.shape) < chances]
    assert share(f"{truth} over {sites} sites", [r.low <= truth <= r.high for r in rates]) >= 0.94


@pytest.mark.parametrize(
    ("change", "gaps", "paired"), [(5, 0, None), (5, 0.3, None), (0, 0, None), (0.7, 0, True)]
)
def test_limits_of_agreement_cover_with_replicates(random, change, gaps, paired):
    limit, covered = 1.96 * np.sqrt(2.25), []
    for _ in range(2000):
        truth = random.normal(50, 10, (20, 1)) + random.normal(0, change, (20, 4))
        first, second = truth + random.normal(size=(2, 20, 4))
        first += random.normal(0, 0.5, (20, 1))
        first[random.random(first.shape) < gaps] = np.nan
        pair = bland_altman(first, second, paired=paired)
        intervals = pair.bias_interval, pair.lower_interval, pair.upper_interval
        covered.append(list(map(holds, intervals, (0, -limit, limit))))
    found = share(f"bias and limits, change {change}, gaps {gaps}", covered)
    assert found == pytest.approx(0.95, abs=0.02)


@pytest.mark.parametrize("sizes", [[2, 2, 2, 10, 10, 10], [1, 10, 10, 10, 10, 10, 10, 10]])
@pytest.mark.parametrize("between", [0, 1])
def test_mandel_flags_good_labs_at_its_level_whatever_their_cells(random, sizes, between):
    studies, lab = 4000, np.arange(len(sizes)).repeat(sizes)
    values = random.normal(0, between, (studies, len(sizes)))[:, lab]
    values += random.normal(size=values.shape)
    keys = {"material": np.arange(studies).repeat(len(lab)), "lab": np.tile(lab, studies)}
    found = mandel(pd.DataFrame(keys | {"value": values.ravel()}))
    h = share(f"h, {sizes}", [[lab in m.beyond_h for lab in m.labs] for m in found])
    k = share(f"k, {sizes}", [[lab in m.beyond_k for lab in m.labs] for m in found])
    assert h == pytest.approx(0.005, abs=0.02)
    assert k[np.array(sizes) > 1] == pytest.approx(0.005, abs=0.004)


@pytest.mark.parametrize("labs", [6, 8, 15])
def test_youden_accuses_good_labs_at_its_levels(random, labs):
    found = [youden(x, y) for x, y in random.normal(size=(2000, 2, labs))]
    flags = [(bool(y.set_aside), len(y.outside) / labs, y.p_value < 0.05) for y in found]
    aside, *others = share(f"set aside, outside, F; {labs} labs", flags)
    assert aside == pytest.approx(0.01, abs=0.007)
    assert others == pytest.approx([0.05, 0.05], abs=0.02)


@pytest.mark.parametrize(("grids", "ratio"), [(6, 2.0), (13, 2**0.25)])
def test_the_band_of_many_noisy_grids_holds_the_limit(random, grids, ratio):
    h, covered = ratio ** np.arange(1 - grids, 1), []
    for _ in range(600):
        order = random.uniform(0.5, 2)
        error = h**order + random.uniform(-0.5, 3) * h ** (order + 1)
        error *= random.normal(1, 0.02, grids)
        study = convergence(h, 1 + error)
        if study.band:
            covered.append(study.band >= error[0])
    assert share(f"band, {grids} grids", covered) >= 0.93
