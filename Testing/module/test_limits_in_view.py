"""What passes a protocol's limits, in the panel's tables and in a scene."""

from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import box, moved, save

slicer = pytest.importorskip("slicer")
from support.panel import review  # noqa: E402


@pytest.fixture
def protocol(app):
    """Label 2 of the first case has a Dice of 5/6, and all else is exact."""
    for case, second in {"c1": moved(), "c2": box()}.items():
        save(f"reference/{case}.nii.gz", box() + 2 * np.roll(box(), 12, axis=2))
        save(f"team/{case}.nii.gz", box() + 2 * np.roll(second, 12, axis=2))
    path = Path("limits.toml").absolute()
    path.write_text("[limits.all]\ndice = 0.8333\n[limits.2]\nhd95_mm = 2.5\n[limits.livr]\ndice = 0.9")
    app.panel.protocol_box.choose(str(path))
    return path


def score_all(app):
    app.click("scoreButton")
    app.wait_until(lambda: not app.ui.scoringBox.visible)


def test_the_case_tab_shows_what_fails_and_a_scene_keeps_it(app, protocol):
    app.fill(reference="reference/c1.nii.gz", prediction="team/c1.nii.gz")
    app.click("evaluateButton")
    assert "fails the limits" in app.ui.headlineLabel.text
    assert [row[:4] for row in app.rows("regionTable")] == [
        ["Label 2", "fail", "0.8333", "3.00"],
        ["Label 1", "pass", "1.000", "0.00"],
    ]
    assert "HD95 3 mm, above 2.5 mm" in app.ui.regionTable.item(0, 3).toolTip()
    assert "Dice at least 0.8333" in app.ui.regionTable.item(0, 2).toolTip()

    app.click("toSceneButton")
    table = app.scene.GetFirstNodeByClass("vtkMRMLTableNode").GetTable()
    assert [table.GetColumnByName("Limits").GetValue(row) for row in range(2)] == ["pass", "fail"]
    assert table.GetColumnByName("Failed limits").GetValue(1) == "HD95 3 mm, above 2.5 mm"


def test_the_worklist_shows_each_outcome_once_scored_and_names_a_limit_that_fits_nothing(app, protocol):
    review(app, "team", "reference")
    assert [row[3] for row in app.rows("worklistTable")] == ["", ""]
    score_all(app)
    assert [row[3] for row in app.rows("worklistTable")] == ["fail", "pass"]
    assert "The limits for livr" in app.message


def test_a_blinded_review_shows_nothing_of_the_limits(app, protocol):
    review(app, "team", "reference", order="Shuffled and blinded")
    score_all(app)
    for _ in range(2):
        assert app.rows("regionTable") == [["Label 1"], ["Label 2"]]
        assert "limits" not in app.ui.headlineLabel.text + app.message
        app.press("n")
    assert {len(row) for row in app.rows("worklistTable")} == {2}


def test_the_audit_counts_the_cases_that_pass(app, protocol):
    ce.evaluate("reference", "team", protocol=protocol, out="out", report=False)
    app.open_tab("audit")
    app.fill(results="out")
    app.click("openResultsButton")
    app.ui.auditLists.setCurrentWidget(app.ui.casesPage)
    assert [row[1] for row in app.rows("caseTable")] == ["0.917 fail", "1.000 pass"]
    assert app.rows("leaderboardTable")[0][-1].startswith("1 of 2 pass the limits.")
    assert "The limits for livr" in app.message
