"""Lesions in the tables, the terminal and the pages."""

import re
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.rates import per_case_rate, share_rate
from ChallengeEvalLib.batch.resume import ResumeCache
from ChallengeEvalLib.report import thumbnails
from support.cases import command, save, table
from support.lesion_masks import LARGE, MEDIUM, MILLIMETRE, NESTED, SMALL, STRAY, cubes, lesion_protocol

RUNS = 400


def evaluate(*options):
    return command("evaluate", "--reference", "reference", "--prediction", "a=a", "--out", "out", *options)


@pytest.fixture
def study():
    """Of six lesions, three are found. One is false, and the last case has no file."""
    for case, reference in {"c1": (LARGE, MEDIUM, SMALL), "c2": (LARGE,), "c3": (LARGE, MEDIUM)}.items():
        save(f"reference/{case}.nii.gz", cubes(*reference), **MILLIMETRE)
    save("a/c1.nii.gz", cubes(LARGE, SMALL), **MILLIMETRE)
    save("a/c2.nii.gz", cubes(LARGE, STRAY), **MILLIMETRE)


def pooled(metric):
    rows = [row for row in table("out/lesion-summary.csv") if row["metric"] == metric]
    return [(int(row["numerator"]), int(row["denominator"])) for row in rows]


def page(name="report.html"):
    return Path("out", name).read_text(encoding="utf-8")


def test_a_mean_count_is_titled_as_one_and_a_mean_rank_counts_cases_as_its_penalties(study, capsys):
    save("a/c3.nii.gz", cubes(SMALL, STRAY), **MILLIMETRE)
    evaluate("--protocol", "brats23", "--no-report")
    assert "Missed lesions per case: " in capsys.readouterr().out
    [standing] = table("out/leaderboard.csv")
    assert (standing["mean_rank_count"], standing["mean_rank_penalties"]) == ("3", "3")


def test_each_lesion_has_a_row_also_where_the_file_is_missing(study):
    evaluate("--protocol", lesion_protocol(), "--no-report")
    rows = [" ".join(list(row.values())[1:5]) for row in table("out/lesions.csv")]
    assert rows == [
        *("c1 lesion 1 found", "c1 lesion 2 missed", "c1 lesion 3 found"),
        *("c2 lesion 1 found", "c2 lesion 2 false"),
        *("c3 lesion 1 missed", "c3 lesion 2 missed"),
    ]


def test_rates_are_pooled_over_lesions(study, capsys):
    evaluate("--protocol", lesion_protocol(), "--no-report")
    assert pooled("sensitivity") == [(3, 6)]
    assert pooled("precision") == [(3, 4)]
    assert pooled("f1") == [(6, 10)]
    assert pooled("false_per_case") == [(1, 2)]
    assert pooled("sensitivity_by_size") == [(1, 1), (0, 2), (2, 3)]
    assert re.search(r"a +lesion +3 of 6 +1 +0\.50 \(", capsys.readouterr().out)


def test_a_dropped_lesion_is_no_miss_and_has_no_row(study):
    evaluate("--protocol", lesion_protocol("drop_up_to_mm3 = 125"), "--no-report")
    assert pooled("sensitivity") == [(2, 3)]
    assert len(table("out/lesions.csv")) == 4


def test_an_excluded_case_has_no_lesions(study):
    evaluate("--protocol", lesion_protocol(), "--no-report")
    command("decide", "out", "--exclude", "c3", "--reason", "Wrong patient")
    assert pooled("sensitivity") == [(3, 4)]
    assert {row["case"] for row in table("out/lesions.csv")} == {"c1", "c2"}


def test_a_later_run_without_lesions_removes_their_tables(study):
    evaluate("--protocol", lesion_protocol(), "--no-report")
    evaluate("--no-report")
    assert not list(Path("out").glob("lesion*"))


def test_wrong_lesions_are_outliers(study):
    evaluate("--protocol", lesion_protocol(), "--no-report")
    reasons = [(row["case"], row["reason"]) for row in table("out/outliers.csv")]
    assert reasons[:2] == [("c1", "missed-lesion"), ("c2", "false-lesion")]


def test_a_missed_piece_is_an_outlier_that_the_team_is_not_told_of(study):
    evaluate("--feedback", "cases")
    assert table("out/outliers.csv")[0]["reason"] == "missed-piece"
    assert "piece" not in page("team-reports/a.html")


@pytest.mark.parametrize("feedback", ["summary", "cases"])
def test_a_team_sees_lesions_only_with_feedback_on_cases(study, feedback):
    evaluate("--protocol", lesion_protocol(), "--feedback", feedback)
    assert ("<h2>Lesions</h2>" in page("team-reports/a.html")) == (feedback == "cases")
    assert "mm³" not in page("team-reports/a.html")


def test_each_lesion_of_a_scored_pair_links_to_its_picture(study):
    evaluate("--protocol", lesion_protocol())
    links = re.findall(r'href="#(lesion-[\d-]+)">([^<]+)', page())
    pictures = re.findall(r'<figure id="(lesion-[\d-]+)"><svg role="img" aria-label="([^,]+)', page())
    assert len(links) == 5
    assert links == pictures


def test_a_tight_budget_goes_to_missed_and_false_lesions(study, monkeypatch):
    monkeypatch.setattr(thumbnails, "_BUDGET_BYTES", 3000)
    monkeypatch.setattr(thumbnails, "_MOST_OUTLIERS", 0)
    monkeypatch.setattr(thumbnails, "_MARKUP_BYTES", 700)
    monkeypatch.setattr(thumbnails, "_NEARLY_SPENT_BYTES", 0)
    evaluate("--protocol", lesion_protocol())
    assert re.findall(r'aria-label="Lesion \d, (\w+)', page()) == ["missed", "false"]


def test_a_picture_has_one_of_the_nested_regions():
    reference = cubes(LARGE) + cubes((6, 6, 6, 4))
    save("reference/c1.nii.gz", reference, **MILLIMETRE)
    save("a/c1.nii.gz", cubes(LARGE), **MILLIMETRE)
    evaluate("--protocol", lesion_protocol('matching = "dilated"', NESTED))
    thumbnail = ResumeCache(Path("out")).thumbnail(ce.load_results("out").pairs[0])
    assert thumbnail.region == "core"
    assert thumbnail.reference.count("M") == 1  # one square
    assert thumbnail.prediction == ""


def test_two_empty_masks_that_count_as_perfect_have_values():
    save("reference/c1.nii.gz", cubes())
    save("a/c1.nii.gz", cubes())
    Path("perfect.toml").write_text('regions.named.lesion.labels = [1]\nfailure.both_empty = "perfect"\n')
    assert evaluate("--protocol", "perfect.toml", "--feedback", "cases") == 0
    assert re.search(r">absent</td>\s*<td class=\"n\" data-value=\"1.0\"", page("team-reports/a.html"))


def covers(rate, truth):
    return rate.interval[0] <= truth <= rate.interval[1]


@pytest.mark.parametrize("subjects", [8, 40])
@pytest.mark.parametrize("truth", [0.6, 0.98])
def test_the_interval_of_a_share_holds_its_level_where_a_subjects_lesions_are_alike(subjects, truth):
    generator = np.random.default_rng(0)
    held = 0
    for _ in range(RUNS):
        lesions = np.ceil(generator.lognormal(0.5, 1.3, subjects)).astype(int)
        found = generator.binomial(lesions, generator.beta(2 * truth, 2 * (1 - truth), subjects))
        held += covers(share_rate(found, lesions, np.arange(subjects)), truth)
    assert held / RUNS >= 0.93


@pytest.mark.parametrize("subjects", [12, 40])
@pytest.mark.parametrize("truth", [0.05, 3])
def test_the_interval_of_false_lesions_holds_its_level_where_they_cluster(subjects, truth):
    generator = np.random.default_rng(0)
    held = 0
    for _ in range(RUNS):
        false = generator.poisson(generator.gamma(0.5, 2 * truth, subjects))
        held += covers(per_case_rate(false, np.ones(subjects), np.arange(subjects)), truth)
    assert held / RUNS >= 0.93
