"""The area-weighted metrics are those of DeepMind's `surface-distance` package."""

import numpy as np
import pytest
import surface_distance
from surface_distance import lookup_tables

import ChallengeEvalLib as ce
from ChallengeEvalLib.metrics import sweep
from ChallengeEvalLib.metrics.comparison import compare
from ChallengeEvalLib.metrics.surfaces.areas import pattern_areas
from support import oracle
from support.cases import box, moved

# The package calls SciPy by its old names.
pytestmark = pytest.mark.filterwarnings("ignore:Please import:DeprecationWarning")

KEYS = "surface_dice", "surface_hd95_mm", "surface_assd_mm"
DECIMAL_SPACINGS = 0.1, 0.2, 0.5, 0.6, 0.75, 1, 1.5, 3
SPACINGS = *DECIMAL_SPACINGS, *np.float32(DECIMAL_SPACINGS).tolist()


def deepminds(reference, prediction, spacing_mm, tolerance_mm=1):
    found = surface_distance.compute_surface_distances(reference, prediction, spacing_mm)
    distances_mm = np.concatenate([found["distances_gt_to_pred"], found["distances_pred_to_gt"]])
    areas = np.concatenate([found["surfel_areas_gt"], found["surfel_areas_pred"]])
    values = {
        "surface_dice": surface_distance.compute_surface_dice_at_tolerance(found, tolerance_mm),
        "surface_hd95_mm": surface_distance.compute_robust_hausdorff(found, 95),
        "surface_assd_mm": np.average(distances_mm, weights=areas),
    }
    return pytest.approx(values, abs=1e-9)


def ours(reference, prediction, spacing_mm, tolerance_mm=1, **options):
    return ce.score_arrays(reference, prediction, spacing_mm, KEYS, nsd_tolerance_mm=tolerance_mm, **options)[
        1
    ]


def random_masks(random, shape):
    return [oracle.random_labels(random, shape) == 1 for _ in range(2)]


@pytest.mark.parametrize(
    ("spacing_mm", "their_table"),
    [
        ((0.4, 2.5, 1.1), lookup_tables.create_table_neighbour_code_to_surface_area),
        ((0.4, 2.5), lookup_tables.create_table_neighbour_code_to_contour_length),
    ],
)
def test_every_pattern_has_the_packages_area(spacing_mm, their_table):
    axis_count = len(spacing_mm)
    steps_mm = np.diag([*spacing_mm, 1][:3])

    areas = pattern_areas(steps_mm, range(axis_count))

    by_reversed_bits = areas.reshape([2] * 2**axis_count).T.ravel()
    assert by_reversed_bits == pytest.approx(their_table(spacing_mm), abs=1e-12)


def test_on_voxels_of_1_mm_the_areas_are_the_packages_to_the_last_bit():
    by_reversed_bits = pattern_areas(np.eye(3), (0, 1, 2)).reshape([2] * 8).T.ravel()

    expected = lookup_tables.create_table_neighbour_code_to_surface_area((1, 1, 1))
    np.testing.assert_array_equal(by_reversed_bits, expected)


@pytest.mark.parametrize("seed", range(60))
def test_random_masks_equal_the_package_in_any_memory_order_and_with_either_boundary(seed):
    random = np.random.default_rng(seed)
    masks = random_masks(random, random.integers(2, (12, 30, 30)))
    spacing_mm = random.choice(SPACINGS, 3)
    tolerance_mm = random.choice([0, 0.3, 1, 1.5, 3])
    stored = [np.asarray(mask, order=random.choice(["C", "F"])) for mask in masks]

    values = ours(*stored, spacing_mm, tolerance_mm, boundary=random.choice(["volume", "in-slice"]))

    assert values == deepminds(*masks, spacing_mm, tolerance_mm)


@pytest.mark.parametrize("seed", range(16))
def test_a_2d_image_or_a_single_slice_equals_the_packages_2d_form(seed):
    random = np.random.default_rng(seed)
    masks = [mask[0] for mask in random_masks(random, (1, 40, 50))]
    spacing_mm = random.choice(SPACINGS, 2)
    axis = seed % 3
    slices = [np.expand_dims(mask, axis) for mask in masks]

    expected = deepminds(*masks, spacing_mm)

    assert ours(*masks, spacing_mm) == expected
    assert ours(*slices, np.insert(spacing_mm, axis, 5)) == expected


@pytest.mark.parametrize("step_mm", [0.2, 0.6, 1, *np.float32([0.2, 0.6, 0.7]).tolist()])
@pytest.mark.parametrize("steps", [3, 5, 9])
def test_a_distance_at_the_tolerance_falls_as_in_the_package(step_mm, steps):
    reference, prediction = np.zeros((2, 24, 24, 24), bool)
    reference[12, 12, 12] = True
    prediction[::3, ::4, ::5] = True
    tolerance_mm = round(steps * step_mm, 3)
    arguments = reference, prediction, [step_mm] * 3, tolerance_mm

    assert ours(*arguments) == deepminds(*arguments)


@pytest.mark.parametrize("seed", range(40))
def test_exactly_95_per_cent_of_the_area_falls_as_in_the_package(seed):
    random = np.random.default_rng(seed)
    piece = np.pad(random.random((3, 3, 3)) < 0.6, 1)
    reference = np.tile(piece, (1, 4, 5))
    prediction = reference.copy()
    prediction[tuple(map(slice, piece.shape))] = False  # one piece of twenty
    spacing_mm = random.choice(SPACINGS, 3) if seed % 2 else (1, 1, 1)

    assert ours(reference, prediction, spacing_mm) == deepminds(reference, prediction, spacing_mm)


def test_the_elements_are_the_mixed_blocks_however_the_work_is_cut_up(monkeypatch):
    monkeypatch.setattr(sweep, "_RUNS_PER_PIECE", 3)
    mask = np.random.default_rng(0).random((6, 7, 8)) < 0.6

    surface = compare(mask.view(np.uint8), mask.view(np.uint8), np.eye(3))[1].surfaces.reference

    centres, areas = oracle.surface_elements(mask, np.eye(3))
    np.testing.assert_array_equal(surface.centres, centres)
    np.testing.assert_array_equal(surface.areas, areas)


def test_on_a_sheared_grid_a_flat_surface_has_its_true_area():
    steps_mm = np.array([[4.0, 0, 0], [3, 1, 0], [0, 0, 2]])  # slices 5 mm apart along their tilted axis
    flat_across_last_axis = 0b01010101

    assert pattern_areas(steps_mm, (0, 1, 2))[flat_across_last_axis] == pytest.approx(4)


def test_the_sign_says_too_large_or_too_small_on_both_surfaces():
    larger = np.zeros_like(box())
    larger[3:11, 7:21, 7:21] = 1

    too_large = compare(box(), larger, np.eye(3))[1].surfaces
    too_small = compare(larger, box(), np.eye(3))[1].surfaces

    assert (too_large.signed_mm(too_large.reference) > 0).all()
    assert (too_large.signed_mm(too_large.prediction) > 0).all()
    assert (too_small.signed_mm(too_small.reference) < 0).all()
    assert (too_small.signed_mm(too_small.prediction) < 0).all()


def test_the_surfaces_are_measured_once_and_only_when_asked_for():
    comparison = compare(box(), moved(), np.eye(3))[1]

    assert "surfaces" not in vars(comparison)
    assert comparison.surfaces is comparison.surfaces
