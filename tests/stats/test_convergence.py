import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from council.errors import InputError
from council.stats.convergence import convergence, convergences, fine_to_coarse


def test_an_exactly_second_order_series_in_any_row_order():
    study = convergence([4, 1, 2], [17, 2, 5])
    assert (study.kind, study.order, study.extrapolated) == ("monotone", approx(2), approx(1))
    assert (study.gci, study.band) == approx((1.25 / 2, 3))


@pytest.mark.parametrize(
    ("values", "order"),
    [([1.3, 1.1, 1.0], -1), ([1.2, 1.1, 1.0], 0), ([1.4, 1.0, 1.2], -1), ([2, 1, 1], None)],
)
def test_differences_that_do_not_shrink_diverge_and_get_no_gci(values, order):
    study = convergence([1, 2, 4], values)
    assert (study.kind, study.order) == ("diverging", approx(order, abs=1e-9))
    assert study.gci is study.band is study.extrapolated is None


@pytest.mark.parametrize("values", [[3, 3, 3], [0, 0, 0], [0.3, 0.1 + 0.2, 0.3]])
def test_a_constant_series_has_no_order(values):
    study = convergence([1, 2, 4], values)
    assert (study.kind, study.order, study.gci) == ("constant", None, None)
    assert study.band == approx(0, abs=1e-14)


def test_an_oscillation_gets_at_least_half_its_range():
    study = convergence([1, 2, 4], [1.0, 1.01, 0.8])
    assert (study.kind, study.band) == ("oscillating", approx(0.105))


def test_an_order_above_the_formal_one_does_not_narrow_the_band():
    assert convergence([1, 2, 4], [2, 17, 257], formal_order=1).band == approx(3 * 15)
    assert convergence([1, 2, 4], [2, 17, 257], formal_order=4).band == approx(1.25)


def test_a_limit_of_zero_has_no_relative_error():
    study = convergence([1, 2, 4], [0, 3, 15], formal_order=2)
    assert (study.gci, study.band) == (None, approx(1.25))


@settings(derandomize=True, deadline=None)
@given(st.floats(0.2, 6), st.sampled_from([-1, 1]), st.floats(1.1, 5), st.floats(1.1, 5))
def test_a_power_law_gives_back_its_signed_order_at_unequal_ratios(size, sign, r, s):
    h, order = [1, r, r * s], sign * size
    study = convergence(h, [7 + step**order for step in h])
    assert study.order == approx(order, rel=1e-6)
    assert study.extrapolated == (approx(7) if sign > 0 else None)


@pytest.mark.parametrize(
    ("h", "message"), [([1, 2], "three or more"), ([1, 1, 2], "twice"), ([0, 1, 2], "above zero")]
)
def test_unusable_steps_are_refused(h, message):
    with pytest.raises(InputError, match=message):
        convergence(h, range(len(h)))


@settings(derandomize=True, deadline=None)
@given(st.floats(0.3, 5), st.floats(1.2, 2), st.integers(4, 9), st.sampled_from([-3, 1e-3]))
def test_the_fit_and_the_errors_give_back_a_power_law(order, ratio, grids, size):
    h = ratio ** np.arange(grids)
    values = 7 + size * h**order
    study = convergence(h, values, formal_order=order)
    known = convergence(h, values, exact=7, formal_order=order)
    assert (study.fit.order, study.fit.coefficient) == approx((order, size), rel=1e-3)
    assert study.band == approx(1.25 * abs(size), rel=1e-6)
    assert [*known.orders, known.fit.order] == approx([order] * grids, rel=1e-6)
    assert (known.kind, known.meets_order) == ("monotone", True)


@pytest.mark.parametrize("orders", [np.linspace(1.5, 0.4, 11), np.linspace(0.4, 1.5, 11)])
def test_thirteen_grids_whose_orders_wander_get_a_wide_band(orders):
    h, differences = 2.0 ** np.arange(13), np.cumprod([1, *2**orders])
    values = np.cumsum([0, *differences])
    study = convergence(h, values)
    assert study.orders == approx(orders)
    assert study.band >= 3 / (2 ** min(orders[:6]) - 1) * (1 - 1e-9)


def test_many_series_of_mixed_lengths_are_each_studied_as_if_alone():
    random, series = np.random.default_rng(0), []
    for grids in random.choice([3, 4, 40], 90):
        h = 1.2 ** np.arange(grids)
        series.append(fine_to_coarse(h, h ** random.choice([-1, 0, 0.7, 2.3]), None))
    assert convergences(series) == [convergence(*each) for each in series]


def test_coarse_grids_outside_the_asymptotic_range_do_not_widen_the_band():
    assert convergence([1, 2, 4, 8, 16], [2, 5, 17, 65, 70], formal_order=2).band == approx(1.25)


@pytest.mark.parametrize(
    ("errors", "kind", "meets"),
    [
        ([1, 4], "monotone", True),
        ([1, 8], "monotone", True),
        ([1, 2, 4], "monotone", False),
        ([1, -4, 16], "oscillating", True),
        ([4, 2, 1], "diverging", False),
        ([101, 104, 116], "stalled", False),
        ([99, 96, 84], "stalled", False),
        ([1.01, 0.99, 1.0], "stalled", False),
        ([0, 0, 0], "exact", None),
    ],
)
def test_errors_against_a_known_value_are_classified(errors, kind, meets):
    study = convergence([1, 2, 4][: len(errors)], np.add(errors, 5), exact=5, formal_order=2)
    assert (study.kind, study.meets_order) == (kind, meets)
