from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib.geometry.grid import lps_to_ras
from ChallengeEvalLib.remarks import worst_region
from support.cases import box, island, moved, save, save_challenge, table
from support.data import DATA, needs_data

slicer = pytest.importorskip("slicer")


def audit(app, folder):
    app.open_tab("audit")
    app.fill(results=folder)
    app.click("openResultsButton")


@needs_data
def test_an_audit_of_the_real_prostates(app):
    folder = DATA / "prostate-algorithms"
    ce.evaluate(
        folder / "Bosma22b", submissions=folder, protocol="promise12", out="out", report=False, jobs=2
    )
    audit(app, "out")
    before = app.rows("leaderboardTable")
    assert [row[1] for row in before] == [row["team"] for row in table("out/leaderboard.csv")]
    assert app.rows("outlierTable")[0] == ["all", "11050_1001070", "Suspect reference"]
    [view] = slicer.util.getNodesByClass("vtkMRMLPlotViewNode")
    assert app.scene.GetNodeByID(view.GetPlotChartNodeID()).GetNumberOfPlotSeriesNodes() == 3

    app.click_row("outlierTable", 0)
    worst = lps_to_ras(worst_region(app.viewer.case.pair.regions).worst_error.lps_mm)
    plane = slicer.util.arrayFromVTKMatrix(
        app.scene.GetSingletonNode("ChallengeEval1", "vtkMRMLSliceNode").GetSliceToRAS()
    )
    assert (worst - plane[:3, 3]) @ plane[:3, 2] == pytest.approx(0, abs=1e-3)
    other, states = app.ui.otherTeamsList.item(0), app.qt.Qt
    other.setCheckState(states.Checked)
    assert slicer.util.getNode(f"11050_1001070 * {other.text()}").GetSegmentation().GetNumberOfSegments() == 3
    other.setCheckState(states.Unchecked)
    assert app.viewer.other_teams == {}

    app.click("excludeButton")
    assert "needs a reason" in app.message
    app.fill(reason="The reference is <faulty>")
    app.click("excludeButton")
    scores = [[float(row[2]) for row in rows] for rows in (before, app.rows("leaderboardTable"))]
    assert (np.diff(scores, axis=0) > 0).all()
    assert "The reference is &lt;faulty&gt;" in Path("out/report.html").read_text(encoding="utf-8")
    app.click_row("outlierTable", app.ui.outlierTable.rowCount - 1)
    app.fill(reason="On second thoughts")
    app.click("keepButton")
    assert [row[1:] for row in app.rows("leaderboardTable")] == [row[1:] for row in before]


def test_a_decision_shows_the_ranks_change_and_a_changed_file_is_warned_of(app):
    save_challenge({"a": lambda n: box() * 0 if n == 1 else island(), "b": lambda _: moved()})
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    save("teams/a/c1.nii.gz", moved())
    audit(app, "out")
    app.click_row("outlierTable", [row[:2] for row in app.rows("outlierTable")].index(["a", "c1"]))
    assert "changed since they were scored" in app.message
    app.fill(reason="motion")
    app.click("excludeButton")
    assert [row[:2] for row in app.rows("leaderboardTable")] == [["1 (was 2)", "a"], ["2 (was 1)", "b"]]


def test_results_whose_files_are_gone_say_so(app):
    save_challenge({"a": lambda _: island()}, 1)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    Path("reference").rename("elsewhere")
    audit(app, "out")
    app.click_row("outlierTable", 0)
    assert "reference" in app.ui.findingsLabel.text and "No such file" in app.ui.findingsLabel.text
