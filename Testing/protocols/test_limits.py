"""A protocol's limits: how they are stated, what passes, and where that is shown."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.samples import OVERALL
from ChallengeEvalLib.protocols.acceptance import limits_of
from ChallengeEvalLib.results.acceptance import check_region, pair_passes
from ChallengeEvalLib.results.record import LesionResult
from support.cases import box, command, moved, save, table
from support.records import missing, pair, record, region

USUAL = "[limits.all]\ndice = { at_least = 0.8 }\nhd95_mm = { at_most = 3 }\n"


def protocol(text=USUAL):
    Path("limits.toml").write_text(text, encoding="utf-8")
    return ce.load_protocol("limits.toml")


def words(rules, name):
    return [limit.words for limit in limits_of(rules.limits, name)]


def test_a_regions_own_limits_replace_those_of_all_metric_by_metric():
    rules = protocol('[limits.Lens]\ndice = 0.6\nnsd = "none"\n' + USUAL + "nsd = 0.9")
    assert words(rules, "LENS") == ["Dice at least 0.6", "HD95 at most 3 mm"]
    assert words(rules, "eye") == ["Dice at least 0.8", "HD95 at most 3 mm", "Voxel NSD at least 0.9"]


def test_a_metric_with_a_limit_is_recorded():
    rules = protocol("[limits.all]\nrvd_pct = { at_least = -10, at_most = 10 }\ndice = 0.8")
    assert rules.extra_metrics == ("rvd_pct",)
    assert check_region(region(dice=1.0, rvd_pct=-12.0), rules).failures == (
        "Signed volume error -12 %, below -10 %"
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[limit.all]\ndice = 0.8", "did you mean 'limits'"),
        ("[limits]\ndice = 0.8", r"under \[limits.all\]"),
        ("[limits.dice]\nat_least = 0.8", r"under \[limits.all\]"),
        ("[limits.all]\nhd95 = 3", "Did you mean 'hd95_mm'"),
        ("[limits.all]\ndice = { atleast = 0.8 }", "did you mean 'at_least'"),
        ("[limits.all]\ndice = { min = 0.8 }", "at_least, at_most"),
        ("[limits.all]\ndice = {}", "needs 'at_least' or 'at_most'"),
        ("[limits.all]\ndice = '>= 0.8'", "must be a table or a number"),
        ("[limits.all]\ndice = nan", "must be a table or a number"),
        ("[limits.all]\ndice = { at_most = 0.8 }", "higher is better"),
        ("[limits.all]\nhd95_mm = { at_least = 3 }", "lower is better"),
        ("[limits.all]\ndice = 80", "Write 80 % as 0.8"),
        ("[limits.all]\nhd95_mm = -3", "no value is below 0"),
        ("[limits.all]\nrvd_pct = 10", "no better direction"),
        ("[limits.all]\nrvd_pct = { at_least = 10, at_most = -10 }", "nothing could pass"),
        ("[limits.eye]\ndice = 0.8\n[limits.Eye]\ndice = 0.7", "twice"),
        ("extends = 'kits23'\n[limits.tumour]\ndice = 0.8", "Did you mean 'tumor'"),
        ("[regions.named]\nall.labels = 'all'\none.labels = [1]\n[limits.all]\ndice = 0.8", "Rename"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ce.ChallengeEvalError, match=message):
        protocol(text)


@pytest.mark.parametrize(
    ("dice", "hd95_mm", "failures"),
    [
        (0.8, 3.0, ""),
        (0.1 + 0.7, 5 * float(np.float32(0.6)), ""),
        (0.9, 3.4, "HD95 3.4 mm, above 3 mm"),
        (0.79996, 3.001, "Dice 0.79996, below 0.8; HD95 3.001 mm, above 3 mm"),
        (0.7999999, 20.0, "Dice 0.7999999, below 0.8; HD95 20 mm, above 3 mm"),
        (0.9, None, "HD95 has no value"),
    ],
)
def test_a_value_on_the_limit_passes_and_one_beyond_it_never_reads_so(dice, hd95_mm, failures):
    acceptance = check_region(region(dice=dice, hd95_mm=hd95_mm), protocol())
    assert acceptance.failures == failures
    assert acceptance.passes == (not failures)


def test_a_pass_is_not_rounded_to_a_failure():
    [check] = check_region(region(dice=0.80045), protocol("[limits.all]\ndice = 0.8004")).checks.values()
    assert float(check.value_text) >= 0.8004


@pytest.mark.parametrize("status", ["missed", "spurious", "missing", "invalid"])
def test_a_failure_never_passes_however_small_its_penalty(status):
    assert check_region(region(status=status, dice=1.0, hd95_mm=1.0), protocol()).passes is False


def test_a_mean_over_lesions_does_not_pass_with_a_penalty_in_it():
    false = LesionResult(
        number=1, status="false", lps_mm=(0, 0, 0), reference_mm3=0, prediction_mm3=9, dice=0, iou=0
    )
    result = replace(region(lesion_hd95_mm=2.0), lesions=(false,))
    assert "penalty" in check_region(result, protocol("[limits.all]\nlesion_hd95_mm = 3")).failures


def test_an_absent_region_is_judged_only_if_it_has_values():
    rules = protocol()
    assert check_region(region(status="absent"), rules).passes is None
    assert check_region(region(status="excluded"), rules).passes is None
    assert check_region(region(status="absent", dice=1.0, hd95_mm=0.0), rules).passes is True


def test_a_missing_file_fails_a_case_in_which_no_region_has_a_limit():
    rules = protocol("[limits.liver]\ndice = 0.8")
    assert pair_passes(missing("spleen"), rules) is False
    assert pair_passes(pair(region("spleen", dice=0.1)), rules) is None


def test_passes_are_counted_by_region_and_by_case():
    good, poor = {"dice": 0.9, "hd95_mm": 1.0}, {"dice": 0.9, "hd95_mm": 4.0}
    pairs = [
        pair(region("a", **good), region("b", **good)),
        pair(region("a", **good), region("b", **poor)),
        missing("a", dice=0.0, hd95_mm=100.0),
    ]
    passes = Evaluation.of(record({"t": pairs}, protocol())).passes
    counts = {name: (count.passed, count.judged) for (_, name), count in passes.items()}
    assert counts == {OVERALL: (1, 3), "a": (2, 3), "b": (1, 2)}
    assert passes["t", OVERALL].failed_by_metric == {"hd95_mm": 2, "dice": 1}


def evaluate(*options):
    inputs = "--reference", "reference", "--prediction", "team=team", "--protocol", "limits.toml"
    return command("evaluate", *inputs, "--out", "out", "--no-report", *options)


@pytest.fixture
def two_cases():
    for case, mask in {"c1": box(), "c2": moved()}.items():
        save(f"reference/{case}.nii.gz", box())
        save(f"team/{case}.nii.gz", mask)


def test_the_tables_and_the_terminal_show_what_passes(two_cases, capsys):
    protocol("[limits.1]\ndice = 0.9\nhd95_mm = 3\n[limits.livr]\ndice = 0.9")
    assert evaluate() == 0

    rows = table("out/regions.csv")
    assert [(row["limits"], row["failed_limits"]) for row in rows] == [
        ("pass", ""),
        ("fail", "Dice 0.833, below 0.9"),
    ]
    of_second = {row["metric"]: row["limit"] for row in table("out/scores.csv") if row["case"] == "c2"}
    assert of_second == {"dice": "fail", "hd95_mm": "pass", "assd_mm": "", "nsd": "", "hd_mm": ""}
    overall, _ = table("out/limits.csv")
    assert (overall["region"], overall["passed"], overall["judged"]) == ("overall", "1", "2")
    [standing] = table("out/leaderboard.csv")
    assert (standing["cases_passed"], standing["cases_judged"]) == ("1", "2")
    printed = capsys.readouterr().out
    assert "Within all limits: 1 of 2 cases." in printed
    assert "warning: The limits for livr fit no scored region" in printed


def test_a_single_pair_says_what_fails(two_cases, capsys):
    protocol("[limits.all]\ndice = 0.8334")
    assert evaluate("--only", "c2") == 0
    assert "Label 1: Dice 0.833, below 0.8334" in capsys.readouterr().out


def test_results_of_some_of_the_regions_open_again(two_cases):
    protocol("extends = 'kits23'\n[limits.tumor]\ndice = 0.8\n[limits.kidney_and_mass]\ndice = 0.9")
    assert evaluate("--structures", "kidney_and_mass") == 0
    assert command("rank", "out", "--out", "again", "--no-report") == 0
    assert table("again/limits.csv") == table("out/limits.csv")
