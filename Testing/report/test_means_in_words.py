"""The terminal, the tables and the report tell what each mean holds."""

from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.base.findings import Code
from ChallengeEvalLib.batch.pictures import Pictures
from ChallengeEvalLib.batch.resume import ResumeCache
from ChallengeEvalLib.cli.summary import print_evaluation
from ChallengeEvalLib.report.outputs import write_outputs
from support.cases import box, command, moved, save, save_challenge, table
from support.records import PENALTY_MM, dice_pairs, pair, record, region


def report(folder="out"):
    return Path(folder, "report.html").read_text(encoding="utf-8")


def overall_rows(metric, folder="out"):
    rows = table(Path(folder, "summary.csv"))
    return [row for row in rows if row["region"] == "overall" and row["metric"] == metric]


def publish(results, folder="out"):
    evaluation = Evaluation.of(results)
    write_outputs(evaluation, Path(folder), Pictures(results, ResumeCache(Path(folder))))
    print_evaluation(evaluation, with_findings=True)


def test_healthy_cases_leave_recall_alone_and_show_as_false_alarms(capsys):
    empty = box() * 0
    masks = {"a": (box(), moved()), "b": (empty, box()), "c": (empty, empty), "d": (empty, empty)}
    for case, (reference, prediction) in masks.items():
        save(f"reference/{case}.nii", reference)
        save(f"team/{case}.nii", prediction)
    command("evaluate", "--reference=reference", "--prediction=team", "--metrics=recall", "--out=out")

    printed = capsys.readouterr().out
    assert "Recall: 0.833, n = 1\n" in printed
    assert "only 1 subject for Recall; only 2 subjects for Dice" in printed
    assert "false alarms in 1 of 3 cases" in printed
    assert "Dice where the reference has the structure: 0.833, n = 1" in printed
    [dice] = overall_rows("dice")
    assert dice["count"] == "2"
    assert float(dice["mean_where_present"]) == pytest.approx(5 / 6)
    assert dice["false_alarms"] == "1"
    assert dice["cases_where_absent"] == "3"
    assert "<small>Recall</small><b>0.833</b><small><span>n = 1</span></small>" in report()
    assert ">1 of 3<" in report()


def test_one_missed_voxel_is_marked_wherever_it_moves_a_mean(capsys):
    reference = box()
    reference[0, 0, 0] = 2
    save("reference/c1.nii", reference)
    save("team/c1.nii", moved())
    command("evaluate", "--reference=reference", "--prediction=team", "--out=out")

    assert "n = 1 (1 penalty; 3.00 without)" in capsys.readouterr().out
    assert "<span>1 penalty;</span> <span>3.00 without" in report()
    [row] = overall_rows("hd95_mm")
    assert row["penalties"] == "1"
    assert float(row["mean_without_penalties"]) == 3


def test_the_leaderboard_and_its_subgroups_count_values_and_penalties(capsys):
    save_challenge({"a": lambda _: box(), "b": {1: moved(), 2: moved()}.get})
    Path("cases.csv").write_text("case,Site\nc1,A\nc2,B\nc3,B\n")
    command("evaluate", "--reference=reference", "--submissions=teams", "--cases=cases.csv", "--out=out")

    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["2", "b", "0.556", "3", "1–2"] in lines
    assert ["b", "Dice", "1", "0.833"] in lines
    last = table("out/leaderboard.csv")[-1]
    assert last["dice_count"] == "3"
    assert last["dice_penalties"] == "1"
    assert float(last["dice_without_penalties"]) == pytest.approx(5 / 6)
    last_in_site_b = table("out/subgroups.csv")[-1]
    assert last_in_site_b["count"] == "2"
    assert last_in_site_b["penalties"] == "1"
    means = {(row["subgroup"], row["team"], row["metric"]): row for row in table("out/subgroup-means.csv")}
    assert float(means["B", "b", "dice"]["mean"]) == pytest.approx(float(last_in_site_b["aggregate"]))
    assert float(means["B", "b", "hd95_mm"]["without_penalties"]) == pytest.approx(3)
    assert means["A", "b", "hd95_mm"]["count"] == "1"


def test_a_pair_that_the_program_failed_on_is_said_to_need_a_look(capsys):
    finding = Code.INTERNAL_ERROR.finding("It failed twice.")
    failed = pair(region(status="invalid", dice=0.0), status="invalid", findings=(finding,))
    publish(record({"a": dice_pairs(0.9, 0.9), "b": [*dice_pairs(0.9), failed]}))

    assert "b needs a look: this program failed on c1." in capsys.readouterr().out
    assert '1 of 2<small class="bad">needs a look</small>' in report()
    assert [row["needs_a_look"] for row in table("out/leaderboard.csv")] == ["0", "1"]


def test_tests_that_could_find_nothing_say_so_in_the_terminal_and_the_report(capsys):
    values = np.random.default_rng(0).uniform(0.5, 0.9, (5, 10))
    publish(record({f"t{team}": dice_pairs(*row) for team, row in enumerate(values.tolist())}))

    words = "no difference among 5 teams could be significant"
    assert words in capsys.readouterr().out
    assert words in report()


def test_the_plot_of_a_metric_without_a_direction_claims_none():
    save_challenge({"a": lambda _: moved()})
    ce.evaluate("reference", submissions="teams", metrics=["prediction_ml"], out="out")
    plot = Path("out/figures/regions-prediction_ml.svg").read_text(encoding="utf-8")
    assert "Prediction (mL)" in plot
    assert "is better" not in plot


def test_a_teams_spurious_names_neither_flood_the_report_nor_change_another_teams_rows(capsys):
    names = ["overall", "$\\frac$", "x" * 100_000, *(f"made up {number}" for number in range(2000))]
    spurious = [region(name, "spurious", dice=0.0, hd_mm=PENALTY_MM) for name in names]
    honest = dice_pairs(0.8, 0.9)
    publish(record({"a": honest, "b": honest}), "plain")
    publish(record({"a": honest, "b": [pair(region(dice=0.8), *spurious)] * 2}))

    def rows_of_a(folder):
        return [row for row in table(f"{folder}/summary.csv") if row["team"] == "a"]

    assert rows_of_a("out") == rows_of_a("plain")
    assert [row["team"] for row in overall_rows("dice")] == ["a", "b"]
    assert float(overall_rows("dice")[1]["mean"]) == pytest.approx(0.8 / (1 + len(names)))
    assert "made up 1999" not in report()
    assert "x" * 100 not in report()
    assert f">{len(names)}<" in report()
