"""The summary's means, and their agreement with the leaderboard."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.means import Basis, Mean
from ChallengeEvalLib.analysis.samples import OVERALL
from ChallengeEvalLib.protocols.protocol import ScoreScale
from ChallengeEvalLib.report.outputs import write_outputs
from ChallengeEvalLib.results.decisions import add_decision
from support.cases import table
from support.records import dice_pairs, missing, pair, ranked_by, record, region


def mean(results, team="a", name=OVERALL, metric="dice"):
    return Evaluation.of(results).means[team, name, metric]


def of_one_value(value, **fields):
    basis = Basis(value=value, count=1, value_without_penalties=value)
    return Mean(**vars(basis), median=value, subjects=1, where_present=basis, **fields)


def thirds(whole, ends):
    return pair(region("whole", dice=whole), region("apex", dice=ends), region("base", dice=ends))


def random_pair(names, protocol, random):
    regions = []
    for name in names:
        values = {key: random.uniform(0.5, 1) for key in protocol.recorded_metrics}
        regions.append(region(name, **values))
    return pair(*regions)


def test_a_mean_comes_with_its_spread_median_and_count():
    found = mean(record({"a": dice_pairs(0.2, 0.3, 1.0)}))
    assert found.value == pytest.approx(0.5)
    assert found.sd == pytest.approx(0.19**0.5)
    assert found.median == 0.3
    assert found.count == 3
    assert found.failures == 0


def test_a_single_value_has_neither_spread_nor_interval():
    assert mean(record({"a": dice_pairs(0.5)})) == of_one_value(0.5)


def test_two_subjects_have_a_spread_and_an_interval():
    found = mean(record({"a": dice_pairs(0.25, 0.75)}))
    assert found.sd == pytest.approx(0.125**0.5)
    low, high = found.interval
    assert 0 < low < 0.25
    assert 0.75 < high < 1


def test_values_from_one_subject_have_no_interval():
    same = {"details": {"subject": "s"}}
    results = record({"a": dice_pairs(0.2, 0.4, None)}, cases={"c0": same, "c1": same})
    assert mean(results).interval is None


def test_a_region_without_a_value_is_counted_as_a_failure_and_left_out():
    pairs = [pair(region("1", hd_mm=2.0), region("2"), region("3"), region("4", hd_mm=4.0)), pair(region())]
    results = record({"a": pairs})
    assert mean(results, metric="hd_mm") == of_one_value(3, failures=3)
    assert mean(results, name="2", metric="hd_mm") == Mean(count=0, failures=1)


def test_a_region_that_neither_mask_has_is_no_failure():
    pairs = [pair(region("1", dice=0.5), region("2", "absent"))]
    means = Evaluation.of(record({"a": pairs})).means
    assert means["a", OVERALL, "dice"] == of_one_value(0.5)
    assert ("a", "2", "dice") not in means


@pytest.mark.parametrize(("mean_over", "expected"), [("cases", (0.75 + 0) / 2), ("regions", 1.5 / 3)])
def test_the_protocol_says_whether_cases_or_regions_weigh_the_same(mean_over, expected):
    pairs = [pair(region("L5-S1", dice=1.0), region("L4-L5", dice=0.5)), pair(region("L5-S1", dice=0.0))]
    protocol = ranked_by("dice", preset="ivdm3seg", mean_over=mean_over)
    assert mean(record({"a": pairs}, protocol)).value == expected


def test_an_excluded_case_is_in_no_mean():
    results = add_decision(record({"a": dice_pairs(0.1, 0.75)}), "c0", "exclude", "Wrong patient")
    assert mean(results) == of_one_value(0.75)


def test_with_every_case_excluded_the_teams_stand_by_name():
    results = record({"a": dice_pairs(0.1), "b": dice_pairs(0.9)})
    evaluation = Evaluation.of(add_decision(results, "c0", "exclude", "Wrong patient"))
    assert evaluation.means == {}
    assert evaluation.teams == ["a", "b"]


def test_a_missing_file_lowers_a_teams_mean_but_not_a_readers():
    pairs = [*dice_pairs(0.5), missing(dice=0.0)]
    results = record({"a": pairs}, observer=pairs)
    assert mean(results, "a").value == 0.25
    assert mean(results, "reader").value == 0.5


def test_scores_have_means_by_region_and_overall_which_the_teams_are_ranked_by():
    scale = ScoreScale(observer_score=50, observer={"dice": {"1": 0.5, "2": 0.5}})
    protocol = replace(ranked_by("score"), metrics=("dice",), score=scale)
    empty = pair(region("1", "absent"))
    teams = {"a": [pair(region("1", dice=0.5), region("2", dice=1.0)), empty], "b": [empty, empty]}
    evaluation = Evaluation.of(record(teams, protocol))
    assert evaluation.means["a", "1", "score"].value == 50
    assert evaluation.means["a", OVERALL, "score"] == of_one_value(75)
    assert [standing.aggregates["score"] for standing in evaluation.analysis.standings] == [100, 75]


def test_apex_and_base_stay_out_of_the_overall_mean_and_the_ranking():
    protocol = replace(ranked_by("dice", preset="promise12"), score=None)
    teams = {"good ends": [thirds(whole=0.8, ends=0.9)], "good gland": [thirds(whole=0.85, ends=0.3)]}
    evaluation = Evaluation.of(record(teams, protocol))
    assert evaluation.means["good gland", OVERALL, "dice"].value == 0.85
    assert evaluation.means["good gland", "apex", "dice"].value == 0.3
    assert evaluation.teams == ["good gland", "good ends"]


@pytest.mark.parametrize(
    "protocol",
    [
        ranked_by("dice", "hd95_mm"),
        ce.load_protocol("ivdm3seg"),
        ce.load_protocol("promise12"),
        ranked_by("dice", preset="promise12"),
    ],
    ids=["labels", "discs", "thirds by score", "thirds by Dice"],
)
def test_the_leaderboard_and_the_summary_agree(protocol):
    random = np.random.default_rng(5)
    stated = [one.name for one in protocol.stated_regions]
    teams = {}
    for team in "abc":
        teams[team] = [
            random_pair(stated or labels, protocol, random) for labels in ["1", "12", "123", "2"] * 3
        ]
    write_outputs(Evaluation.of(record(teams, protocol)), Path(), pictures=None)

    summary = {(row["team"], row["region"], row["metric"]): row for row in table("summary.csv")}
    leaderboard = table("leaderboard.csv")
    assert len(leaderboard) == 3
    for row in leaderboard:
        for key in protocol.ranking.by:
            overall = summary[row["team"], "overall", key]
            for end in ("", "_low", "_high"):
                assert float(row[key + end]) == pytest.approx(float(overall["mean" + end]), rel=1e-12)
