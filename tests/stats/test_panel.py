from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from panels import correlated
from pydantic import TypeAdapter
from pytest import approx
from scipy.stats import binom, hypergeom

from council.errors import InputError
from council.stats.ballots import Ballots
from council.stats.dependence import dependence, mean_phi
from council.stats.error_study import ErrorStudy, study_errors
from council.stats.independent_votes import independent_votes
from council.stats.panel import panel
from council.stats.panel_size import mean_error_by_size
from council.stats.rates import rate, rate_over_sites

RANDOM = np.random.default_rng


@pytest.mark.parametrize(("k", "phi"), [(5, 0.3), (4, 0.4)])
def test_n_eff_is_recovered(k, phi):
    found = dependence(correlated(RANDOM(0), 50_000, k, phi))
    assert (found.n_eff, found.n_eff_eigen) == approx([k / (1 + (k - 1) * phi)] * 2, rel=0.02)


def test_independent_members_give_k_and_clones_give_one():
    errors = correlated(RANDOM(0), 50_000, 6, 0)
    free, clones = dependence(errors), dependence(errors[:, [0] * 6])
    assert (free.n_eff, free.n_eff_eigen) == approx((6, 6), rel=0.03)
    assert (clones.n_eff, clones.n_eff_eigen, *clones.n_eff_interval) == approx([1] * 4)
    assert clones.p_value < 0.05 < free.p_value


def test_two_camps_lower_the_whole_interval_of_the_second_estimate():
    random = RANDOM(0)
    errors = np.c_[correlated(random, 2000, 3, 0.8), correlated(random, 2000, 3, 0)]
    found = dependence(errors)
    low, high = found.n_eff_eigen_interval
    assert low < 6 / (1 + 2 * 0.8) < high < found.n_eff_interval[0]


def test_specialists_are_capped_at_k_and_called_complementary():
    found = dependence(np.tile(np.eye(4), (30, 1)))
    assert (found.mean_phi, found.n_eff, found.complementary) == (approx(-1 / 3), 4, True)


def test_rare_errors_that_never_meet_do_not_prove_independence():
    found = dependence(np.r_[np.tile(np.eye(2), (3, 1)), np.zeros((300, 2))])
    assert found.n_eff_interval[0] < 1.6 and found.p_value > 0.05


def test_a_member_that_never_errs_has_no_phi_but_a_bound_on_its_rate():
    errors = correlated(RANDOM(0), 100, 3, 0.3)
    study = study_errors(np.c_[errors, np.zeros(100)])
    assert (study.dependence.k, study.dependence.phi[3]) == (3, [None] * 4)
    assert study.dependence.n_eff == approx(dependence(errors).n_eff)
    assert study.members[3].errors.high == approx(1 - 0.025 ** (1 / 100))


def test_too_few_errors_are_not_estimable_however_many_rungs_they_have():
    found = dependence(np.r_[np.ones((40, 3)), np.zeros((40, 3))], np.arange(80) // 10)
    assert found.n_eff is None and "fewer than 5" in found.reason


def test_phi_with_missing_votes_is_over_the_items_that_both_judged():
    random = RANDOM(0)
    errors = np.where(random.random((200, 5)) < 0.3, np.nan, correlated(random, 200, 5, 0.3))
    expected = pd.DataFrame(errors).corr().to_numpy()
    assert np.array(dependence(errors).phi) == approx(expected)
    assert mean_phi(errors) == approx((expected.sum() - 5) / 20)


def test_a_crowd_in_which_each_two_share_few_items_gives_the_true_phi():
    random = RANDOM(0)
    errors = np.where(random.random((8000, 100)) < 0.97, np.nan, correlated(random, 8000, 100, 0.2))
    assert mean_phi(errors) == approx(0.2, abs=0.015)


def test_the_null_equals_an_enumeration_of_independent_votes():
    random = RANDOM(0)
    errors = (random.random((40, 4)) < [0.1, 0.3, 0.5, 0.6]).astype(float)
    errors[::3, 0] = errors[::4, 1] = np.nan
    strata, expected = np.arange(40) % 2, np.zeros(4)
    for item, stratum in zip(errors, strata, strict=True):
        p = np.nanmean(errors[strata == stratum], axis=0)[~np.isnan(item)]
        for votes in product([0, 1], repeat=len(p)):
            w, n = sum(votes), len(p)
            rules = [(2 * w > n) + (2 * w == n) / 2, w == n, w > 0, w > 1]
            expected += np.where(votes, p, 1 - p).prod() * np.array(rules) / 40
    null = study_errors(errors, strata=strata).stratified_null
    found = [gap.independent for gap in (null.majority, null.all_wrong, null.any_wrong)]
    assert [*found, null.coincidence.expected / 40] == approx(expected)


def test_a_votes_influence_is_how_far_the_null_moves_when_it_is_turned():
    random = RANDOM(0)
    errors = np.where(random.random((30, 5)) < 0.3, np.nan, random.random((30, 5)) < 0.4)
    errors[:, 2], strata = np.arange(30) % 3 == 1, np.arange(30) % 2
    errors[6] = errors[0]  # a twin that is not turned shows what the new rate does alone
    turned = errors.copy()
    turned[0, 2] = 1
    before, after = independent_votes(errors, strata), independent_votes(turned, strata)
    own, other = (after.influence - before.influence)[:, [0, 6]].T
    assert (after.chances - before.chances).sum(axis=1) == approx(own - other)


@pytest.mark.parametrize("both", [5, 7, 9])
def test_the_p_of_two_members_coincidences_is_near_that_of_fishers_mid_p_test(both):
    errors = np.zeros((200, 2))
    errors[:20, 0] = errors[20 - both : 60 - both, 1] = 1
    mid_p = hypergeom.sf([both - 1, both], 200, 20, 40).mean()
    assert 0.9 * mid_p < study_errors(errors).null.coincidence.p_value < 1.5 * mid_p


def test_difficulty_alone_opens_a_gap_that_its_bins_close():
    hard = np.arange(4000) % 2
    study = study_errors(RANDOM(0).random((4000, 3)) < 0.1 + 0.7 * hard[:, None], strata=hard)
    assert study.null.all_wrong.gap_interval[0] > 0.1
    low, high = study.stratified_null.all_wrong.gap_interval
    assert low < 0 < high


def test_accuracy_and_mean_error_by_size_average_over_every_smaller_panel():
    errors = correlated(RANDOM(0), 50, 5, 0.3, rate=0.4)
    study = study_errors(errors)
    for m in range(1, 6):
        share = np.array([errors[:, list(c)].mean(axis=1) for c in combinations(range(5), m)])
        assert study.accuracy.majority[m - 1] == approx(((share < 0.5) + (share == 0.5) / 2).mean())
        assert study.accuracy.any_right[m - 1] == approx((share < 1).mean())
        assert study.accuracy.all_right[m - 1] == approx((share == 0).mean())
        assert study.mean_error.observed[m - 1] == approx(np.sqrt((share**2).mean()))


def test_only_a_panel_centred_on_the_truth_averages_its_error_away():
    noise = RANDOM(0).normal(size=(5000, 9))
    centred, biased = mean_error_by_size(noise), mean_error_by_size(noise + 2)
    assert (centred.observed[-1], centred.independent[-1]) == approx((1 / 3, 1 / 3), rel=0.03)
    assert biased.floor == approx(2, rel=0.02) and biased.observed[-1] > 2 * biased.independent[-1]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    arrays(
        float,
        array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=12),
        elements=st.sampled_from([0, 1, np.nan]),
        fill=st.nothing(),
    )
)
@pytest.mark.filterwarnings("error")
def test_any_matrix_gives_finite_figures_within_their_bounds(errors):
    study, adapter = study_errors(errors), TypeAdapter(ErrorStudy)
    assert adapter.validate_json(adapter.dump_json(study)) == study
    d = study.dependence
    assert d.reason or 1 <= d.n_eff_interval[0] <= d.n_eff <= d.n_eff_interval[1] <= d.k


def test_unanimous_raters_have_no_kappa():
    found = panel(Ballots.from_wide([["pass"] * 3] * 10))
    for kappa in (found.fleiss, found.pairs[0].kappa):
        assert (kappa.kappa, kappa.agreement, kappa.pabak) == (None, 1, 1)


def test_text_labels_missing_votes_and_abstentions():
    votes = [["Cat", "cat", "dog"], ["dog", None, "Abstain"], ["cat", "bird", "abstain"]]
    found = panel(Ballots.from_wide(votes, ["cat", "cat", "bird"]))
    assert (found.votes, found.missing, found.abstentions) == (6, 1, {"abstain": 2})
    assert found.accuracy == approx((1 + 0 + 0.5) / 3)
    assert [member.errors.total for member in found.pooled.members] == [3, 2, 1]


def test_booleans_floats_and_integers_are_the_same_labels():
    ballots = Ballots.from_wide(pd.DataFrame({"a": [True, False], "b": [1.0, np.nan]}), [1, 0])
    assert (ballots.labels, ballots.codes.tolist()) == (["0", "1"], [[1, 1], [0, -1]])


def test_gold_in_other_words_than_the_votes_is_refused():
    with pytest.raises(InputError, match="same words"):
        Ballots.from_wide([["yes", "no"], ["no", "no"]], [1, 0])


def test_rates_are_exact_and_rungs_of_one_site_count_once():
    assert (rate(5, 10).low, rate(5, 10).high) == approx((0.1871, 0.8129), abs=5e-5)
    assert (rate(0, 0).value, rate(0, 0).low, rate(0, 0).high) == (None, 0, 1)
    site = np.arange(800) // 8
    high = rate_over_sites(site < 20, site).high
    assert binom.cdf([19, 20], 100, high).mean() == approx(0.025)
    assert rate_over_sites(site < 0, site).high == rate(0, 100).high


@settings(derandomize=True, deadline=None)
@given(arrays(bool, st.tuples(st.integers(2, 12), st.integers(2, 8))))
def test_no_rate_over_sites_is_bounded_better_than_a_perfect_one(hits):
    site = np.arange(len(hits)).repeat(hits.shape[1])
    found = rate_over_sites(hits.ravel(), site)
    assert rate_over_sites(site >= 0, site).low + 1e-12 >= found.low <= found.value
    assert rate_over_sites(site < 0, site).high - 1e-12 <= found.high >= found.value


def test_a_large_site_that_happens_to_have_no_miss_does_not_narrow_the_interval():
    site = np.arange(40).repeat([1, 15] * 20)
    hits = ~np.isin(site, [0, 2, 4, 6])  # four small sites fail
    assert rate_over_sites(hits, site).low < 0.87


def test_errors_that_never_overlap_still_allow_an_unseen_site_at_which_all_err():
    errors = np.r_[np.eye(5), np.zeros((45, 5))]
    low, high = study_errors(errors).null.any_wrong.gap_interval
    assert low < -0.25 and 0 < high < 1 / 50


def test_knight_and_leveson_is_withheld_where_dependence_lowers_its_count():
    common = study_errors(correlated(RANDOM(0), 500, 9, 0.5, rate=0.4))
    assert common.null.coincidence.p_value is None and common.dependence.p_value < 0.01
    rare = study_errors(correlated(RANDOM(0), 500, 5, 0.5, rate=0.05))
    assert rare.null.coincidence.p_value < 0.01


def test_best_first_in_a_sparse_panel_takes_the_best_of_those_who_voted():
    random = RANDOM(0)
    errors = (random.random((2000, 30)) < np.linspace(0.05, 0.4, 30)).astype(float)
    errors[random.random(errors.shape) < 0.9] = np.nan
    accuracy = study_errors(errors).accuracy
    assert accuracy.best_first[0] > accuracy.majority[0] + 0.05
    assert accuracy.best_first[-1] == approx(accuracy.majority[-1])
