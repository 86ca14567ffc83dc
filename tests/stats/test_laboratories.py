import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from council.errors import InputError
from council.report import statements
from council.stats.bland_altman import bland_altman, method_agreement
from council.stats.mandel import mandel
from council.stats.youden import youden


def study(**labs):
    rows = [("A", lab, value) for lab, values in labs.items() for value in values]
    return mandel(pd.DataFrame(rows, columns=["material", "lab", "value"]))[0]


def test_replicates_give_the_limits_of_single_measurements():
    random = np.random.default_rng(0)
    truth = random.normal(50, 10, (4000, 1))
    first = truth + random.normal(2, 3, (4000, 4))
    first[::2, 2:] = np.nan
    pair = bland_altman(first, truth + random.normal(0, 4, (4000, 2)))
    assert (pair.bias, pair.sd, *pair.within_sd) == approx((2, 5, 3, 4), abs=0.15)


def test_the_interval_of_a_limit_covers_it_with_replicates():
    random = np.random.default_rng(0)
    pairs = [bland_altman(*random.normal(0, 1, (2, 30, 3))) for _ in range(300)]
    covered = [p.upper_interval[0] < 1.96 * 2**0.5 < p.upper_interval[1] for p in pairs]
    assert 0.92 <= np.mean(covered) <= 0.98


def test_a_proportional_bias_is_shown_and_a_constant_one_is_not():
    x = np.linspace(0.1, 9, 20)
    assert bland_altman(1.1 * x, 0.9 * x).trend.slope == approx(0.2)
    constant = bland_altman(x + 0.1, x)
    assert (constant.bias, constant.sd, constant.trend) == (approx(0.1), 0, None)


def test_the_rounding_of_a_mean_is_no_bias():
    x = np.array([0.1, 0.2, 0.4])
    assert bland_altman(np.c_[x, x, x], x).bias_interval == (0, 0)


def test_subjects_are_paired_by_name_and_the_unpaired_are_counted():
    rows = [(1, "a", 1), (2, "a", 2), (3, "a", 9), (2, "b", 4), (1, "b", 2)]
    frame = pd.DataFrame(rows, columns=["subject", "method", "value"])
    (pair,) = method_agreement(frame)
    assert (pair.first, pair.second, pair.bias, pair.unpaired) == ("b", "a", 1.5, 1)
    assert method_agreement(frame, reference="b")[0].bias == -1.5
    with pytest.raises(InputError, match="no method is called 'c'"):
        method_agreement(frame, reference="c")


def test_identical_replicates_leave_k_undefined():
    material = study(a=[0.1] * 3, b=[0.2] * 3, c=[0.3] * 3)
    assert (material.h, material.k) == (approx([-1, 0, 1]), [None] * 3)
    assert (material.repeatability, material.reproducibility) == approx((0, 0.1))


def test_equal_means_leave_h_undefined_and_no_variance_between_labs():
    material = study(a=[0.1, 0.5], b=[0.2, 0.4], c=[0.3, 0.3, 0.3])
    assert (material.h, material.between_labs) == ([None] * 3, 0)


def test_a_single_result_has_h_but_no_k():
    material = study(a=[1], b=[2, 4], c=[4, 6])
    assert (material.h, material.k) == (approx([-1, 0, 1]), [None, 1, 1])


def test_an_offset_is_flagged_by_h_and_scatter_by_k():
    labs = {str(i): [0.01 * i - 0.1, 0.01 * i, 0.01 * i + 0.1] for i in range(8)}
    material = study(**labs, offset=[4.9, 5, 5.1], noisy=[-2, 0, 2])
    assert (material.beyond_h, material.beyond_k) == (["offset"], ["noisy"])


def test_youden_separates_systematic_from_random_error():
    random = np.random.default_rng(0)
    found = youden(*random.normal(0, 3, 5000) + random.normal(0, 1, (2, 5000)))
    assert (found.systematic_sd, found.random_sd) == approx((3, 1), rel=0.03)
    unbiased = youden(*random.normal(0, 1, (2, 5000)))
    assert unbiased.radius_exact == approx(unbiased.radius, rel=1e-3)
    assert len(unbiased.outside) / 5000 == approx(0.05, abs=0.01)


def test_youden_floors_the_systematic_part_and_survives_no_scatter():
    assert youden([1, 2, 3], [3, 2, 1]).systematic_sd == 0
    same = youden([0.1] * 3, [0.7] * 3)
    assert (same.f, same.outside) == (None, [])


def test_labs_too_few_for_a_critical_value_are_not_said_to_lie_within_it():
    two = study(a=[1, 2], b=[900])
    assert all("none was tested" in statements.mandel([two], each) for each in "hk")
    three = study(a=[1, 2], b=[2, 3], c=[3, 4])
    assert all(statements.mandel([three], each).endswith("value: none.") for each in "hk")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 999), st.integers(8, 30), st.integers(1, 2))
def test_labs_that_swapped_their_samples_do_not_move_the_figures(seed, labs, swaps):
    random = np.random.default_rng(seed)
    x, y = np.linspace(0, 9, labs) + random.uniform(-1, 1, (2, labs)) + [[0], [50]]
    x[:swaps], y[:swaps] = y[:swaps].copy(), x[:swaps].copy()
    found = youden(x, y)
    assert found.swapped == found.set_aside == ["1", "2"][:swaps]
    assert found.random_sd == approx(youden(x[swaps:], y[swaps:], robust=False).random_sd)


def test_neither_a_systematic_error_nor_a_last_digit_sets_a_lab_aside():
    assert youden([1, 2, 3, 4, 90], [2.1, 2.9, 4.1, 5, 91]).set_aside == []
    assert youden([1, 2, 3, 4, 5], [2, 3, 4, 5, 6.1]).set_aside == []


def test_the_paired_method_is_an_analysis_of_variance_of_the_differences():
    # The differences are 1, 3 and 4, 6, 8. Their mean squares are 19.2 and 10/3.
    second = np.array([[10, 30, np.nan], [20, 50, 80]])
    pair = bland_altman(second + np.array([[1, 3, 0], [4, 6, 8]]), second, paired=True)
    assert (pair.bias, pair.paired_readings) == (approx(4.4), 5)
    assert pair.sd**2 == approx((19.2 - 10 / 3) / 2.4 + 10 / 3)
