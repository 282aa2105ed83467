"""Where the worst error lies in the patient. In LPS, x grows to the left and y to the back."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scoring.in_memory import scored, stored

from ChallengeEvalLib.results.wording import error_in_words, headline, worst_region
from ChallengeEvalLib.scoring.pictures.errors import worst_slice
from support.cases import image, score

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


def ellipsoid(radii, centre=(20, 20, 20)):
    offsets = np.moveaxis(np.indices((41, 41, 41)), 0, -1) - centre
    return (np.linalg.norm(offsets / radii, axis=-1) <= 1).astype(np.uint8)


def lumps(random):
    """Three ellipsoids that run into each other."""
    parts = [ellipsoid(random.uniform(4, 9, 3), random.uniform(16, 24, 3)) for _ in range(3)]
    return np.maximum.reduce(parts)


@pytest.mark.parametrize("preset", ["labels", "promise12"])
@pytest.mark.parametrize("side", OUTWARDS_LPS)
def test_any_shape_that_is_moved_towards_a_side_is_too_large_there(side, preset):
    random = np.random.default_rng(list(OUTWARDS_LPS).index(side))
    for _ in range(12):
        shape = lumps(random)
        shift = random.integers(1, 7) * np.array(OUTWARDS_LPS[side])[::-1]
        spacing = random.choice([0.5, 1, 1, 3], 3)
        prediction = np.roll(shape, shift, axis=(0, 1, 2))

        pair = scored(stored(shape, spacing=spacing), stored(prediction, spacing=spacing), preset)

        error = pair.measurement.results[0].worst_error
        assert error.side == side
        assert error.signed_mm == pytest.approx(np.abs(shift * spacing[::-1]).max())


@pytest.mark.parametrize("seed", range(12))
def test_on_a_turned_grid_the_side_is_the_patients(seed):
    random = np.random.default_rng(seed)
    direction = Rotation.from_rotvec(random.uniform(-2, 2, 3)).as_matrix()
    geometry = {"spacing": (0.5, 0.8, 3.0), "direction": direction}
    shape = lumps(random)
    axis = seed % 3
    side = max(OUTWARDS_LPS, key=lambda side: direction[:, 2 - axis] @ OUTWARDS_LPS[side])

    pair = score(image(shape, **geometry), image(np.roll(shape, 2, axis), **geometry))

    assert pair.regions[0].worst_error.side == side


def test_a_dent_is_short_on_its_own_side_and_not_at_the_end_where_it_lies():
    rod = np.zeros((40, 12, 12), np.uint8)
    rod[2:38, 2:10, 2:10] = 1
    dented = rod.copy()
    dented[4:10, :, 8:] = 0
    error = worst_error(rod, dented)
    assert (error.signed_mm, error.side) == (-2, "left")


def test_a_small_slice_too_many_lies_superiorly_also_with_in_slice_boundaries():
    gland = np.zeros((12, 40, 40), np.uint8)
    gland[2:8, 4:36, 4:36] = 1
    capped = gland.copy()
    capped[8, 18:22, 14:18] = 1
    assert "too large superiorly" in headline(score(gland, capped, protocol="promise12"))
    assert "short superiorly" in headline(score(capped, gland, protocol="promise12"))


def test_a_gland_that_is_moved_left_reads_the_same_in_every_row():
    gland = ellipsoid((6, 14, 14))
    pair = score(gland, np.roll(gland, 4, axis=2), protocol="promise12")
    assert {error_in_words(region) for region in pair.regions} == {"2 mm too large on the left"}
    assert headline(pair) == "whole 2 mm too large on the left"


@pytest.mark.parametrize("seed", range(20))
def test_rows_heading_and_picture_agree_on_any_two_glands(seed):
    random = np.random.default_rng(seed)
    measurement = scored(lumps(random), lumps(random), "promise12").measurement
    whole, *parts = measurement.results

    for part in parts:
        if part.status == "ok" and part.worst_error.lps_mm == whole.worst_error.lps_mm:
            assert part.worst_error.side == whole.worst_error.side
    pictured = measurement.regions[worst_slice(measurement, None, "acquired").region].result
    assert worst_region(measurement.results).worst_error == pictured.worst_error
