"""`rank` takes the program's own `scores.csv` and `regions.csv`."""

from dataclasses import replace
from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.api import rank_table
from ChallengeEvalLib.report.outputs import write_outputs
from support.cases import command, island, moved, save_challenge, table
from support.records import missing, pair, record, region

BOTH = pytest.mark.parametrize("name", ["scores.csv", "regions.csv"])


def aggregates(analysis):
    return {one.team: value for one in analysis.standings for value in one.aggregates.values()}


def measured(name, dice, status="ok"):
    return region(name, status, dice=dice, hd95_mm=10 - 10 * dice, recall=None if status != "ok" else dice)


@pytest.fixture
def written():
    """Two structures, an empty reference, a false alarm, a missing file and an excluded case."""
    absent = pair(region(status="absent"))
    excluded = pair(region(status="excluded"), status="excluded")
    both = pair(measured("1", 0.9), measured("2", 0.5))
    teams = {
        "careful": [both, absent, pair(measured("1", 0.6)), excluded],
        "eager": [both, pair(measured("1", 0.0, "spurious")), pair(measured("1", 0.8)), excluded],
        "late": [both, absent, missing(dice=0.0, hd95_mm=100.0, recall=0.0), excluded],
    }
    protocol = replace(ce.load_protocol("labels"), metrics=("dice", "hd95_mm", "recall", "rvd_pct"))
    write_outputs(Evaluation.of(record(teams, protocol)), Path("run"), None)


@BOTH
def test_each_metric_is_ranked_in_its_direction_on_the_runs_own_means(name, written):
    analyses = rank_table(f"run/{name}", "out", report=False)
    assert "rvd_pct" not in analyses
    means = [row for row in table("run/summary.csv") if row["region"] == "overall"]
    for key in ("dice", "hd95_mm", "recall"):
        expected = {row["team"]: float(row["mean"]) for row in means if row["metric"] == key}
        assert aggregates(analyses[key]) == pytest.approx(expected)
    assert list(aggregates(analyses["hd95_mm"])) == ["careful", "eager", "late"]
    assert analyses["dice"].board.cases == ("c0", "c1", "c2")


@BOTH
def test_the_score_is_the_leaderboards_and_parts_stay_out_of_a_metrics_mean(name):
    save_challenge({"a": lambda _: moved(), "b": lambda number: island() if number > 1 else None})
    run = ce.evaluate("reference", submissions="teams", protocol="promise12", out="run", report=False)
    analyses = rank_table(f"run/{name}", "out", report=False)
    assert aggregates(analyses["score"]) == pytest.approx(aggregates(run.analysis))
    assert aggregates(analyses["dice"])["a"] == pytest.approx(5 / 6)
    assert aggregates(analyses["hd95_mm"])["b"] is None, "a failure without a value must not drop out"


def test_the_command_says_once_what_the_table_lacks(written, capsys):
    assert command("rank", "run/scores.csv", "--out", "out") == 0
    assert capsys.readouterr().out.count("give rank the results folder") == 1


def test_a_direction_is_not_turned_round(written):
    with pytest.raises(ce.ChallengeEvalError, match="a higher dice is better"):
        rank_table("run/scores.csv", "out", lower_is_better=True)


def test_the_rows_of_one_metric_are_one_task_without_a_name(written):
    heading, *lines = Path("run/scores.csv").read_text().splitlines()
    Path("t.csv").write_text("\n".join([heading, *(line for line in lines if ",hd95_mm," in line)]))
    assert list(rank_table("t.csv", "out", lower_is_better=True, report=False)) == [""]


def test_two_runs_in_one_table_are_refused(written):
    Path("t.csv").write_text(Path("run/regions.csv").read_text() * 2)
    with pytest.raises(ce.ChallengeEvalError, match="second value"):
        rank_table("t.csv", "out")


def test_an_edited_status_is_named(written):
    Path("t.csv").write_text(Path("run/regions.csv").read_text().replace("missing", "late"))
    with pytest.raises(ce.ChallengeEvalError, match="the status 'late'"):
        rank_table("t.csv", "out")


def test_another_tables_region_is_a_subgroup():
    Path("t.csv").write_text("team,case,value,region,status\na,1,1,North,ok\na,2,2,South,ok")
    [analysis] = rank_table("t.csv", "out", report=False).values()
    assert [group.name for group in analysis.subgroups] == ["North", "South"]
