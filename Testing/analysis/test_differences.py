"""Paired differences between teams, and the agreement of volumes."""

import numpy as np
import pytest
from scipy import stats

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.differences import compared_pairs
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.paired import paired_tests
from ChallengeEvalLib.analysis.samples import OVERALL, SampleName
from support.cases import box, save, table
from support.records import dice_pairs, missing, pair, record, region


def differences_of(teams, metric="dice", name=OVERALL, **options):
    evaluation = Evaluation.of(record(teams, **options))
    return [one for one in evaluation.differences if (one.region, one.metric) == (name, metric)]


def dice_like(generator, shape, failing=0.0):
    return generator.beta(12, 2, shape) * (generator.random(shape) >= failing)


def holm(p_values, family_size):
    adjusted = {}
    highest = 0.0
    for smaller, p in enumerate(sorted(p_values)):
        highest = adjusted[p] = max(highest, min(1.0, p * (family_size - smaller)))
    return [adjusted[p] for p in p_values]


def test_it_is_scipys_paired_t_test():
    worse, better = np.random.default_rng(1).beta([[5], [12]], 2, (2, 14)).tolist()
    [one] = differences_of({"a": dice_pairs(*worse), "b": dice_pairs(*better)})
    expected = stats.ttest_rel(better, worse)
    assert (one.first, one.second, one.cases) == ("b", "a", 14)
    assert one.mean == pytest.approx(np.mean(better) - np.mean(worse))
    assert one.p == pytest.approx(expected.pvalue)
    assert one.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_two_scans_of_a_subject_count_once():
    values = dice_like(np.random.default_rng(2), (2, 12))
    cases = {f"c{number}": {"details": {"subject": f"s{number % 6}"}} for number in range(12)}
    [one] = differences_of(
        {"a": dice_pairs(*values[0].tolist()), "b": dice_pairs(*values[1].tolist())}, cases=cases
    )
    assert one.p == pytest.approx(stats.ttest_rel(*values.reshape(2, 2, 6).mean(axis=1)).pvalue)
    assert (one.cases, one.subjects) == (12, 6)


@pytest.mark.parametrize(
    "sizes", [[1] * 5, [1] * 10, [1] * 50, [2] * 10, [1, 1, 1, 2, 3, 8], [1] * 20 + [10]]
)
@pytest.mark.parametrize("failing", [0.0, 0.1])
def test_equal_teams_are_rarely_told_apart_and_the_interval_agrees_with_p(sizes, failing):
    generator = np.random.default_rng(3)
    subjects = np.repeat(np.arange(len(sizes)), sizes)
    of_subjects = dice_like(generator, (2, 5000, len(sizes)), failing)
    first, second = of_subjects[..., subjects] + generator.normal(0, 0.02, (2, 5000, len(subjects)))
    tests = paired_tests(first - second, np.ones(first.shape), subjects)
    assert np.mean(tests.p < 0.05) <= 0.06
    assert np.array_equal(tests.p < 0.05, np.abs(tests.means) > tests.margins)


@pytest.mark.parametrize(
    ("values", "p", "interval"),
    [
        ([0.25], None, None),
        ([0.25] * 5, 1 / 16, None),
        ([0.25] * 6, 1 / 32, (0.25, 0.25)),
        ([0.0] * 6, 1, (0, 0)),
    ],
)
def test_differences_without_spread_go_by_their_signs(values, p, interval):
    [one] = differences_of(
        {"a": dice_pairs(*(0.5 + d for d in values)), "b": dice_pairs(*[0.5] * len(values))}
    )
    assert (one.p, one.interval) == (p, interval)


def test_the_family_is_all_pairs_in_all_regions_of_a_metric():
    values = np.random.default_rng(4).beta(np.reshape([4, 8, 16], (3, 1, 1)), 2, (3, 15, 2)).tolist()
    teams = {
        f"t{number}": [pair(region("x", dice=x), region("y", dice=y)) for x, y in of_team]
        for number, of_team in enumerate(values)
    }
    for family in (["x", "y"], [OVERALL]):
        rows = [one for name in family for one in differences_of(teams, name=name)]
        assert len(rows) == 3 * len(family)
        assert [one.p_holm for one in rows] == pytest.approx(holm([one.p for one in rows], len(rows)))


def test_many_teams_give_few_pairs_but_are_adjusted_for_all():
    assert [len(compared_pairs(count)) for count in (1, 20, 200)] == [0, 190, 1179]
    generator = np.random.default_rng(5)
    teams = {f"t{n}": dice_pairs(*generator.normal(0.2 + n / 40, 0.01, 8).tolist()) for n in range(21)}
    rows = differences_of(teams)
    assert sum(one.first == "t20" for one in rows) == 20
    assert [one.p_holm for one in rows] == pytest.approx(holm([one.p for one in rows], 210))


def test_a_penalty_counts_and_a_failure_without_a_value_is_left_out():
    measured = [pair(region(dice=0.9, hd95_mm=mm, assd_mm=mm)) for mm in (1.0, 2.0, 4.0)]
    teams = {"a": measured, "b": [measured[1], measured[2], missing(dice=0.0, hd95_mm=100.0)]}
    means = Evaluation.of(record(teams)).means
    [one] = differences_of(teams, "hd95_mm")
    first, second = (means[SampleName(team, OVERALL, "hd95_mm")].value for team in "ab")
    assert one.mean == pytest.approx(first - second)
    assert (one.cases, one.cases_with_penalties, one.failures) == (3, 1, 0)
    [one] = differences_of(teams, "assd_mm")
    assert (one.mean, one.cases, one.failures) == (-1.5, 2, 1)


def test_a_false_alarm_loses_to_a_team_that_finds_nothing_but_not_one_that_sends_nothing():
    found, nothing = region("x", dice=0.8), region("x", "absent")
    alarm = region("x", "spurious", dice=0.0)
    teams = {
        "careful": [pair(found), pair(nothing), pair(nothing), missing("other", dice=0.0)],
        "eager": [pair(found), pair(alarm), pair(nothing), pair(region("other", dice=0.1), alarm)],
    }
    [one] = differences_of(teams, name="x")
    assert (one.first, one.mean, one.cases, one.failures) == ("careful", 0.5, 2, 1)


def test_teams_without_any_value_have_no_differences():
    nothing = [pair(region(status="absent"))] * 2
    assert Evaluation.of(record({"a": nothing, "b": nothing})).differences == []


def test_the_table_and_the_volumes_come_from_files():
    for case, slices in enumerate([0, 4, 5, 6]):
        smaller = box()
        smaller[4 + slices :] = 0
        save(f"reference/c{case}.nii.gz", box())
        save(f"teams/exact/c{case}.nii.gz", box())
        if slices != 6:
            save(f"teams/small/c{case}.nii.gz", smaller)
    evaluation = ce.evaluate("reference", submissions="teams", out="out", report=False)

    row = table("out/differences.csv")[0]
    assert list(row)[:10] == [
        "first",
        "second",
        "region",
        "metric",
        "mean_difference",
        "low",
        "high",
        "p",
        "p_holm",
        "n",
    ]
    assert list(row.values())[:4] == ["exact", "small", "overall", "dice"]
    assert float(row["mean_difference"]) == pytest.approx(1 - (0.8 + 10 / 11) / 4)

    slice_ml = 12 * 12 * 0.5 * 0.5 * 3 / 1000
    errors_ml = np.array([-6, -2, -1]) * slice_ml
    volumes = evaluation.volumes["small", "1"]
    assert [case.reference_ml for case in volumes.cases] == pytest.approx([6 * slice_ml] * 3)
    assert [case.difference_ml for case in volumes.cases] == pytest.approx(errors_ml)
    reach_ml = 1.96 * errors_ml.std(ddof=1)
    assert volumes.limits_ml == pytest.approx((errors_ml.mean() - reach_ml, errors_ml.mean() + reach_ml))
    assert volumes.bias_interval == pytest.approx(
        tuple(stats.ttest_1samp(errors_ml, 0).confidence_interval())
    )


def test_a_record_without_volumes_has_no_agreement():
    assert Evaluation.of(record({"a": dice_pairs(0.5, 0.6)})).volumes == {}
