import shutil
import types
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

import ChallengeEvalLib as ce
from ChallengeEvalLib.review.verdicts import VerdictLog
from support.cases import box, image, moved, pack, save, save_challenge, start_python, table

slicer = pytest.importorskip("slicer")
PAIR = {"a": lambda _: moved()}


def stored(folder):
    return [
        (v.case, v.team, v.region, v.rating, v.comment) for v in VerdictLog(Path(folder)).latest().values()
    ]


def review(app, predictions, reference="", reviewer="Ada", order="By name"):
    app.open_tab("review")
    if not app.ui.sourcesBox.visible:
        app.click("sourcesButton")
    app.fill(worklist=predictions, worklistReference=reference, worklistImages="", reviewer=reviewer)
    app.choose("orderCombo", order)
    app.click("openWorklistButton")


def paint(app, index, voxels, like):
    node = app.editor.node
    volume = slicer.app.applicationLogic().GetModuleLogic("Volumes").AddArchetypeVolume(str(like), "like", 0)
    slicer.util.updateSegmentBinaryLabelmapFromArray(
        voxels, node, node.GetSegmentation().GetNthSegmentID(index), volume
    )


def test_a_review_of_the_demo_by_keys(app, demo):
    folder, mine = demo / "spine/results", app.scene.AddNewNodeByClass("vtkMRMLTextNode", "my notes")
    review(app, folder)
    assert (app.ui.progressLabel.text, app.ui.exceptionsList.count) == ("0 of 49 reviewed; 1 exception", 1)
    assert not any(getattr(app.ui, f"verdict{number}Button").checked for number in range(1, 7))
    node_count = app.scene.GetNumberOfNodes()
    app.press("1nomn")
    assert (app.viewer.modality, app.viewer.nodes.outlines["reference"].GetDisplayVisibility()) == ("Fat", 0)
    app.press("cnow 1 or 2\n")
    assert stored(folder)[-1] == ("Spine01", "Cedar", "", "", "now 1 or 2")
    app.press("3")
    app.choose("regionCombo", "L4-L5")
    app.press("4n")
    assert stored(folder) == [
        ("Spine01", "Aster", "", "accept", ""),
        ("Spine01", "Cedar", "", "major-edit", "now 1 or 2"),
        ("Spine01", "Cedar", "L4-L5", "reject", ""),
    ]
    assert (app.scene.GetNumberOfNodes(), app.scene.IsNodePresent(mine) > 0) == (node_count, True)
    app.press("p")
    assert (app.ui.verdict3Button.checked, app.ui.commentEdit.text) == (True, "now 1 or 2")

    review(app, folder, reviewer="Bo")
    app.press("1n2n4")
    app.click_and_pick_folder("exportVerdictsButton", Path("export").absolute())
    assert len(table("export/verdicts.csv")) == 6
    [agreement] = table("export/agreement.csv")
    assert (agreement["cases"], float(agreement["agreeing_share"]), float(agreement["kappa"])) == (
        "2",
        0.5,
        pytest.approx(1 / 3),
    )
    assert [
        r["accepted_share"] for r in table("export/acceptance.csv") if r["team"] in ("Aster", "Birch")
    ] == ["1.0", "1.0", "0.0"]


def test_keys_rest_in_other_tabs_and_modules_and_once_the_scene_is_closed(app):
    save_challenge(PAIR)
    review(app, "teams/a", "reference")
    app.open_tab("case")
    app.press("1")
    app.open_tab("review")
    slicer.util.selectModule("Data")
    app.press("1")
    slicer.util.selectModule("ChallengeEval")
    app.scene.Clear(False)
    app.press("1")
    assert stored("teams/a-review") == []
    app.press("n2")
    assert stored("teams/a-review") == [("c2", "a", "", "minor-edit", "")]


def test_a_blinded_review_shows_no_team_and_no_score(app, demo):
    from PySide6 import QtWidgets

    review(app, demo / "prostate/results", order="Shuffled and blinded")
    app.click("correctButton")
    app.click("rescoreButton")
    sitting = app.panel.review_tab.sitting
    assert sitting.items != sorted(sitting.items, key=lambda item: (item.case, item.team))
    texts = [w.property("text") or "" for w in app.window.findChildren(QtWidgets.QWidget) if w.isVisible()]
    texts += [cell for name in ("worklistTable", "regionTable") for row in app.rows(name) for cell in row]
    texts += [node.GetName() or "" for node in slicer.util.getNodesByClass("vtkMRMLNode")]
    texts.append(app.viewer.nodes.mark.GetNthControlPointLabel(0))
    assert not [
        text
        for text in texts
        if any(word in text for word in ("Alder", "Beech", "Clover", "Fern", "Hazel", "0.", " mm"))
    ]
    assert not slicer.util.getNodesByClass("vtkMRMLTableNode")


def test_a_review_resumes_after_cases_were_added_but_not_on_a_changed_file(app):
    save_challenge(PAIR)
    review(app, "teams/a", "reference")
    app.press("1n1n1")
    save("reference/c0.nii.gz", box())
    save("teams/a/c0.nii.gz", moved())
    save("teams/a/c2.nii.gz", box())
    save("teams/a/c9.nii.gz", box())
    review(app, "teams/a", "reference", reviewer=" ada")
    assert [row[2:] for row in app.rows("worklistTable")] == [
        ["", ""],
        ["", "Accept"],
        ["", ""],
        ["", "Accept"],
        ["no reference", ""],
    ]
    app.click_row("worklistTable", 4)
    assert (app.ui.headlineLabel.text, list(app.viewer.nodes.outlines)) == (
        "c9 a: no reference",
        ["prediction"],
    )


@pytest.mark.parametrize("layout", ["folders", "zip", "suffixes", "predictions only"])
def test_a_dropped_folder_or_zip_becomes_a_worklist(app, layout):
    names = (
        ("{}.nii", "{}_seg.nii", "{}_pred.nii")
        if layout in ("suffixes", "predictions only")
        else ("images/{}.nii", "reference/{}.nii", "predictions/{}.nii")
    )
    for case in ("c1", "c2"):
        for name, voxels in zip(names, (box().astype(np.int16), box(), moved()), strict=True):
            if not (layout == "predictions only" and "seg" in name):
                save(f"study/{name.format(case)}", voxels)
    if layout == "zip":
        pack("study.zip", {path.as_posix(): path for path in Path("study").rglob("*.nii")})
    assert not app.drop(save("single.nii", box()))
    assert app.drop(Path("study.zip" if layout == "zip" else "study").absolute())
    assert ([row[0] for row in app.rows("worklistTable")], app.ui.exceptionsList.count) == (
        ["c1", "c2"],
        0,
    ), app.message
    case = app.viewer.case
    assert (len(case.images), case.pair and case.pair.dice) == (
        1,
        None if layout == "predictions only" else pytest.approx(5 / 6),
    )


def test_scoring_runs_in_a_child_that_can_be_stopped_and_puts_the_worst_first(app):
    save_challenge({"a": lambda n: np.roll(box(), 9 if n == 7 else 1, 1), "b": lambda _: moved()}, 12)
    review(app, "teams", "reference", order="Worst first")
    app.click("stopButton")
    app.wait_until(lambda: not app.ui.scoringBox.visible)
    assert (app.message[:7], Path("teams-review/results.json").exists()) == ("Stopped", False)
    app.click("scoreButton")
    app.wait_until(lambda: not app.ui.scoringBox.visible)
    assert (app.ui.scoringBar.value, app.rows("worklistTable")[0][:3]) == (12, ["c7", "a", "0.250"])
    app.press("1")
    assert stored("teams-review") == [("c1", "a", "", "accept", "")]


def test_a_correction_keeps_the_grid_the_labels_and_hidden_segments(app):
    def two(first):
        voxels = first * 7
        voxels[13:15, 24:28, 24:28] = 3
        return voxels

    reference = save("reference/c1.nii.gz", two(box()))
    original = save("team/c1.nii.gz", sitk.Flip(image(two(moved())), (True, False, True)))
    before = original.read_bytes()
    review(app, "team", "reference")
    app.click("correctButton")
    node = app.editor.node
    node.GetDisplayNode().SetSegmentVisibility(node.GetSegmentation().GetNthSegmentID(0), False)
    paint(app, 1, box(), reference)
    slicer.util.selectModule("ChallengeEval")
    app.click("rescoreButton")
    assert [row[:2] for row in app.rows("regionTable")] == [["3", "1.000 → 1.000"], ["7", "0.833 → 1.000"]]
    saved, theirs = (
        sitk.ReadImage("team-review/corrections/Ada/team/c1.nii.gz"),
        sitk.ReadImage(str(original)),
    )
    assert (saved.GetOrigin(), saved.GetDirection(), saved.GetSize()) == (
        theirs.GetOrigin(),
        theirs.GetDirection(),
        theirs.GetSize(),
    )
    np.testing.assert_array_equal(sitk.GetArrayFromImage(saved)[::-1, :, ::-1], two(box()))
    assert original.read_bytes() == before


@pytest.mark.parametrize("leave", [lambda app: app.press("n"), lambda app: app.scene.Clear(False)])
def test_edits_are_saved_on_leaving_and_taken_up_again(app, leave):
    save_challenge({"a": lambda _: box() * 0})
    review(app, "teams/a", "reference")
    app.click("correctButton")
    paint(app, 0, moved(), Path("reference/c1.nii.gz").absolute())
    slicer.util.selectModule("ChallengeEval")
    leave(app)
    assert ce.evaluate("reference/c1.nii.gz", "teams/a-review/corrections/Ada/a").results.pairs[
        0
    ].dice == pytest.approx(5 / 6)
    app.click_row("worklistTable", 0)
    app.click("correctButton")
    app.click("rescoreButton")
    assert app.rows("regionTable")[0][1] == "0.000 → 0.833"


def test_no_name_is_assumed_since_reviewers_may_share_a_login(app):
    save_challenge(PAIR)
    app.drop(Path("teams/a").absolute(), reviewer="")
    assert ("Enter your name" in app.message, app.ui.sourcesBox.visible, app.viewer.case) == (
        True,
        True,
        None,
    )


def test_a_verdict_that_cannot_be_stored_is_not_shown_as_given(app):
    save_challenge(PAIR)
    review(app, "teams/a", "reference")
    Path("teams/a-review").write_text("in the way")
    app.press("1")
    assert ("a-review" in app.message, app.ui.verdict1Button.checked) == (True, False)


def test_killing_the_process_loses_no_verdict():
    save_challenge(PAIR, 30)
    shutil.move("teams/a", "predictions")
    code = (
        "from support.application import Application\nimport os\napp = Application()\napp.drop(os.getcwd())\n"
        "while True:\n    app.press('1')\n    print('given', flush=True)\n    app.press('n')"
    )
    with start_python("-c", code) as process:
        given = (line for line in process.stdout if line == "given\n")
        assert len([next(given) for _ in range(4)]) == 4
        process.kill()
    assert [verdict[::3] for verdict in stored("predictions-review")][:4] == [
        (f"c{n}", "accept") for n in (1, 2, 3, 4)
    ]


def test_the_sample_data_is_generated_and_opened(app):
    assert list(app.samples) == ["Synthetic discs", "Synthetic prostates"]
    app.samples.clear()
    app.source.ChallengeEval(types.SimpleNamespace())  # as when it is dropped on a running Slicer
    app.samples["Synthetic prostates"]()
    assert (app.ui.worklistTable.rowCount, app.ui.protocolCombo.currentData) == (50, "promise12")


def test_the_self_test_passes(app, capsys):
    app.source.ChallengeEvalTest().runTest()
    assert capsys.readouterr().out.endswith("Passed\n")
