from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import ChallengeEvalLib as ce
from ChallengeEvalLib import api as pipeline
from ChallengeEvalLib.base.palette import team_hex
from ChallengeEvalLib.geometry.grid import lps_to_ras
from ChallengeEvalLib.report import outputs
from ChallengeEvalLib.results.wording import worst_region
from support.cases import box, island, moved, save, save_challenge, table
from support.data import DATA, needs_data
from support.mishaps import open_in_excel

slicer = pytest.importorskip("slicer")
from support.panel import colours, review, views  # noqa: E402

TEAMS = {"a": lambda number: box() * 0 if number == 1 else island(), "b": lambda _: moved()}


def audit(app, folder):
    app.open_tab("audit")
    app.fill(results=folder)
    app.click("openResultsButton")


def show_list(app, name):
    app.ui.auditLists.setCurrentWidget(getattr(app.ui, f"{name}Page"))
    app.settle()


def decide(app, button, reason):
    app.fill(reason=reason)
    app.click(button)


def plot_view(app):
    return app.scene.GetSingletonNode("ChallengeEvalPlot", "vtkMRMLPlotViewNode")


def open_pair(app):
    return app.case.inputs.team, app.case.inputs.case


@needs_data
def test_an_audit_of_the_real_prostates(app):
    folder = DATA / "prostate-algorithms"
    ce.evaluate(
        folder / "Bosma22b", submissions=folder, protocol="promise12", out="out", report=False, jobs=2
    )
    audit(app, "out")
    before = app.rows("leaderboardTable")
    assert [row[1] for row in before] == [row["team"] for row in table("out/leaderboard.csv")]
    assert app.rows("outlierTable")[0] == ["11050_1001070", "2 teams", "Suspect reference", ""]
    assert app.ui.explanationLabel.text.startswith("2 of 3 teams fail here")
    worst = lps_to_ras(worst_region(app.case.pair.regions).worst_error.lps_mm)
    plane = slicer.util.arrayFromVTKMatrix(views(app)[0].GetSliceToRAS())
    assert (worst - plane[:3, 3]) @ plane[:3, 2] == pytest.approx(0, abs=1e-3)

    app.click("excludeButton")
    assert "needs a reason" in app.message
    decide(app, "excludeButton", "The reference is <faulty>")
    scores_before = [float(row[2]) for row in before]
    scores_after = [float(row[2]) for row in app.rows("leaderboardTable")]
    assert np.greater(scores_after, scores_before).all()
    assert "The reference is &lt;faulty&gt;" in Path("out/report.html").read_text(encoding="utf-8")
    decide(app, "keepButton", "On second thoughts")
    assert [row[1:] for row in app.rows("leaderboardTable")] == [row[1:] for row in before]


def test_keys_step_through_the_outliers_also_past_a_decision(app, demo):
    audit(app, demo / "spine/results")
    app.press("n")
    assert open_pair(app) == ("Cedar", "Spine04")
    decide(app, "excludeButton", "motion")
    assert app.rows("outlierTable")[1] == ["Spine04", "Cedar", "Wrong labels", "Excluded: motion"]
    app.press("n")
    assert open_pair(app) == ("Dahlia", "Spine02")
    app.press("ppp")
    assert open_pair(app)[0] == "Elder"
    assert app.message == "There is no earlier outlier."


def test_any_pair_opens_from_the_table_the_leaderboard_or_the_plot(app, shared_demo):
    audit(app, shared_demo / "spine/results")
    show_list(app, "cases")
    app.click_row("caseTable", 6, column=2)
    assert open_pair(app) == ("Birch", "Spine07")
    assert app.rows("caseTable")[6][2] == "missing"
    show_list(app, "leaderboard")
    app.click_row("leaderboardTable", 0)
    assert open_pair(app) == ("Aster", "Spine07")
    cedar = plot_view(app).GetPlotChartNode().GetNthPlotSeriesNode(2)
    app.layout_manager.viewWidget(plot_view(app)).plotView().click_mark(cedar, 4)
    app.wait_until(lambda: open_pair(app) == ("Cedar", "Spine05"), 20)


def test_the_plot_holds_every_mark_in_the_colour_of_its_teams_outlines(app, shared_demo):
    audit(app, shared_demo / "spine/results")
    chart = plot_view(app).GetPlotChartNode()
    low, high = chart.GetYAxisRange()
    assert low < 0
    assert high > 1
    assert not chart.GetLegendVisibility()
    app.ui.teamList.item(1).setCheckState(app.qt.Qt.Checked)
    for index, node in ((1, app.viewer.other_teams["Birch"]), (4, app.viewer.nodes.outlines["prediction"])):
        assert set(colours(node).values()) == {chart.GetNthPlotSeriesNode(index).GetColor()}
    app.ui.teamList.item(1).setCheckState(app.qt.Qt.Unchecked)
    assert app.viewer.other_teams == {}


def test_two_dozen_teams_differ_in_colour():
    assert len({team_hex(position) for position in range(24)}) == 24


def test_the_plot_comes_back_after_the_scene_was_closed(app, shared_demo):
    audit(app, shared_demo / "spine/results")
    app.scene.Clear(False)
    app.press("n")
    assert plot_view(app).GetPlotChartNode().GetNumberOfPlotSeriesNodes() == 6


def test_decisions_show_with_their_reasons_when_results_are_opened_again(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    pipeline.decide("out", "c1", "keep", "checked")
    pipeline.decide("out", "c3", "exclude", "motion")
    audit(app, "out")
    show_list(app, "cases")
    assert [app.ui.caseTable.verticalHeaderItem(row).text() for row in range(3)] == ["c1 ✓", "c2", "c3 ✗"]
    assert [row[0] for row in app.rows("caseTable")] == ["Kept: checked", "", "Excluded: motion"]
    assert app.ui.auditLists.tabText(1) == "Cases (2 decided)"
    app.click_row("caseTable", 2, column=2)
    assert app.ui.explanationLabel.text == "Excluded: motion"


def test_a_decision_shows_the_ranks_change_and_a_changed_file_is_warned_of(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    save("teams/a/c1.nii.gz", moved())
    audit(app, "out")
    app.click_row("outlierTable", [row[:2] for row in app.rows("outlierTable")].index(["c1", "a"]))
    assert "changed since they were scored" in app.message
    decide(app, "excludeButton", "motion")
    assert app.message == "c1 is excluded for every team. Ranks have changed."
    assert [row[:2] for row in app.rows("leaderboardTable")] == [["1 (was 2)", "a"], ["2 (was 1)", "b"]]


def test_reports_that_cannot_be_rewritten_stay_and_are_marked_as_outdated(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out")
    pages = [*Path("out").rglob("*.html"), *Path("out").rglob("*.svg")]
    pages.remove(Path("out/tables.html"))  # which needs no package, and so is written again
    audit(app, "out")
    app.answer = False
    with mock.patch.object(outputs, "HTML_PACKAGES", ("not_installed",)):
        decide(app, "excludeButton", "motion")
        assert "marked as outdated" in app.questions[0]
        decide(app, "keepButton", "after all")
        app.click("reportButton")
    assert [page.read_text(encoding="utf-8").count("Outdated") for page in pages] == [1] * len(pages)
    assert app.opened_urls == []
    app.click("reportButton")
    assert "Outdated" not in Path(app.opened_urls[0]).read_text(encoding="utf-8")


def test_a_report_that_is_written_after_an_install_has_its_pictures(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="at once")
    with mock.patch.object(outputs, "HTML_PACKAGES", ("not_installed",)):
        ce.evaluate("reference", submissions="teams", out="later")
    audit(app, "later")
    app.click("reportButton")
    assert Path("later/report.html").read_bytes() == Path("at once/report.html").read_bytes()


def test_results_whose_files_are_gone_say_so(app):
    save_challenge({"a": lambda _: island()}, 1)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    Path("reference").rename("elsewhere")
    audit(app, "out")
    assert "reference" in app.ui.findingsText.plainText
    assert "it is no longer in" in app.ui.findingsText.plainText


def test_the_new_place_of_the_files_is_asked_for_checked_and_remembered(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    Path("disk").mkdir()
    Path("reference").rename("disk/truth")
    save("other/reference/c1.nii.gz", moved())
    app.folders = ["other/reference", "disk"]
    audit(app, "out")
    assert "does not hold the files that were scored" in app.questions[1]
    assert app.case.pair
    decide(app, "keepButton", "checked")
    show_list(app, "cases")
    app.click_row("caseTable", 1, column=2)
    assert app.case.pair
    app.reload()
    review(app, "out")
    assert app.case.pair
    assert len(app.questions) == 2


def test_a_decision_shows_while_excel_holds_a_table_and_report_catches_up(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    audit(app, "out")
    with open_in_excel("out/scores.csv"):
        decide(app, "excludeButton", "motion")
    assert app.message.startswith("The decision is stored. scores.csv in")
    assert app.ui.explanationLabel.text.startswith("Excluded: motion")
    app.click("reportButton")
    assert "excluded" in [row["status"] for row in table("out/scores.csv")]


def test_a_lapsed_decision_is_warned_of_on_opening(app):
    save_challenge(TEAMS)
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    pipeline.decide("out", "c3", "exclude", "motion")
    save("reference/c3.nii.gz", moved())
    ce.evaluate("reference", submissions="teams", out="out", report=False)
    audit(app, "out")
    assert "c3: the decision to exclude it (motion) has lapsed" in app.message
