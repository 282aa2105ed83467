"""A 3D file with one slice is a 2D image, unless it is cropped from a thicker one."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scoring.in_memory import grid_of, prepared, scored, stored

from ChallengeEvalLib.formats.writing import write_labels
from ChallengeEvalLib.scoring.pictures.errors import worst_slice
from support.cases import codes, image, save, score

IN_2D = pytest.approx({"assd_mm": 1.2, "nsd": 0.5})
IN_3D = pytest.approx({"assd_mm": 0.24, "nsd": 0.9})
GEOMETRY = {"spacing": (0.8, 0.8, 2.0)}


def square(column=6):
    pixels = np.zeros((32, 32), np.uint8)
    pixels[6:26, column : column + 20] = 1
    return pixels


def one_slice(pixels, axis=0):
    """The voxels, and their spacing in a file's order."""
    spacing = np.insert([0.8, 0.8], 2 - axis, 2.0).tolist()
    return np.expand_dims(pixels, axis), spacing


def slice_image(pixels, axis=0):
    return image(*one_slice(pixels, axis))


def distances(pair):
    return {key: pair.regions[0].values[key] for key in ("assd_mm", "nsd")}


@pytest.mark.parametrize("protocol", ["labels", "promise12"])
@pytest.mark.parametrize("axis", range(3))
def test_one_slice_along_any_axis_scores_as_2d(axis, protocol):
    masks = slice_image(square(), axis), slice_image(square(9), axis)
    assert distances(score(*masks, protocol=protocol, metrics=["assd_mm", "nsd"])) == IN_2D


@pytest.mark.parametrize("axis", range(3))
def test_its_penalty_finding_and_picture_are_those_of_its_plane(axis):
    voxels, spacing = one_slice(square(), axis)
    mask = stored(voxels, spacing=spacing)
    reference = prepared(mask)
    thumbnail = worst_slice(scored(mask, mask).measurement, None, "transverse")
    assert reference.penalty_mm == pytest.approx(np.hypot(25.6, 25.6))
    assert codes(reference) == ["two-dimensional"]
    assert thumbnail.plane == ("transverse", "coronal", "sagittal")[axis]


def test_its_volume_goes_by_its_stated_thickness():
    pair = score(slice_image(square()), slice_image(square(9)), metrics=["reference_ml"])
    assert pair.regions[0].values["reference_ml"] == pytest.approx(400 * 0.8 * 0.8 * 2 / 1000)


def test_a_segmentation_that_notes_a_thicker_image_stays_3d():
    cropped = stored(square()[np.newaxis], names=[{1: "Lesion"}], **GEOMETRY)
    whole_image = grid_of((5, 32, 32), **GEOMETRY)
    path = write_labels(replace(cropped, extent=whole_image), Path("ref"), "case")
    assert distances(score(path, slice_image(square(9)))) == IN_3D


def test_a_mask_that_is_cropped_from_a_given_image_stays_3d():
    scan = save("images/case.nii.gz", np.full((5, 32, 32), 100, np.int16), **GEOMETRY)
    assert distances(score(slice_image(square()), slice_image(square(9)), images=scan)) == IN_3D


def test_a_prediction_of_one_slice_does_not_make_its_case_2d():
    reference = np.zeros((5, 32, 32), np.uint8)
    reference[0] = square()
    assert distances(score(image(reference, **GEOMETRY), slice_image(square(9)))) == IN_3D
