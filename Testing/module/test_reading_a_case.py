"""What a radiologist sees of a case: structures, windows and labels."""

import numpy as np
import pytest

from ChallengeEvalLib.base.palette import PREDICTION_HEX, rgb
from support.cases import box, moved, save
from support.data import DATA, needs_data

slicer = pytest.importorskip("slicer")
from vtk.util.numpy_support import vtk_to_numpy  # noqa: E402

from ChallengeEvalLib.scene.mesh import REGION_ARRAY  # noqa: E402
from ChallengeEvalLib.scene.offscreen import can_draw  # noqa: E402
from support.panel import as_segmentation, colours, filled_voxels, load, outlined, review, views  # noqa: E402


def organs(shifts=(0, 0, 0)):
    voxels = np.zeros((16, 32, 32), np.uint8)
    for label, shift in enumerate(shifts, 1):
        voxels[5 + shift : 9 + shift, 12:20, 8 * label - 3 : 8 * label + 2] = label
    return voxels


def review_organs(app, images=None):
    for number in (1, 2):
        save(f"study/reference/c{number}.nii", organs())
        save(f"study/predictions/c{number}.nii", organs((1, 3, 2)))
        if images:
            save(f"study/images/c{number}.nii", images[number - 1].astype(np.int16))
    app.drop("study")


def surface_rows(model):
    rows = model.GetPolyData().GetPointData().GetArray(REGION_ARRAY)
    return set(vtk_to_numpy(rows).tolist()) if rows else set()


def display(app):
    return app.viewer.nodes.volumes[app.viewer.contrast].GetDisplayNode()


def window(app):
    return display(app).GetWindowLevelMin(), display(app).GetWindowLevelMax()


def test_structures_are_listed_worst_first_or_in_their_order(app):
    review_organs(app)
    assert [row[0] for row in app.rows("regionTable")] == ["Label 2", "Label 3", "Label 1"]
    app.click("worstFirstCheck")
    assert [row[0] for row in app.rows("regionTable")] == ["Label 1", "Label 2", "Label 3"]


def test_slices_come_first_and_surfaces_follow(app):
    review_organs(app)
    app.panel.review_tab.enter()
    assert surface_rows(app.viewer.nodes.surfaces.models["prediction"]) == set()
    assert outlined(app, "prediction") == ["1", "2", "3"]
    assert filled_voxels(app) == [240, 240]
    app.wait_for_surfaces()
    assert surface_rows(app.viewer.nodes.surfaces.models["prediction"]) == {0, 1, 2}


def test_one_structure_shows_alone_in_outlines_fill_and_surfaces(app):
    review_organs(app)
    app.press("a")
    assert outlined(app, "reference") == ["2"]
    assert outlined(app, "prediction") == ["2"]
    assert filled_voxels(app) == [120, 120]
    app.click_row("regionTable", 2)
    app.press("n")
    app.wait_for_surfaces()
    assert outlined(app, "prediction") == ["1"]
    assert filled_voxels(app) == [40, 40]
    assert surface_rows(app.viewer.nodes.surfaces.models["reference"]) == {0}
    app.press("a")
    assert outlined(app, "prediction") == ["1", "2", "3"]
    assert filled_voxels(app) == [240, 240]


def test_a_label_keeps_its_colour_whichever_others_a_case_has(app):
    review_organs(app)
    first = colours(app.viewer.nodes.outlines["prediction"])
    assert len(set(first.values())) == 3
    for folder in ("reference", "predictions"):
        save(f"study/{folder}/c2.nii", organs() * (organs() > 1))
    app.press("n")
    assert colours(app.viewer.nodes.outlines["prediction"]) == {"2": first["2"], "3": first["3"]}
    app.click("coloursCheck")
    assert set(colours(app.viewer.nodes.outlines["prediction"]).values()) == {rgb(PREDICTION_HEX)}


@pytest.mark.parametrize(
    ("given", "shown"), [((0.2, 0.4, 0.6), (0.2, 0.4, 0.6)), ((0.95, 0.84, 0.57), rgb(PREDICTION_HEX))]
)
def test_a_segment_keeps_its_colour_unless_that_looks_like_the_references(app, given, shown):
    node = as_segmentation(app, load(app, save("truth.nrrd", organs())))
    node.GetSegmentation().GetNthSegment(0).SetColor(*given)
    app.click("nodesRadio")
    app.ui.referenceSelector.setCurrentNode(node)
    app.ui.predictionSelector.setCurrentNode(node)
    app.click("evaluateButton")
    assert colours(app.viewer.nodes.outlines["prediction"])["Gland"] == pytest.approx(shown)


def test_a_window_set_on_mr_lasts_and_follows_the_scanners_scale(app):
    image = np.random.default_rng(0).uniform(0, 1000, organs().shape)
    review_organs(app, [image, image * 1.1])
    automatic = window(app)
    display(app).SetWindowLevelMinMax(200, 500)
    assert app.ui.windowCombo.currentText == "Your window"
    app.press("n")
    assert window(app) == (200, 500)
    save("study/images/c1.nii", (image * 10).astype(np.int16))
    app.press("p")
    assert window(app) == pytest.approx((2000, 5000), rel=0.01)
    app.choose("windowCombo", "Automatic window")
    assert window(app) == pytest.approx(np.multiply(automatic, 10), abs=10)


def test_ct_is_windowed_on_the_structures_and_has_presets_that_last(app):
    image = np.where(organs(), 40, -1000)
    review_organs(app, [image, image])
    assert window(app) == (-160, 240)
    app.choose("windowCombo", "Bone")
    app.press("n")
    assert window(app) == (-450, 1050)
    assert app.ui.windowCombo.currentText == "Bone"


def test_a_body_outline_is_seen_through(app):
    body = np.where(organs(), organs(), 4)
    app.fill(reference=save("a.nii", body), prediction=save("b.nii", body))
    app.click("evaluateButton")
    app.wait_for_surfaces()
    surfaces = app.viewer.nodes.surfaces
    assert surface_rows(surfaces.models["reference"]) == {0, 1, 2}
    assert surface_rows(surfaces.see_through["reference"]) == {3}
    assert surfaces.see_through["reference"].GetDisplayNode().GetOpacity() < 0.2


@needs_data
def test_a_pelvic_structure_set_opens_on_its_organs(app):
    path = DATA / "formats/rtstruct/structures.dcm"
    app.fill(reference=path, prediction=path)
    app.click("evaluateButton")
    assert window(app) == (-160, 240)
    assert app.viewer.exhibit.subject.enclosing == {"External"}


@pytest.mark.skipif(not can_draw(), reason="no OpenGL")
def test_each_slice_view_names_its_sides_and_its_contrast(app, demo):
    def labels(name):
        app.views.picture()
        found = app.panel.stage.labels[name]
        return [actor.GetInput() for actor in (found.left, found.top, found.right, found.contrast)]

    review(app, demo / "spine/results")
    assert labels("ChallengeEval4") == ["A", "S", "P", "Opposed-phase"]
    views(app)[3].SetOrientationToAxial()
    assert labels("ChallengeEval4")[:3] == ["R", "A", "L"]
    assert all(view.GetRulerType() != view.RulerTypeNone for view in views(app))


def test_four_views_and_the_surfaces_fit_a_laptop(app, demo):
    review(app, demo / "spine/results")
    widths = [
        app.layout_manager.sliceWidget(name).minimumWidth for name in app.viewer.views.layout.slice_views
    ]
    assert sum(widths) < 600


def test_a_case_without_a_reference_can_still_be_read_structure_by_structure(app):
    save("predictions/c1.nii", box(0) + 2 * moved() * (1 - box(0)))
    app.drop("predictions")
    assert "No references were found" in app.message
    app.click_row("regionTable", 1)
    app.press("a")
    assert outlined(app, "prediction") == ["2"]
