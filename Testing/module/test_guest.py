"""The user's nodes, views, layout, scenes and drops are as if the module were not there."""

import zipfile
from pathlib import Path

import numpy as np
import pytest

import ChallengeEvalLib as ce
from support.cases import box, moved, save, save_challenge

slicer = pytest.importorskip("slicer")
from support.panel import as_segmentation, backgrounds, load, review, stored, views  # noqa: E402

LAYOUTS = slicer.vtkMRMLLayoutNode
OWN_VIEWS = ["ChallengeEval1", "ChallengeEval3D", "ChallengeEval2", "ChallengeEval3"]
FOUR_UP = ["Red", "1", "Green", "Yellow"]


def open_case(app):
    save_challenge({"a": lambda _: moved()})
    review(app, "teams/a", "reference")
    app.wait_for_surfaces()


def users_displays(app):
    """Of a segmentation, a model and a point of another patient."""
    segmentation = as_segmentation(app, load(app, save("other.nrrd", box())))
    model = app.scene.AddNewNodeByClass("vtkMRMLModelNode")
    points = app.scene.AddNewNodeByClass("vtkMRMLMarkupsFiducialNode")
    points.AddControlPoint(0, 0, 0)
    nodes = [segmentation, model, points]
    for node in nodes:
        node.CreateDefaultDisplayNodes()
    return [node.GetDisplayNode() for node in nodes]


def shown_in(display):
    candidates = slicer.util.getNodesByClass("vtkMRMLAbstractViewNode")
    return {view.GetLayoutName() for view in candidates if display.IsDisplayableInView(view.GetID())}


def displayable_names(app):
    nodes = slicer.util.getNodesByClass("vtkMRMLDisplayableNode")
    return [node.GetName() for node in nodes if not node.GetName().endswith((" Volume Slice", " Transform"))]


@pytest.mark.parametrize("loaded", ["before", "after"])
def test_the_users_nodes_stay_out_of_the_modules_views(app, loaded):
    if loaded == "before":
        displays = users_displays(app)
        open_case(app)
    else:
        open_case(app)
        displays = users_displays(app)
    app.settle()
    for display in displays:
        assert shown_in(display) >= set(FOUR_UP)
        assert not shown_in(display) & set(OWN_VIEWS)
    app.select_module("Data")
    assert [display.GetNumberOfViewNodeIDs() for display in displays] == [0, 0, 0]
    assert all(display.GetVisibility() for display in displays)


def test_a_volume_that_the_user_loads_does_not_replace_the_cases(app):
    open_case(app)
    logic = slicer.app.applicationLogic()
    volume = load(app, save("other.nrrd", box()), is_labels=False)
    logic.GetSelectionNode().SetActiveVolumeID(volume.GetID())
    logic.PropagateVolumeSelection(0)
    assert backgrounds(app) == ["No image"] * 3


def test_a_ruler_that_is_placed_on_a_case_shows_on_that_case_only(app):
    open_case(app)
    ruler = app.scene.AddNewNodeByClass("vtkMRMLMarkupsLineNode")
    ruler.CreateDefaultDisplayNodes()
    app.wait_until(lambda: "ChallengeEval1" in shown_in(ruler.GetDisplayNode()), 5)
    app.select_module("Data")
    app.select_module("ChallengeEval")
    assert "ChallengeEval1" in shown_in(ruler.GetDisplayNode())
    app.press("n")
    assert "ChallengeEval1" not in shown_in(ruler.GetDisplayNode())


def test_the_case_stays_out_of_the_users_views_and_selectors(app):
    open_case(app)
    nodes = [node for node in app.viewer.nodes.folder.nodes if node.IsA("vtkMRMLDisplayableNode")]
    assert len(nodes) == 7
    for node in nodes:
        assert shown_in(node.GetDisplayNode()) == set(OWN_VIEWS)
        assert node.GetHideFromEditors()
    hierarchy = app.scene.GetSubjectHierarchyNode()
    for node in (*app.viewer.nodes.outlines.values(), *app.viewer.nodes.volumes.values()):
        assert hierarchy.GetItemByDataNode(node), "the desktop logs errors without it"


@pytest.mark.parametrize("layout", [LAYOUTS.SlicerLayoutOneUpRedSliceView, LAYOUTS.SlicerLayoutCompareView])
@pytest.mark.parametrize(
    "leave",
    [
        lambda app: app.select_module("Data"),
        lambda app: app.scene.Clear(False),
        lambda app: app.open_tab("case"),
    ],
    ids=["module", "scene", "tab"],
)
def test_leaving_gives_back_the_layout_and_takes_the_case_away(app, layout, leave):
    app.layout_manager.setLayout(layout)
    before = app.layout_manager.shown_views
    open_case(app)
    assert app.layout_manager.shown_views == OWN_VIEWS
    leave(app)
    assert app.layout_manager.shown_views == before
    assert displayable_names(app) == []
    app.layout_manager.setLayout(LAYOUTS.SlicerLayoutFourUpView)
    assert app.layout_manager.shown_views == FOUR_UP


def test_coming_back_shows_the_case_where_it_was_left(app):
    open_case(app)
    views(app)[0].SetSliceOffset(55)
    assert app.data_probe.collapsed
    app.select_module("Data")
    assert not app.data_probe.collapsed
    app.select_module("ChallengeEval")
    assert views(app)[0].GetSliceOffset() == 55
    assert backgrounds(app)[0] == "No image"
    app.press("1")
    assert app.ui.verdict1Button.checked


def test_a_layout_that_the_user_picks_meanwhile_is_kept(app):
    open_case(app)
    app.layout_manager.setLayout(LAYOUTS.SlicerLayoutOneUp3DView)
    app.press("n")
    assert app.layout_manager.shown_views == OWN_VIEWS
    app.select_module("Data")
    assert app.layout_manager.shown_views == ["1"]


def test_no_verdict_is_given_while_the_users_own_views_are_on_show(app):
    open_case(app)
    app.layout_manager.setLayout(LAYOUTS.SlicerLayoutOneUpRedSliceView)
    app.wait_until(lambda: app.ui.hiddenCaseBox.visible, 5)
    app.press("1")
    assert stored("teams/a-review") == []
    assert not app.ui.correctButton.enabled
    app.press("w1")
    assert app.layout_manager.shown_views == OWN_VIEWS
    assert not app.ui.hiddenCaseBox.visible
    assert stored("teams/a-review") == [("c1", "a", "", "accept", "")]


def test_the_users_point_list_stays_the_one_that_the_mouse_adds_to(app):
    selection = slicer.app.applicationLogic().GetSelectionNode()
    curve = app.scene.AddNewNodeByClass("vtkMRMLMarkupsCurveNode")
    assert selection.GetActivePlaceNodeID() == curve.GetID()
    open_case(app)
    app.press("n")
    app.click("toSceneButton")
    assert selection.GetActivePlaceNodeID() == curve.GetID()
    assert selection.GetActivePlaceNodeClassName() == "vtkMRMLMarkupsCurveNode"


def test_mere_viewing_gives_slicer_nothing_to_save(app):
    open_case(app)
    assert not app.asks_to_save


def test_a_saved_scene_stays_saved_and_a_changed_one_stays_changed(app):
    segmentations = slicer.app.applicationLogic().GetModuleLogic("Segmentations")
    node = segmentations.LoadSegmentationFromFile(str(save("mine.nrrd", box())))
    assert node.GetStorageNode().WriteData(node)
    assert app.scene.Commit(str(Path("mine.mrml").absolute()))
    assert not app.asks_to_save
    open_case(app)
    app.select_module("Data")
    assert not app.asks_to_save
    node.GetDisplayNode().SetOpacity(0.3)
    app.select_module("ChallengeEval")
    assert app.asks_to_save


def test_a_scene_saved_in_the_module_opens_without_it_on_the_case(app):
    open_case(app)
    app.save_scene("case.mrb")
    app.wait_until(lambda: app.layout_manager.shown_views == OWN_VIEWS)
    assert not app.asks_to_save
    with zipfile.ZipFile("case.mrb") as bundle:
        assert b"ChallengeEval" not in bundle.read("case/case.mrml").replace(str(Path.cwd()).encode(), b"")
    app.select_module("Data")
    assert app.scene.ReadFromMRB(str(Path("case.mrb").absolute()), True)
    assert app.layout_manager.shown_views == FOUR_UP
    for name in ("c1 a prediction", "c1 a reference surface"):
        node = slicer.util.getNode(name)
        assert node.GetDisplayVisibility()
        assert shown_in(node.GetDisplayNode()) >= set(FOUR_UP)
        assert not node.GetHideFromEditors()


def test_a_scene_with_the_users_data_is_saved_with_their_views(app):
    volume = load(app, save("mine.nrrd", box().astype(np.int16)), is_labels=False)
    as_segmentation(app, load(app, save("other.nrrd", box())))
    red = app.scene.GetSingletonNode("Red", "vtkMRMLSliceCompositeNode")
    red.SetBackgroundVolumeID(volume.GetID())
    open_case(app)
    app.save_scene("both.mrb")
    app.select_module("Data")
    assert app.scene.ReadFromMRB(str(Path("both.mrb").absolute()), True)
    assert app.scene.GetNodeByID(red.GetBackgroundVolumeID()).GetName() == "mine"
    assert slicer.util.getNode("other drawn").GetDisplayNode().GetNumberOfViewNodeIDs() == 0
    assert not slicer.util.getNode("c1 a prediction").GetDisplayVisibility()


def test_a_reopened_scenes_case_is_not_drawn_over_the_open_one(app):
    open_case(app)
    app.save_scene("earlier.mrb")
    app.press("n")
    assert app.scene.ReadFromMRB(str(Path("earlier.mrb").absolute()), False)
    app.wait_until(lambda: app.viewer.nodes)
    assert app.layout_manager.shown_views == OWN_VIEWS
    assert not shown_in(slicer.util.getNode("c1 a prediction").GetDisplayNode()) & set(OWN_VIEWS)


def test_a_case_can_be_handed_to_the_other_modules(app):
    open_case(app)
    app.click("toSceneButton")
    app.select_module("Data")
    assert "c1 a prediction" in displayable_names(app)
    assert shown_in(slicer.util.getNode("c1 a prediction").GetDisplayNode()) >= set(FOUR_UP)


def test_a_second_case_that_is_handed_over_hides_the_first(app):
    open_case(app)
    app.click("toSceneButton")
    app.press("n")
    app.click("toSceneButton")
    assert not slicer.util.getNode("c1 a prediction").GetDisplayVisibility()
    assert not slicer.util.getNode("c1 a prediction surface").GetDisplayVisibility()
    assert slicer.util.getNode("c2 a prediction").GetDisplayVisibility()


@pytest.mark.parametrize(
    ("folder", "inside", "is_ours"),
    [
        ("DICOM", "series 1", False),
        ("outputs", "images", False),
        ("prednisolone", "week 1", False),
        ("unet_predictions", "fold_0", True),
        ("study", "submissions", True),
    ],
)
def test_in_other_modules_only_folders_of_predictions_are_taken(app, folder, inside, is_ours):
    Path(folder, inside).mkdir(parents=True)
    app.select_module("Data")
    assert app.drop(folder) == is_ours
    app.select_module("ChallengeEval")
    assert app.drop(folder)


def test_dropped_results_open_in_audit_unless_they_are_to_be_reviewed(app):
    save_challenge({"a": lambda _: moved()})
    ce.evaluate("reference", submissions="teams", out="run 7", report=False)
    app.select_module("Data")
    assert app.drop("run 7", reviewer="")
    assert app.ui.auditBox.visible
    assert app.case.pair
    app.choose("orderCombo", "Shuffled and blinded")
    app.drop("run 7")
    assert app.ui.headlineLabel.text == "Case 1"
