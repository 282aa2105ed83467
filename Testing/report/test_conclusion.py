"""The report's first words: who won, how sure that is, and what decided it."""

from dataclasses import replace

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.schemes import SCHEMES
from ChallengeEvalLib.analysis.setbacks import find_setbacks
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.base.names import ordinal
from ChallengeEvalLib.report.conclusion import conclusion_of
from ChallengeEvalLib.report.figures.labels import tick_labels
from ChallengeEvalLib.results.decisions import add_decision
from support.records import dice_pairs, missing, pair, ranked_by, record, region


def words(results):
    evaluation = Evaluation.of(results)
    conclusion = conclusion_of(evaluation, find_setbacks(results, evaluation.analysis))
    return " ".join([conclusion.lead, *conclusion.sentences, *conclusion.causes])


def test_a_lead_in_every_one_of_many_cases_is_clear():
    noise = np.random.default_rng(0).uniform(0, 0.05, (2, 60))
    said = words(
        record({"a": dice_pairs(*(0.5 + noise[0]).tolist()), "b": dice_pairs(*(0.9 + noise[1]).tolist())})
    )
    assert said.startswith("b ranks first of 2 teams.")
    assert "in 60 of 60 cases. b comes first in 100 %" in said
    assert "The lead is clear" in said


def test_a_lead_that_rests_on_one_case_names_it():
    said = words(record({"a": dice_pairs(0.8, 0.8, 0.8), "b": dice_pairs(0.82, 0.82, 0.5)}))
    assert "It has Dice 0.800. b follows, and has Dice 0.713." in said
    assert "in 1 of 3 cases" in said
    assert "not enough to be sure" in said
    assert "Without c2, b would rank first." in said


def test_a_missing_file_is_blamed_only_where_it_costs_a_place():
    teams = {
        "a": dice_pairs(0.8, 0.8, 0.8),
        "b": [*dice_pairs(0.9, 0.9), missing(dice=0.0)],
        "c": [missing(dice=0.0), *dice_pairs(0.1, 0.1)],
    }
    said = words(record(teams))
    assert "b is 2nd because of one missing file (c2). On the other 2 cases it ranks 1st." in said
    assert "c is last" not in said


def test_a_team_that_left_out_most_cases_is_not_ranked_on_the_rest():
    teams = {"a": dice_pairs(0.8, 0.8, 0.8), "b": [*dice_pairs(0.9), missing(dice=0.0), missing(dice=0.0)]}
    assert "because of" not in words(record(teams))


@pytest.mark.parametrize("scheme", SCHEMES)
def test_the_rank_without_an_accident_is_that_after_excluding_its_case(scheme):
    values = np.random.default_rng(1).uniform(0.5, 0.52, (3, 5)) + np.array([[0.2], [0.1], [0.0]])
    teams = {f"t{number}": dice_pairs(*row) for number, row in enumerate(values.tolist())}
    teams["t0"][2:4] = [missing(dice=0.0)] * 2
    results = record(teams, ranked_by("dice", scheme=scheme))
    evaluation = Evaluation.of(results)
    excluded = add_decision(add_decision(results, "c2", "exclude", "why"), "c3", "exclude", "why")
    before, after = (
        next(standing.rank for standing in one.analysis.standings if standing.team == "t0")
        for one in (evaluation, Evaluation.of(excluded))
    )
    found = [setback.rank_without for setback in find_setbacks(results, evaluation.analysis)]
    assert found == ([after] if after < before else [])


def test_an_accident_that_the_team_above_had_too_is_not_blamed():
    def with_a_miss(dice):
        finding = Code.STRUCTURE_MISSED.finding("missed label 2.")
        return pair(region(dice=dice), region("2", "missed", dice=0.0), findings=(finding,))

    teams = {
        "a": [with_a_miss(0.98), *dice_pairs(0.9, 0.9)],
        "b": [with_a_miss(0.4), *dice_pairs(0.91, 0.91)],
    }
    assert "b is last" not in words(record(teams))
    teams["a"][0] = pair(region(dice=0.98))
    assert "b is last, and would be 1st without c0" in words(record(teams))


def test_a_significant_lead_with_a_wide_interval_says_why():
    values = np.random.default_rng(0).uniform(0.8, 0.9, 30)
    ahead = values + np.random.default_rng(1).uniform(0.005, 0.015, 30)
    said = words(record({"a": dice_pairs(*ahead.tolist()), "b": dice_pairs(*values.tolist())}))
    assert "beats every other team in the tests" in said
    assert "Failures too rare to show in 30 subjects" in said


@pytest.mark.parametrize(
    ("scheme", "expected"),
    [
        ("rank-then-mean", "It has a mean rank of 1.00 on Dice."),
        ("median-then-rank", "It has a median of 0.900 on Dice."),
        ("test-then-rank", "It has beaten 100 % of its opponents on Dice."),
    ],
)
def test_what_a_scheme_makes_of_a_metric_is_not_given_as_its_value(scheme, expected):
    teams = {"a": dice_pairs(*[0.9] * 8), "b": dice_pairs(*[0.5] * 8), "c": dice_pairs(*[0.5] * 8)}
    said = words(record(teams, ranked_by("dice", scheme=scheme)))
    assert f"{expected} b and c share the next place." in said


def test_a_label_that_no_reference_has_is_named_with_its_remedy():
    said = words(record({"a": [pair(region(dice=0.5), region("2", "spurious", dice=0.0))] * 3}))
    assert "In 3 of 3 cases from a, the mask has label 2, which the reference does not." in said
    assert "--binary" in said


def test_ties_have_no_winner():
    same = dice_pairs(0.8, 0.9)
    assert words(record({"a": same, "b": same})) == "No team ranks first alone: all 2 tie."
    assert words(record({"a": same, "b": same, "c": dice_pairs(0.1, 0.1)})).startswith(
        "a and b share first place."
    )


def test_one_team_gets_its_means_its_poorest_region_and_case_and_its_missing_files():
    pairs = [pair(region("1", dice=0.9), region("2", dice=dice)) for dice in (0.7, 0.3)]
    protocol = replace(ce.load_protocol("labels"), metrics=("dice",))
    said = words(record({"a": [*pairs, missing(dice=0.0)]}, protocol))
    assert said.startswith("On 3 cases, the mean is Dice 0.467.")
    assert "poorest in label 2 (0.500) and best in label 1 (0.600)" in said
    assert "The poorest scored case is c1, with Dice 0.600" in said
    assert "one missing file (c2)" in said


def test_the_demos_planted_faults_are_named(shared_demo):
    said = words(ce.load_results(shared_demo / "spine/results"))
    assert "Dahlia is 3rd, and would be 2nd without Spine02 (L4-L5 missed)" in said
    assert (
        "In 10 of 10 cases from Elder, the mask is mirrored (flipping front to back would make it fit)"
        in said
    )


def test_what_an_organiser_must_check_is_named(shared_demo):
    said = words(ce.load_results(shared_demo / "prostate/results"))
    assert "A reference is in doubt: Case06." in said
    assert "Some masks equal the reference: Fern." in said
    assert "Teams sent identical masks: Alder, Hazel." in said


def test_ordinals():
    numbers = 1, 2, 3, 4, 11, 12, 21, 113
    assert " ".join(map(ordinal, numbers)) == "1st 2nd 3rd 4th 11th 12th 21st 113th"


def test_long_names_keep_what_sets_them_apart_in_plots():
    names = [f"University_Hospital_Imaging_Lab_{model}_submission_final" for model in ("nnUNet", "SwinUNETR")]
    first, second = tick_labels(names)
    assert "nnUNet" in first
    assert "SwinUNETR" in second
    alike = [f"{'x' * 30}{middle}{'y' * 30}{end}" for middle in "ab" for end in "cd"]
    assert len(set(tick_labels(alike))) == 4
