from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from scipy.spatial.distance import cdist

slicer = pytest.importorskip("slicer")
import vtk  # noqa: E402
from vtk.util.numpy_support import vtk_to_numpy  # noqa: E402

import ChallengeEvalLib as ce  # noqa: E402
from ChallengeEvalLib.base.palette import REFERENCE_HEX, STRUCTURE_HEXES, rgb  # noqa: E402
from ChallengeEvalLib.geometry.grid import lps_to_ras  # noqa: E402
from ChallengeEvalLib.review.opening import open_result  # noqa: E402
from ChallengeEvalLib.scene.mesh import ERROR_ARRAY, REGION_ARRAY, joined, structure_surface  # noqa: E402
from ChallengeEvalLib.scene.offscreen import can_draw  # noqa: E402
from support.cases import box, command, moved, run_python, save  # noqa: E402

ROLES = "reference", "prediction"


def error_surface(measured, side, failure_mm):
    return joined(structure_surface(measured, name, side, failure_mm) for name in measured.structures)


def point_values(surface, name):
    return vtk_to_numpy(surface.GetPointData().GetArray(name))


@pytest.mark.parametrize(
    ("name", "team", "case"),
    [("spine", "Dahlia", "Spine02"), ("spine", "Dahlia", "Spine03"), ("prostate", "Beech", "Case03")],
)
def test_the_largest_colour_of_each_structure_is_its_hausdorff_distance(shared_demo, name, team, case):
    results = ce.load_results(shared_demo / name / "results")
    measured = open_result(results, team, case).measured
    surfaces = [error_surface(measured, side, 5) for side in ROLES]
    errors, rows = (
        np.concatenate([point_values(s, array) for s in surfaces]) for array in (ERROR_ARRAY, REGION_ARRAY)
    )
    regions = results.pair(team, case).regions[: 7 if name == "spine" else 1]
    assert [np.abs(errors[rows == row]).max() for row in range(len(regions))] == [
        r.values["hd_mm"] for r in regions
    ]


@pytest.mark.parametrize("protocol", ["labels", "promise12"])
def test_each_vertex_has_the_value_of_the_nearest_measured_voxel(protocol):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(2, 12, 20, 20)), (0, 1, 2, 2))
    files = [
        save(f"{name}.nii", (field > 0).astype(np.uint8)) for name, field in zip("ab", noise, strict=True)
    ]
    measured = open_result(ce.evaluate(*files, protocol=protocol).results, "b", "a").measured
    [(name, region)] = measured.structures.items()
    with mock.patch("ChallengeEvalLib.scene.mesh._smoothed", lambda surface: surface):
        surface = structure_surface(measured, name, "prediction", 5)
    boundary = region.comparison.prediction.boundary
    voxels_ras = lps_to_ras(region.label_pair.grid.to_lps(boundary.indices))
    distances = cdist(vtk_to_numpy(surface.GetPoints().GetData()), voxels_ras)
    is_nearest = distances < distances.min(axis=1, keepdims=True) + 1e-4
    has_the_value = point_values(surface, ERROR_ARRAY)[:, None] == region.comparison.signed_mm(boundary)
    assert (is_nearest & has_the_value).any(axis=1).all()


@pytest.mark.parametrize("side", ROLES)
def test_surfaces_lie_in_the_patient_with_too_large_where_the_prediction_sticks_out(side):
    results = ce.evaluate(save("a.nii", box()), save("b.nii", moved())).results
    surface = error_surface(open_result(results, "b", "a").measured, side, 5)
    points, errors = vtk_to_numpy(surface.GetPoints().GetData()), point_values(surface, ERROR_ARRAY)
    assert points.mean(axis=0) == pytest.approx((13.25, -17.75, 59.5 + 3 * (side == "prediction")), abs=0.1)
    upper, lower = errors[points[:, 2] > 61], errors[points[:, 2] < 61]
    assert (upper.min(), upper.max(), lower.min(), lower.max()) == (
        0,
        2.5 if side == "reference" else 3,
        -3 if side == "reference" else -2.5,
        0,
    )
    assert vtk_to_numpy(surface.GetPointData().GetNormals())[points[:, 2].argmax(), 2] > 0.9


def test_a_saved_scene_reopens_whole(shared_demo, app):
    assert (
        command(
            "scene", shared_demo / "spine/results", "--team", "dahlia", "--case", "Spine02", "--out", "out"
        )
        == 0
    )
    app.scene.Clear(False)
    app.layout_manager.setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUp3DView)
    assert app.scene.ReadFromMRB(str(Path("out/scene.mrb").absolute()), True)

    def node(name):
        return slicer.util.getNode(f"Spine02 Dahlia {name}")

    for contrast in ("Water", "Fat", "In-phase", "Opposed-phase"):
        assert slicer.util.arrayFromVolume(node(contrast)).shape == (30, 240, 128)
    for side, colour in zip(ROLES, (REFERENCE_HEX, STRUCTURE_HEXES[0]), strict=True):
        lowest = node(side).GetSegmentation().GetNthSegment(0)
        assert (lowest.GetName(), lowest.GetColor()) == ("L5-S1", pytest.approx(rgb(colour), abs=0.01))
        display = node(f"{side} surface").GetDisplayNode()
        assert (display.GetActiveScalarName(), display.GetScalarRange()) == (ERROR_ARRAY, (-4, 4))
        assert display.GetColorNode().GetColorTransferFunction().GetSize() == 5
    legend = slicer.vtkSlicerColorLogic.GetColorLegendDisplayNode(node("reference surface"))
    assert "too large" in legend.GetTitleText()
    regions = ce.load_results(shared_demo / "spine/results").pair("Dahlia", "Spine02").regions
    assert slicer.util.arrayFromTableColumn(node("results"), "Dice") == pytest.approx(
        [r.values["dice"] for r in regions], abs=1e-6
    )
    assert node("worst error").GetNthControlPointPosition(0) == pytest.approx(
        lps_to_ras(regions[1].worst_error.lps_mm)
    )
    assert app.layout_manager.shown_views == ["Red", "1", "Green", "Yellow", "TableView1"]
    assert (
        app.scene.GetSingletonNode("Red", "vtkMRMLSliceCompositeNode").GetBackgroundVolumeID()
        == node("Water").GetID()
    )
    assert app.scene.GetSingletonNode("TableView1", "vtkMRMLTableViewNode").GetTableNode() is node("results")
    hierarchy = app.scene.GetSubjectHierarchyNode()
    assert hierarchy.GetNumberOfItemChildren(hierarchy.GetItemByName("Spine02 Dahlia")) == 11
    reader = vtk.vtkXMLPolyDataReader()
    reader.SetFileName("out/reference.vtp")
    reader.Update()
    assert point_values(reader.GetOutput(), ERROR_ARRAY).min() == -458.24


@pytest.mark.skipif(not can_draw(), reason="no OpenGL")
def test_the_picture_shows_both_outlines_on_the_anatomy(shared_demo):
    status, output = run_python(
        "-m",
        "ChallengeEvalLib",
        "scene",
        shared_demo / "spine/results",
        "--team=Aster",
        "--case=Spine01",
        "--out=.",
    )
    assert (status, output.count("\n")) == (0, 1), output
    water = np.asarray(Image.open("overview.png"), float)[:, :248]

    def pixels_of(colour):
        return np.abs(water - 255 * np.array(rgb(colour))).max(axis=2) < 30

    reference = pixels_of(REFERENCE_HEX)
    prediction = np.any([pixels_of(colour) for colour in STRUCTURE_HEXES[:7]], axis=0)
    inside = ndimage.binary_erosion(ndimage.binary_fill_holes(reference | prediction), iterations=4)
    assert min(reference.sum(), prediction.sum()) > 500
    assert water[inside].mean() > 2 * np.median(water)  # discs are bright on the water image


def test_without_opengl_the_scene_is_still_written(shared_demo):
    arguments = "scene", shared_demo / "spine/results", "--team=Birch", "--case=Spine07", "--out=."
    status, output = run_python(
        "-m",
        "ChallengeEvalLib",
        *arguments,
        env={"VTK_DEFAULT_OPENGL_WINDOW": "vtkEGLRenderWindow", "__EGL_VENDOR_LIBRARY_DIRS": "/nowhere"},
    )
    assert (status, "Traceback" in output, Path("scene.mrb").is_file()) == (1, False, True), output


def test_an_empty_prediction_and_no_image_still_make_a_scene(app):
    ce.evaluate(save("a.nii", box()), save("b.nii", box() * 0), out="results", report=False)
    assert command("scene", "results", "--out", "out") == 0
    reader = vtk.vtkXMLPolyDataReader()
    reader.SetFileName("out/prediction.vtp")
    reader.Update()
    assert (reader.GetErrorCode(), reader.GetOutput().GetNumberOfPoints()) == (0, 0)
