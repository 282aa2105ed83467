from dataclasses import replace

import pytest

from ChallengeEvalLib.analysis.outliers import find_outliers
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.results.decisions import add_decision
from ChallengeEvalLib.results.record import Agreement
from support.records import dice_pairs, missing, pair, record, region


def listed(results):
    return [(outlier.team, outlier.case, outlier.reason) for outlier in find_outliers(results)]


def diagnosed(dice, *codes):
    findings = tuple(code.finding(f"It is {code.key}.") for code in codes)
    return pair(region(dice=dice), findings=findings)


def both_fail_the_last_case(dice_with_each_other):
    last = diagnosed(0.6, Code.STRUCTURE_MISSED)
    teams = {"a": [*dice_pairs(0.9, 0.9), last], "b": dice_pairs(0.9, 0.9, 0.7)}
    agreement = Agreement(teams=("a", "b"), dice=dice_with_each_other)
    return record(teams, cases={"c2": {"agreements": (agreement,)}})


def test_teams_that_fail_alike_put_the_reference_in_doubt_and_are_not_blamed():
    [outlier] = find_outliers(both_fail_the_last_case(0.95))
    assert outlier.reason == "suspect-reference"
    assert outlier.example.team == "a"
    assert outlier.explanation == (
        "2 of 2 teams fail here with Dice 0.65, yet agree with each other with Dice 0.95: a, b."
    )


@pytest.mark.parametrize("dice_with_each_other", [0.72, 1.0])
def test_teams_that_hardly_agree_or_are_identical_do_not(dice_with_each_other):
    assert listed(both_fail_the_last_case(dice_with_each_other)) == [("a", "c2", "missed")]


@pytest.mark.parametrize(("team_count", "is_suspect"), [(20, True), (21, False)])
def test_two_of_very_many_teams_may_fail_alike_by_chance(team_count, is_suspect):
    teams = {f"t{number}": dice_pairs(0.9, 0.9, 0.6 if number < 2 else 0.9) for number in range(team_count)}
    agreements = (Agreement(teams=("t0", "t1"), dice=0.95),)
    results = record(teams, cases={"c2": {"agreements": agreements}})
    assert (("", "c2", "suspect-reference") in listed(results)) == is_suspect


def test_an_excluded_case_has_no_outliers():
    assert listed(add_decision(both_fail_the_last_case(0.95), "c2", "exclude", "Wrong patient")) == []


def test_copies_of_the_reference_are_listed_once_for_a_team():
    [outlier] = find_outliers(record({"a": dice_pairs(0.9, *[1.0] * 6)}))
    assert outlier.explanation.endswith("the reference's in 6 of 7 cases (c1, c2, c3, c4, c5, ...).")


def test_teams_with_the_same_voxels_are_listed_together():
    same = pair(region(dice=0.9), voxels_sha256="same")
    [outlier] = find_outliers(record({"a": [same], "b": [replace(same, voxels_sha256="own")], "c": [same]}))
    assert outlier.team == "a"
    assert outlier.explanation == "The same voxels as c in 1 of 1 cases (c0)."


def test_a_team_that_fails_four_cases_of_five_has_one_export_fault():
    pairs = [missing(), *dice_pairs(0.4, 0.9), diagnosed(0.3, Code.FLIPPED), diagnosed(0.8, Code.SHIFTED)]
    [outlier] = find_outliers(record({"a": pairs}))
    assert outlier.example.case == "c3"
    assert outlier.explanation == (
        "4 of 5 cases fail, which points to how the files were exported. It is flipped."
    )


def test_cases_that_are_hard_for_every_team_are_no_export_fault():
    assert listed(record({"a": dice_pairs(0.2, 0.2), "b": dice_pairs(0.3, 0.3)})) == []


def test_a_pair_is_listed_under_its_most_telling_cause():
    pairs = [diagnosed(0.8, Code.STRUCTURE_MISSED), diagnosed(0.9, Code.STRAY_ISLANDS, Code.LABELS_SWAPPED)]
    assert listed(record({"a": pairs})) == [("a", "c1", "mislabelled"), ("a", "c0", "missed")]


def test_only_the_bad_side_of_a_box_plot_has_outliers():
    [outlier] = find_outliers(record({"a": dice_pairs(0.6, 0.8, 0.81, 0.82, 0.99)}))
    assert outlier.case == "c0"
    assert outlier.explanation == "Dice is 0.600, where this team's median is 0.810."


@pytest.mark.parametrize("dices", [(0.5, 0.9, 0.91, 0.92), (0.5, 0.9, 0.9, 0.9, 0.9)])
def test_a_box_plot_needs_five_values_and_some_spread(dices):
    assert listed(record({"a": dice_pairs(*dices)})) == []
