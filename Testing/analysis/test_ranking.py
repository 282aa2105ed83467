from dataclasses import replace

import numpy as np
import pytest

from ChallengeEvalLib.analysis.bootstrap import bootstrap_draws
from ChallengeEvalLib.analysis.cautions import table_cautions
from ChallengeEvalLib.analysis.criterion import Criterion
from ChallengeEvalLib.analysis.ranking import analyse
from support.records import board


def column(title, *cells):
    """The details of the cases c0, c1, ..."""
    return {f"c{number}": {title: cell} for number, cell in enumerate(cells)}


def test_standings_run_from_the_winner_down_and_ties_share_the_better_rank():
    standings = analyse(board([[0, 0, 0], [0.1, 0.2, 0.3], [0.3, 0.2, 0.1]])).standings
    assert [standing.team for standing in standings] == ["t1", "t2", "t0"]
    assert [standing.rank for standing in standings] == [1, 1, 3]
    assert [standing.rank_sum for standing in standings] == [1, 1, 3]


def test_a_rank_is_certain_only_for_a_team_that_is_far_from_the_others():
    standings = analyse(board([[1, 0] * 3, [0, 0.9] * 3, [5] * 6])).standings
    assert [standing.rank_interval for standing in standings] == [(1, 1), (2, 3), (2, 3)]


def test_five_subjects_leave_every_rank_possible():
    standings = analyse(board([[5] * 5, [0] * 5])).standings
    assert [standing.rank_interval for standing in standings] == [(1, 2), (1, 2)]


def test_a_team_that_surely_leads_on_every_criterion_has_a_certain_rank():
    values = np.array([[9.0] * 8, [1, 2] * 4, [2, 1] * 4])
    criteria = tuple(Criterion.of_values(key, values, higher_is_better=True) for key in "ab")
    standings = analyse(replace(board(values), criteria=criteria)).standings
    assert [standing.rank_interval for standing in standings] == [(1, 1), (2, 3), (2, 3)]


def test_a_share_of_opponents_beaten_has_no_interval():
    assert analyse(board(np.eye(2, 12)), "test-then-rank").standings[0].intervals == {"value": None}


def test_tau_compares_the_ranking_with_each_drawn_one():
    analysis = analyse(board([[1, 1, 1, 1, 0], [0, 0, 0, 0, 2.5]]))
    is_overturned = bootstrap_draws(np.arange(5))[:, 4] >= 2
    assert (analysis.drawn_ranks[:, 1] == 1).tolist() == is_overturned.tolist()
    assert analysis.tau_median == 1
    assert analysis.tau_interval == (-1, 1)


def test_teams_that_always_tie_have_no_tau():
    analysis = analyse(board([[1, 2], [1, 2]]))
    assert analysis.tau_median is None
    assert analysis.tau_interval is None


def test_each_team_is_tested_against_each_other_with_and_without_holm():
    analysis = analyse(board([[1, 2, 3, 4, 5], [0, 0, 0, 0, 0]]))
    assert analysis.p["value"][0, 1] == pytest.approx(0.02953, abs=1e-5)
    assert analysis.p_holm["value"][0, 1] == pytest.approx(2 * 0.02953, abs=1e-5)


def test_one_subject_gives_no_intervals():
    analysis = analyse(board([[1, 2], [3, 4]], column("subject", "s", "s")))
    assert analysis.drawn_ranks is None
    assert analysis.tau_median is None
    assert analysis.standings[0].intervals == {"value": None}
    assert analysis.standings[0].rank_interval is None


def test_a_case_is_not_the_subject_that_has_its_name():
    assert board([[1, 2, 3]], column("subject", "", "c0", "c0")).subjects.tolist() == [0, 1, 1]


def test_cases_without_a_value_are_counted():
    analysis = analyse(board([[np.nan, np.nan, 9], [1, 1, 1]]))
    last = analysis.standings[-1]
    assert last.aggregates == {"value": None}
    assert last.failures == 2


def test_without_cases_there_is_no_ranking():
    analysis = analyse(board(np.empty((2, 0))))
    assert analysis.standings == []
    assert analysis.subjects == 0


@pytest.mark.parametrize(
    ("values", "decisive"),
    [
        ([[0.8, 0.8, 0.8, 0.8], [0.9, 0.9, 0.9, 0.1]], {"c3": ["t1"]}),
        ([[1, 1], [0, 2], [0, 0]], {"c0": ["t1"], "c1": ["t0"]}),
        ([[1, 1, 1], [1, 1, 2]], {"c2": ["t0", "t1"]}),
        ([[1, 1], [0, 0]], {}),
    ],
)
def test_a_case_is_decisive_if_the_winners_change_without_it(values, decisive):
    assert analyse(board(values)).decisive_cases == decisive


@pytest.mark.parametrize("values", [[[1, 2, 3]], [[1], [2]]], ids=["one team", "one case"])
def test_decisive_cases_need_two_teams_and_two_cases(values):
    assert analyse(board(values)).decisive_cases is None


def test_decisive_cases_are_not_sought_among_more_than_2000():
    assert analyse(board(np.eye(2, 2001))).decisive_cases is None


def test_each_subgroup_has_its_own_ranking():
    values = [[0.8, 0.8, 0.8, 0.8], [0.9, 0.9, 0.9, 0.1]]
    subgroups = analyse(board(values, column("Vendor", "A", "A", "B", "B"))).subgroups
    assert {group.name: group.standings[0].team for group in subgroups} == {"A": "t1", "B": "t0"}


def test_subgroups_come_in_natural_order_and_leave_no_case_out():
    subgroups = analyse(board([[1, 2, 3, 4, 5]], column("Site", "10", "9", "9", ""))).subgroups
    assert [(group.name, group.cases) for group in subgroups] == [("9", 2), ("10", 1), ("not given", 2)]


@pytest.mark.parametrize(("names", "subgroups"), [(1, 0), (2, 2), (20, 20), (21, 0)])
def test_a_column_makes_subgroups_if_it_has_from_2_to_20_values(names, subgroups):
    details = column("Site", *(f"site {number}" for number in range(names)))
    assert len(analyse(board(np.ones((1, names)), details)).subgroups) == subgroups


@pytest.mark.parametrize(
    ("cells", "groups"),
    [
        (
            [*map(str, range(30, 0, -1)), "", "NA"],
            {"1 to 10": 10, "11 to 20": 10, "21 to 30": 10, "not given": 2},
        ),
        (["0,5", "-1", "10", "9,25", "2", "3"], {"-1 to 0,5": 2, "2 to 3": 2, "9,25 to 10": 2}),
        ([*map(str, range(25)), *["100"] * 75], {"0 to 24": 25, "100": 75}),
        ([*"123456"] * 2, dict.fromkeys("123456", 2)),
    ],
)
def test_a_measurement_is_split_into_thirds_and_a_code_is_not(cells, groups):
    subgroups = analyse(board(np.ones((1, len(cells))), column("Age", *cells))).subgroups
    assert {group.name: group.cases for group in subgroups} == groups


def test_a_column_that_makes_no_subgroups_is_named():
    analysis = analyse(board(np.ones((1, 21)), column("Age", *map(str, range(20)), "90+")))
    assert not analysis.subgroups
    assert "not all plain numbers: Age." in table_cautions(analysis)[-1]


def test_subjects_are_no_subgroups():
    details = {"c0": {"subject": "s0", "vendor": "A"}, "c1": {"subject": "s1", "vendor": "B"}}
    subgroups = analyse(board([[1, 2]], details)).subgroups
    assert {group.column for group in subgroups} == {"vendor"}
