import numpy as np
import pytest

from ChallengeEvalLib.analysis.aggregation import Statistics, aggregate, every_case_once

# One team found 1 of 1, 1 of 4 and 0 of 0 lesions. Another found 0, 4 and 0 of them.
LESIONS = Statistics(totals=np.array([[1.0, 1, 0], [0, 4, 0]]), counts=np.array([[1.0, 4, 0], [1, 4, 0]]))


def test_counts_give_a_pooled_rate_and_not_the_mean_of_the_cases_rates():
    assert aggregate(LESIONS, every_case_once(3)).tolist() == [[2 / 5, 4 / 5]]


def test_a_case_counts_as_often_as_it_is_drawn():
    draws = np.array([[3, 1, 0], [0, 2, 1]])
    assert aggregate(LESIONS, draws).tolist() == [[4 / 7, 4 / 7], [1 / 4, 1]]


def test_a_draw_with_nothing_to_find_has_no_value():
    assert np.isnan(aggregate(LESIONS, np.array([[0, 0, 3]]))).all()


def test_each_case_has_its_own_rate():
    assert LESIONS.case_values[0] == pytest.approx([1, 1 / 4, np.nan], nan_ok=True)


def test_chosen_cases_keep_their_counts():
    assert aggregate(LESIONS.of_cases([1, 2]), every_case_once(2)).tolist() == [[1 / 4, 1]]
