"""Where the worst error lies in the patient. In LPS, x grows to the left and y to the back."""

import numpy as np
import pytest
from scoring.in_memory import scored, stored

ORIGIN = np.array([100, 200, 300])  # of a grid of 1 mm
OUTWARDS_LPS = {
    "left": (1, 0, 0),
    "right": (-1, 0, 0),
    "posterior": (0, 1, 0),
    "anterior": (0, -1, 0),
    "superior": (0, 0, 1),
    "inferior": (0, 0, -1),
}


def cube():
    """Five voxels wide, around index 10."""
    voxels = np.zeros((21, 21, 21), np.uint8)
    voxels[8:13, 8:13, 8:13] = 1
    return voxels


def cube_with_spike(side):
    """The spike's tip is 4 mm from the cube, and 6 mm from its centre."""
    voxels = cube()
    for distance in range(7):
        x, y, z = 10 + distance * np.array(OUTWARDS_LPS[side])
        voxels[z, y, x] = 1
    return voxels


def worst_error(reference, prediction, spacing=(1, 1, 1)):
    geometry = {"spacing": spacing, "origin": ORIGIN}
    pair = scored(stored(reference, **geometry), stored(prediction, **geometry))
    [result] = pair.measurement.results
    return result.worst_error


@pytest.mark.parametrize("side", OUTWARDS_LPS)
def test_a_spike_on_the_prediction_is_too_large_on_that_side(side):
    error = worst_error(cube(), cube_with_spike(side))
    assert error.side == side
    assert error.signed_mm == 4
    assert error.lps_mm == tuple(ORIGIN + 10 + 6 * np.array(OUTWARDS_LPS[side]))


@pytest.mark.parametrize("side", OUTWARDS_LPS)
def test_a_spike_that_the_prediction_lacks_is_too_small_on_that_side(side):
    error = worst_error(cube_with_spike(side), cube())
    assert error.side == side
    assert error.signed_mm == -4


def test_the_side_holds_for_a_structure_under_a_millimetre():
    assert worst_error(cube(), cube_with_spike("left"), spacing=(0.1, 0.1, 0.1)).side == "left"


def test_of_two_equal_errors_the_predictions_is_shown():
    assert worst_error(cube_with_spike("left"), cube_with_spike("anterior")).side == "anterior"


def test_the_side_goes_by_millimetres_and_not_by_voxels():
    prediction = cube()
    prediction[14, 10, 18] = 1  # 12 mm above the centre, and 8 mm to its left
    assert worst_error(cube(), prediction, spacing=(1, 1, 3)).side == "superior"


def test_a_missed_or_spurious_structure_is_marked_at_the_boundary_nearest_its_centre():
    notched = cube()
    notched[12, 10, 10] = 0  # lays bare the voxel above the centre
    empty = np.zeros_like(notched)
    for error in (worst_error(notched, empty), worst_error(empty, notched)):
        assert error.lps_mm == (110, 210, 311)
        assert error.signed_mm is None


def test_two_empty_masks_have_no_error():
    assert worst_error(cube() * 0, cube() * 0) is None
