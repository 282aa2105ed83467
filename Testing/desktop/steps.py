"""What is checked in the window. Each public function is one start of Slicer."""

import csv
import importlib.util
from pathlib import Path
from unittest import mock

import qt
import slicer

from .commissioning import commission
from .launching import ROOT
from .pairing import correct_a_pairing
from .user import LAPTOP

CASE, REVIEW, AUDIT = range(3)
FOUR_UP = ["Red", "1", "Green", "Yellow"]
FOR_A_VERDICT = "verdictBox", "nextButton", "worklistTable", "headlineLabel", "regionTable", "worstButton"
FOR_A_DECISION = "outlierTable", "decisionBox", "headlineLabel", "regionTable"


def install(user):
    with user.step("Dropping the checkout adds the module and its samples"):
        user.expect(lambda dialog: dialog.accept())
        user.drop(ROOT, "scripted modules")
        user.wait_until(lambda: hasattr(slicer.modules, "challengeeval"))
        assert len(slicer.modules.sampleDataSources["ChallengeEval"]) == 3
        slicer.app.revisionUserSettings().remove("Modules/AdditionalPaths")
        slicer.app.userSettings().setValue("Developer/DeveloperMode", False)


def review(user):
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
    _sample_and_keys(user)
    _fit(user, FOR_A_VERDICT, "review")
    _dropped_study(user, user.work / "cache/ChallengeEval/spine", "IVDM3Seg")
    _audit(user)
    _open_sample(user, "Synthetic prostates")
    _dropped_study(user, user.work / "cache/ChallengeEval/prostate", "PROMISE12")
    for study in sorted(user.work.glob("real/*")):
        _dropped_study(user, study, "PROMISE12")
    _preview(user)
    _interrupted_editing(user)
    _guest(user)
    _nodes(user)
    correct_a_pairing(user)
    commission(user)
    with user.step("Reload and Test passes, and leaves no keys behind"):
        shortcuts = len(user.window.findChildren("QShortcut"))
        slicer.util.reloadScriptedModule("ChallengeEval")
        user.idle()
        qt.QCoreApplication.sendPostedEvents(None, qt.QEvent.DeferredDelete)
        assert len(user.window.findChildren("QShortcut")) == shortcuts
        importlib.import_module("ChallengeEvalPanels.self_test").run_self_test(print)
    with user.step("A scene is saved from the module"):
        slicer.mrmlScene.Clear()
        user.choose("protocolCombo", "PROMISE12")
        user.drop(user.work / "cache/ChallengeEval/prostate", "ChallengeEval")
        user.wait_for_case()
        listed = []
        user.expect(lambda dialog: _read_save_dialog(dialog, listed))
        user.window.findChild("QAction", "FileSaveSceneAction").trigger()
        assert listed[0].endswith(".mrml") and len(listed) > 5, listed
        user.wait_until(lambda: "ChallengeEval1" in user.shown_views())
        user.click("correctButton")  # nothing of the editor may get into the file
        assert slicer.util.saveScene(str(user.work / "saved.mrb"))
        user.wait_until(lambda: "ChallengeEval1" in user.shown_views())


def restart(user):
    with user.step("After a restart the layout is the user's, and the panel remembers"):
        assert user.shown_views() == FOUR_UP
        slicer.util.selectModule("ChallengeEval")
        user.open_tab(REVIEW)
        assert (user.ui.reviewerEdit.text, user.ui.protocolCombo.currentData) == ("Ada", "promise12")
        user.click("openWorklistButton")
        assert user.rows("worklistTable")[0][-1] == "Minor edit, corrected"


def without_the_extension(user):
    assert not hasattr(slicer.modules, "challengeeval")
    for name, views in (("saved.mrb", FOUR_UP), ("scene/scene.mrb", [*FOUR_UP, "TableView1"])):
        with user.step(f"{name} opens in a Slicer without the extension"):
            slicer.util.loadScene(str(user.work / name))
            user.idle()
            assert user.shown_views() == views
            assert _background("Red")
            surface = slicer.util.getNode("* prediction surface")
            assert surface.GetDisplayVisibility() and surface.GetPolyData().GetNumberOfPoints()
            assert not slicer.mrmlScene.GetSubjectHierarchyNode().GetItemByName("Correction")
            user.picture(f"opened-{Path(name).stem}")
            slicer.mrmlScene.Clear()


def _open_sample(user, title):
    with user.step(f"Sample Data opens {title}"):
        [source] = [
            one for one in slicer.modules.sampleDataSources["ChallengeEval"] if one.sampleName == title
        ]
        source.customDownloader(source)
        user.wait_for_case()


def _sample_and_keys(user):
    with user.step("In another module, an ordinary folder is left to Slicer"):
        (user.work / "scans").mkdir()
        assert not [title for title in user.drop(user.work / "scans", None) if "ChallengeEval" in title]
    _open_sample(user, "Synthetic discs")
    ui, viewer = user.ui, user.viewer
    with user.step("Keys give a verdict, step on, and change the view"):
        assert [_background(name) for name in viewer.views.layout.slice_views][:2] == ["Water", "Fat"]
        user.press("1nwom")
        assert [row[-1] for row in user.rows("worklistTable")[:2]] == ["Accept", ""]
        assert not viewer.nodes.outlines["reference"].GetDisplayVisibility()
        assert _background("ChallengeEval1") == "Fat"
        user.press("ommm")
    with user.step("Keys rest while a comment is typed"):
        user.press("c1 no\n")
        assert (ui.commentEdit.text, ui.verdict1Button.checked) == ("1 no", False)
    with user.step("In the 3D view, the keypad gives no verdict"):
        _view_widget("ChallengeEval3D", "vtkMRMLViewNode").threeDView().setFocus()
        user.press("4", qt.Qt.KeypadModifier)
        assert not ui.verdict4Button.checked
    with user.step("A window that is set with the mouse lasts to the next case"):
        interaction = slicer.app.applicationLogic().GetInteractionNode()
        interaction.SetCurrentInteractionMode(interaction.AdjustWindowLevel)
        user.drag(_slice_view("ChallengeEval1"), [(40, 200), (50, 220), (70, 240)])
        interaction.SwitchToViewTransformMode()
        chosen = viewer.chosen_window()
        user.press("n")
        assert chosen, "the drag set no window"
        assert viewer.chosen_window() == chosen, (viewer.chosen_window(), chosen)
        user.choose("windowCombo", "Automatic")


def _fit(user, names, picture):
    for style in ("Dark Slicer", "Light Slicer"):
        with user.step(f"{picture} fits a laptop in the style {style}"):
            slicer.app.setStyle(style)
            slicer.app.setPalette(slicer.app.style().standardPalette())
            user.wait_for_case()
            user.picture(f"{picture}-{style.split()[0].lower()}")
            assert (user.window.width, user.window.height) == LAPTOP
            user.check_in_sight(*names)
            three_d = _view_widget("ChallengeEval3D", "vtkMRMLViewNode")
            assert three_d.visible and min(three_d.width, three_d.height) > 200


def _dropped_study(user, study, protocol):
    """From a dropped folder to surfaces, a verdict, a correction, scores and a report."""
    ui = user.ui
    with user.step(f"{study.name}: a dropped folder opens with coloured surfaces"):
        user.open_tab(REVIEW)
        ui.reviewerEdit.setText("Ada")
        user.choose("protocolCombo", protocol)
        user.drop(study, "ChallengeEval")
        if (study / "Bosma22b").is_dir():  # four algorithms, of which one stands in as the reference
            ui.sourcesSection.collapsed = False
            ui.worklistReferencePath.currentPath = str(study / "Bosma22b")
            user.idle()
            user.click("openWorklistButton")
        user.wait_for_case()
        assert user.viewer.nodes.surfaces.models["prediction"].GetPolyData().GetNumberOfPoints()
        user.check_in_sight(*FOR_A_VERDICT)
    with user.step(f"{study.name}: a stroke in the editor shows in the table and the worklist"):
        user.press("2")
        before = user.viewer.exhibit.case.pair.dice
        backgrounds = [_background(name) for name in (*user.viewer.views.layout.slice_views, "Red")]
        panel_width = user.panel.context.widget.width
        user.click("correctButton")
        user.panel.review_tab.correction_box.editor.setActiveEffectByName("Paint")
        user.idle()
        view = _slice_view("ChallengeEval1")
        user.drag(view, [(view.width // 2, view.height * step // 20) for step in range(4, 17)])
        assert [_background(name) for name in (*user.viewer.views.layout.slice_views, "Red")] == backgrounds
        user.picture(f"{study.name}-editor")
        user.click("doneButton")
        assert user.viewer.exhibit.case.pair.dice < before
        assert user.panel.context.widget.width == panel_width
        assert "before" in [row[0].strip() for row in user.rows("regionTable")]
        user.check_in_sight(*FOR_A_VERDICT)
        assert user.rows("worklistTable")[0][-1] == "Minor edit, corrected"
    with user.step(f"{study.name}: verdicts are exported"):
        user.expect_folder(user.work / f"{study.name}-verdicts")
        user.click("exportVerdictsButton")
        with (user.work / f"{study.name}-verdicts/verdicts.csv").open(encoding="utf-8-sig") as file:
            assert [row["verdict"] for row in csv.DictReader(file)] == ["minor-edit"]
    with user.step(f"{study.name}: Score all can be stopped, goes on, and leads to Audit"):
        user.click("scoreButton")
        user.click("stopButton")
        user.wait_until(lambda: not ui.scoringBox.visible)
        user.click("scoreButton")
        user.wait_until(lambda: not ui.scoringBox.visible)
        assert all(row[2] for row in user.rows("worklistTable")), ui.messageLabel.text
        user.picture(study.name)
        user.click("toAuditButton")
        user.wait_for_case()
    with user.step(f"{study.name}: the report is written, after an install if need be"):
        if not importlib.util.find_spec("matplotlib"):
            user.expect_button("Yes", asking="Install now?")
        with mock.patch("ChallengeEvalPanels.desktop.open_in_browser") as browser:
            user.click("reportButton")
        assert "data:image/svg" in browser.call_args.args[0].read_text(encoding="utf-8")


def _audit(user):
    ui, tab = user.ui, user.panel.audit_tab
    _fit(user, FOR_A_DECISION, "audit")
    with user.step("Audit steps by key, and opens any pair from the table and the plot"):
        user.press("n")
        assert (tab.team, tab.case) == ("Cedar", "Spine04")
        ui.auditLists.setCurrentWidget(ui.casesPage)
        user.idle()
        user.click_cell("caseTable", 2, column=1)
        assert (tab.team, tab.case) == ("Aster", "Spine03")
        _click_mark(user, "Elder", index=4)
        user.wait_until(lambda: (tab.team, tab.case) == ("Elder", "Spine05"), seconds=20)
    with user.step("A decision shows with its reason"):
        ui.reasonEdit.setText("motion")
        user.click("excludeButton")
        assert user.rows("caseTable")[4][0] == "Excluded: motion"
    with user.step("Close Scene gives the views back, and the plot returns with the next outlier"):
        user.window.findChild("QAction", "FileCloseSceneAction").trigger()
        user.idle()
        assert user.shown_views() == FOUR_UP
        user.press("n")
        assert _plot_view().chart().GetNumberOfPlots() == 6
        user.picture("audit-after-closing")


def _preview(user):
    with user.step("A tool's preview shows on the case, and goes when the editor closes"):
        user.open_tab(REVIEW)
        user.click("correctButton")
        editor = user.panel.review_tab.correction_box.editor
        editor.setActiveEffectByName("Fill between slices")
        editor.activeEffect().self().onPreview()
        user.idle()
        preview = editor.activeEffect().self().getPreviewNode()
        own_view = slicer.mrmlScene.GetSingletonNode("ChallengeEval1", "vtkMRMLSliceNode")
        assert preview.GetDisplayNode().IsDisplayableInView(own_view.GetID())
        user.click("discardButton")
        assert not slicer.mrmlScene.IsNodePresent(preview)


def _interrupted_editing(user):
    editor = user.panel.review_tab.correction_box.editor
    with user.step("Another layout hides the case and rests the editor, until the case is shown again"):
        user.click("correctButton")
        editor.setActiveEffectByName("Paint")
        slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
        user.idle()
        user.press("1")
        assert editor.activeEffect() is None
        slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
        user.click("showCaseButton")
        assert "ChallengeEval1" in user.shown_views()
    with user.step("The editor ends with Close Scene, and opens again"):
        slicer.mrmlScene.Clear()
        user.idle()
        assert not editor.visible
        user.press("n")
        user.click("correctButton")
        user.click("discardButton")


def _guest(user):
    with user.step("The next case leaves the user's point list the active one"):
        points = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
        user.press("n")
        assert slicer.app.applicationLogic().GetSelectionNode().GetActivePlaceNodeID() == points.GetID()
        slicer.mrmlScene.RemoveNode(points)
    with user.step("The user's segmentation stays out of the module's views, and the case out of theirs"):
        spine = user.work / "cache/ChallengeEval/spine"
        mine = slicer.util.loadSegmentation(str(spine / "reference/Spine03_Labels.nii.gz"))
        slicer.util.loadVolume(str(spine / "reference/Spine03_wat.nii.gz"))
        user.idle()
        own_view = slicer.mrmlScene.GetSingletonNode("ChallengeEval1", "vtkMRMLSliceNode")
        assert not mine.GetDisplayNode().IsDisplayableInView(own_view.GetID())
        assert _background("ChallengeEval1") in user.viewer.contrasts
        slicer.util.selectModule("SegmentEditor")
        user.idle()
        assert (user.shown_views(), _background("Red")) == (FOUR_UP, "Spine03_wat")
        assert mine.GetDisplayNode().GetNumberOfViewNodeIDs() == 0
        assert slicer.modules.SegmentEditorWidget.editor.segmentationNode() is mine
        slicer.util.selectModule("ChallengeEval")


def _nodes(user):
    ui, spine = user.ui, user.work / "cache/ChallengeEval/spine"
    with user.step("Case scores two nodes on their image, and exports a report"):
        user.open_tab(CASE)
        user.click("nodesRadio")
        user.choose("protocolCombo", "IVDM3Seg")
        ui.referenceSelector.setCurrentNode(slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSegmentationNode"))
        ui.predictionSelector.setCurrentNode(
            slicer.util.loadLabelVolume(str(spine / "submissions/Aster/Spine03.nii.gz"))
        )
        user.click("evaluateButton")
        user.wait_for_case()
        assert len(user.viewer.exhibit.images) == 1
        assert user.viewer.exhibit.case.pair.dice > 0.8
        user.picture("nodes")
        user.expect_folder(user.work / "exported")
        user.click("exportButton")
        assert (user.work / "exported/report.html").is_file()


def _read_save_dialog(dialog, ticked):
    table = slicer.util.findChild(dialog, "FileWidget")
    items = [table.item(row, 0) for row in range(table.rowCount)]
    ticked += [item.text() for item in items if item.checkState() == qt.Qt.Checked]
    dialog.reject()


def _click_mark(user, team, index):
    view = _plot_view()
    chart, table = view.chart(), slicer.util.getNode(f"Dice of {team}").GetTable()
    place = []
    for dimension, axis in enumerate((chart.GetAxis(1), chart.GetAxis(0))):
        value = table.GetValue(index, dimension).ToDouble()
        share = (value - axis.GetMinimum()) / (axis.GetMaximum() - axis.GetMinimum())
        start, end = axis.GetPoint1()[dimension], axis.GetPoint2()[dimension]
        place.append((start + share * (end - start)) / view.devicePixelRatioF())
    user.drag(view, [(place[0], view.height - place[1])])


def _background(name):
    volume = slicer.app.layoutManager().sliceWidget(name).sliceLogic().GetBackgroundLayer().GetVolumeNode()
    return volume.GetName() if volume else None


def _slice_view(name):
    return slicer.app.layoutManager().sliceWidget(name).sliceView().childAt(1, 1)


def _view_widget(name, kind):
    return slicer.app.layoutManager().viewWidget(slicer.mrmlScene.GetSingletonNode(name, kind))


def _plot_view():
    return _view_widget("ChallengeEvalPlot", "vtkMRMLPlotViewNode").plotView()
