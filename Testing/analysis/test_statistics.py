"""The bootstrap, Kendall's tau, Wilcoxon's test and Holm's adjustment."""

import itertools

import numpy as np
import pytest
from scipy import stats

from ChallengeEvalLib.analysis import intervals
from ChallengeEvalLib.analysis.aggregation import Statistics, every_case_once
from ChallengeEvalLib.analysis.bootstrap import bootstrap_draws, interval, kendall_taus
from ChallengeEvalLib.analysis.wilcoxon import holm, p_values


def test_an_interval_leaves_out_25_of_1000_draws_at_each_end():
    shuffled = np.random.default_rng(0).permutation(np.arange(1.0, 1001))
    assert interval(shuffled) == (26, 975)


@pytest.mark.parametrize(("count", "expected"), [(1, (1, 1)), (39, (1, 39)), (40, (2, 39))])
def test_an_interval_never_holds_less_than_95_percent(count, expected):
    assert interval(np.arange(1.0, count + 1)) == expected


def test_draws_without_a_value_stay_out_of_an_interval():
    assert interval(np.array([np.nan, 2, 1])) == (1, 2)


@pytest.mark.parametrize("values", [[], [np.nan], [1, np.inf], [-np.inf, 1]])
def test_there_is_no_interval_without_two_finite_ends(values):
    assert interval(np.array(values)) is None


def test_the_draws_never_change_so_that_published_intervals_hold():
    draws = bootstrap_draws(np.arange(5))
    assert draws.shape == (1000, 5)
    assert draws.sum(axis=0).tolist() == [1021, 1009, 1023, 988, 959]


def test_the_cases_of_one_subject_are_drawn_together():
    draws = bootstrap_draws(np.array([0, 0, 1, 1, 2, 2, 3, 3]))
    assert (draws[:, ::2] == draws[:, 1::2]).all()
    assert (draws.sum(axis=1) == 8).all()


def test_kendalls_tau_equals_scipys():
    full, *drawn = np.random.default_rng(1).integers(0, 8, (4, 25))
    expected = [stats.kendalltau(full, ranks).statistic for ranks in drawn]
    assert kendall_taus(full, np.array(drawn)) == pytest.approx(expected)


def test_there_is_no_tau_where_all_teams_tie():
    assert np.isnan(kendall_taus(np.array([1, 2, 3]), np.ones((1, 3)))).all()


def test_wilcoxons_test_equals_scipys_in_both_directions():
    merit = np.random.default_rng(1).integers(0, 8, (3, 25)) / 4
    [found] = p_values(merit, every_case_once(25))
    for first, second in itertools.permutations(range(3), 2):
        expected = stats.wilcoxon(
            merit[first], merit[second], alternative="greater", correction=True, method="approx"
        )
        assert found[first, second] == pytest.approx(expected.pvalue)


def test_many_pairs_and_draws_are_tested_in_pieces_that_join_up():
    merit = np.random.default_rng(2).integers(0, 30, (20, 200)).astype(float)
    draws = bootstrap_draws(np.arange(200))[:170]
    for found, draw in [(p_values(merit, draws)[-1], draws[-1]), (p_values(merit, draws[:1])[0], draws[0])]:
        first, second = merit[-2:].repeat(draw, axis=1)
        expected = stats.wilcoxon(first, second, alternative="greater", correction=True, method="approx")
        assert found[-2, -1] == pytest.approx(expected.pvalue)


def test_the_weights_of_many_subjects_give_the_same_intervals_in_blocks(monkeypatch):
    statistics = Statistics(totals=np.random.default_rng(3).random((3, 25)), counts=np.ones((3, 25)))
    arguments = statistics, np.arange(25), intervals.Scale()
    at_once = intervals.mean_intervals(*arguments)
    monkeypatch.setattr(intervals, "_SUBJECTS_AT_ONCE", 7)
    monkeypatch.setattr(intervals, "_MEANS_AT_ONCE", 2)
    assert np.allclose(intervals.mean_intervals(*arguments), at_once, rtol=1e-12, atol=0)


def test_equal_teams_do_not_beat_each_other_but_may_beat_a_third():
    merit = np.array([[1.0] * 8, [1.0] * 8, [0.0] * 8])
    [found] = p_values(merit, every_case_once(8))
    assert found[:2, :2].tolist() == [[1, 1], [1, 1]]
    assert (found[:2, 2] < 0.01).all()


def test_a_draw_without_the_only_difference_shows_none():
    merit = np.array([[1.0, 1.0], [1.0, 0.0]])
    assert (p_values(merit, np.array([[2.0, 0.0]])) == 1).all()


def test_holm_multiplies_each_p_by_the_number_of_tests_that_remain():
    unadjusted = np.array([[1, 0.04, 0.001], [0.9, 1, 0.01], [0.2, 0.1, 1]])
    expected = np.array([[1, 0.04 * 4, 0.001 * 6], [0.9 * 1, 1, 0.01 * 5], [0.2 * 2, 0.1 * 3, 1]])
    assert holm(unadjusted[None])[0] == pytest.approx(expected)


def test_holm_keeps_the_order_and_stops_at_one_within_each_draw():
    draws = np.array([[[1, 0.03], [0.02, 1]], [[1, 0.6], [0.7, 1]]])
    assert holm(draws) == pytest.approx(np.array([[[1, 0.04], [0.04, 1]], [[1, 1], [1, 1]]]))
