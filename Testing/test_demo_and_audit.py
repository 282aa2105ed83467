from pathlib import Path

import pytest

import ChallengeEvalLib as ce
from support.cases import command, table


@pytest.mark.parametrize(
    ("name", "planted"),
    [
        (
            "spine",
            [
                ("Elder", "", "export-fault"),
                ("Cedar", "Spine04", "mislabelled"),
                ("Dahlia", "Spine02", "missed"),
                ("Dahlia", "Spine03", "island"),
            ],
        ),
        (
            "prostate",
            [
                ("", "Case06", "suspect-reference"),
                ("Fern", "", "copy-of-reference"),
                ("Alder", "", "identical-submissions"),
                ("Clover", "Case03", "island"),
            ],
        ),
    ],
)
def test_the_audit_finds_each_planted_fault_and_no_other(shared_demo, name, planted):
    found = [
        (row["team"], row["case"], row["reason"])
        for row in table(shared_demo / name / "results/outliers.csv")
    ]
    assert found[:4] == planted
    assert {reason for _, _, reason in found[4:]} == {"beyond-iqr"}
    assert "Synthetic data" in (shared_demo / name / "results/report.html").read_text(encoding="utf-8")


def test_the_short_apex_and_the_missing_case_show_in_the_results(shared_demo):
    dice = {
        r["region"]: float(r["mean"])
        for r in table(shared_demo / "prostate/results/summary.csv")
        if (r["team"], r["metric"]) == ("Beech", "dice")
    }
    assert dice["apex"] < dice["base"] - 0.1
    assert ce.load_results(shared_demo / "spine/results").pair("Birch", "Spine07").status == "missing"


def test_the_demo_leaves_other_files_alone(capsys):
    Path("mine/spine").mkdir(parents=True)
    Path("mine/spine/cases.csv").write_text("mine")
    assert command("demo", "--out", "mine") == 2
    assert ("not the demo's" in capsys.readouterr().err, Path("mine/spine/cases.csv").read_text()) == (
        True,
        "mine",
    )
