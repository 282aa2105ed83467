"""`score_arrays`, as its callers see it."""

import nibabel
import numpy as np
import pytest
from medpy.metric import binary

import ChallengeEvalLib as ce
from support import oracle
from support.cases import ISLAND_VALUES, KEYS, MOVED_VALUES, box, image, island, moved

SPACING = 3.0, 0.5, 0.5
DIAGONAL_MM = pytest.approx(np.linalg.norm([48, 16, 16]))
MEDPY_DISTANCES = {
    "asd_mm": binary.asd,
    "assd_mm": binary.assd,
    "hd_mm": binary.hd,
    "hd95_pooled_mm": binary.hd95,
}
MEDPY_OVERLAPS = {"dice": binary.dc, "iou": binary.jc, "precision": binary.precision, "recall": binary.recall}


def medpy_values(reference, prediction, spacing):
    values = {}
    for key, distance in MEDPY_DISTANCES.items():
        values[key] = distance(prediction, reference, spacing)
    for key, overlap in MEDPY_OVERLAPS.items():
        values[key] = overlap(prediction, reference)
    return values


def test_a_moved_box_gets_the_values_worked_out_by_hand():
    assert ce.score_arrays(box(), moved(), SPACING, KEYS) == {1: MOVED_VALUES}


def test_a_box_with_an_island_gets_the_values_worked_out_by_hand():
    assert ce.score_arrays(box(), island(), SPACING, KEYS) == {1: ISLAND_VALUES}


@pytest.mark.parametrize("shape", [(9, 24, 20), (30, 26)], ids=["3D", "2D"])
def test_values_equal_medpys(shape):
    shape_in_3d = shape if len(shape) == 3 else (1, *shape)
    for seed in range(10):
        random = np.random.default_rng(seed)
        reference = oracle.random_labels(random, shape_in_3d).reshape(shape)
        prediction = oracle.random_labels(random, shape_in_3d).reshape(shape)
        spacing = random.uniform(0.3, 4, len(shape))

        scores = ce.score_arrays(reference, prediction, spacing, [*MEDPY_DISTANCES, *MEDPY_OVERLAPS])

        for label in (1, 2):
            expected = medpy_values(reference == label, prediction == label, spacing)
            assert scores[label] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    "stored",
    [
        pytest.param(lambda voxels: voxels > 0, id="boolean"),
        pytest.param(lambda voxels: voxels * 255, id="255 for 1"),
        pytest.param(lambda voxels: voxels * 0.9999, id="nearly whole numbers"),
        pytest.param(np.asfortranarray, id="first axis fastest"),
        pytest.param(lambda voxels: voxels.astype(">i4"), id="big-endian"),
        pytest.param(np.ndarray.tolist, id="nested lists"),
    ],
)
def test_the_type_and_layout_of_an_array_change_nothing(stored):
    assert ce.score_arrays(box(), stored(moved()), SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(stored(box()), moved(), SPACING, KEYS) == {1: MOVED_VALUES}


def test_a_label_in_one_array_gets_the_diagonal_and_one_in_neither_gets_nothing():
    scores = ce.score_arrays(box(), box() * 2, SPACING, ["dice", "hd_mm"], labels=[1, 2, 3])

    failed = {"dice": 0, "hd_mm": DIAGONAL_MM}
    assert scores == {1: failed, 2: failed, 3: {"dice": None, "hd_mm": None}}


@pytest.mark.parametrize("labels", [[2, 3], range(2, 4), np.array([2, 3])], ids=["list", "range", "array"])
def test_only_the_given_labels_are_scored(labels):
    voxels = box(1) + 2 * box(9)

    scores = ce.score_arrays(voxels, voxels, SPACING, "hd_mm", labels=labels)

    assert scores == {2: {"hd_mm": 0}, 3: {"hd_mm": None}}


def test_the_defaults_are_four_metrics_and_a_tolerance_of_one_millimetre():
    reference = np.array([[1, 0, 0, 0]])
    prediction = np.array([[0, 0, 1, 1]])

    scores = ce.score_arrays(reference, prediction, (0.5, 0.5))

    assert scores[1] == pytest.approx({"dice": 0, "hd95_mm": 1.475, "assd_mm": 3.5 / 3, "nsd": 2 / 3})


def test_a_tolerance_of_zero_counts_only_shared_boundary_voxels():
    scores = ce.score_arrays([[1, 1, 0]], [[0, 1, 1]], (0.5, 0.5), "nsd", nsd_tolerance_mm=0)

    assert scores == {1: {"nsd": 0.5}}


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
def test_in_slice_boundaries_lie_across_the_first_axis_in_any_layout(layout):
    scores = ce.score_arrays(layout(box()), layout(moved()), SPACING, "assd_mm", boundary="in-slice")

    # One of each box's six outlines lies a slice beyond the other's.
    assert scores == {1: {"assd_mm": pytest.approx(3 / 6)}}


def test_a_2d_mask_counts_as_one_millimetre_thick():
    scores = ce.score_arrays(np.ones((10, 10)), np.ones((10, 10)), (2, 5), "reference_ml")

    assert scores == {1: {"reference_ml": pytest.approx(1)}}


@pytest.mark.parametrize(
    ("reference", "prediction", "expected_dice"),
    [
        pytest.param([1, 1], [65535, 65535], {1: 1}, id="1 and full scale are one mask"),
        pytest.param([255, 255], [255, 255], {255: 1}, id="one value keeps its number"),
        pytest.param([2, 2], [255, 255], {2: 0, 255: 0}, id="2 is a label"),
        pytest.param([1, 255], [255, 255], {1: 0, 255: 2 / 3}, id="two labels in the reference"),
        pytest.param([255, 255], [1, 255], {1: 0, 255: 2 / 3}, id="two labels in the prediction"),
        pytest.param([0, 0], [255, 255], {255: 0}, id="an empty reference"),
        pytest.param([255, 255], [0, 0], {255: 0}, id="an empty prediction"),
    ],
)
def test_only_two_binary_masks_are_brought_to_one_scale(reference, prediction, expected_dice):
    scores = ce.score_arrays([reference], [prediction], (1, 1), "dice")

    dice = {label: values["dice"] for label, values in scores.items()}
    assert dice == pytest.approx(expected_dice)


def test_a_soft_map_starts_at_24_values_that_the_reference_lacks():
    reference = np.ones((1, 25), np.uint8)
    with_24_others = np.arange(1, 26).reshape(1, 25)
    with_23_others = np.minimum(with_24_others, 24)

    assert len(ce.score_arrays(reference, with_23_others, (1, 1), "dice")) == 24
    with pytest.raises(ce.ChallengeEvalError, match="24 values that the reference lacks"):
        ce.score_arrays(reference, with_24_others, (1, 1), "dice")


def test_many_labels_of_the_reference_make_no_soft_map():
    organs = np.arange(1, 41).reshape(1, 40)

    assert len(ce.score_arrays(organs, organs, (1, 1), "dice")) == 40
    assert len(ce.score_arrays(organs, organs * 0, (1, 1), "dice")) == 40


@pytest.mark.parametrize("shape", [(2, 500_000), (500_000, 2)])
def test_both_ends_of_the_longest_axis_are_measured(shape):
    reference, prediction = np.zeros((2, *shape), bool)
    reference[0, 0] = prediction[-1, -1] = True

    scores = ce.score_arrays(reference, prediction, (1, 1), ["hd_mm", "surface_hd95_mm", "lesion_fp"])

    expected = {"hd_mm": 499_999, "surface_hd95_mm": 499_999, "lesion_fp": 1}
    assert scores[1] == pytest.approx(expected, abs=1e-3)


def test_the_largest_label_keeps_its_number():
    largest = 2**32 - 1

    assert ce.score_arrays([[largest]], [[largest]], (1, 1), "dice") == {largest: {"dice": 1}}


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"prediction": moved() * 0.6}, "soft map"),
        ({"prediction": np.where(moved(), np.nan, 0)}, "NaN"),
        ({"prediction": np.random.default_rng(0).integers(256, size=(16, 32, 32))}, "soft map"),
        ({"prediction": moved()[1:]}, "one shape"),
        ({"reference": box()[1:]}, "one shape"),
        ({"reference": [1], "prediction": [1]}, "2D or 3D"),
        ({"reference": box()[None], "prediction": box()[None]}, "2D or 3D"),
        ({"reference": box()[:0], "prediction": box()[:0]}, "2D or 3D"),
        ({"reference": box() * 0.6}, "The reference is a soft map"),
        ({"prediction": moved().astype(complex)}, "must hold numbers"),
        ({"prediction": moved() * 2.0**32}, "above 2"),
        ({"prediction": -moved().astype(int)}, "below 0"),
        ({"spacing_mm": (1, 1)}, "spacing_mm"),
        ({"spacing_mm": (1, 0, 1)}, "spacing_mm"),
        ({"spacing_mm": (1, 1, 1, 1)}, "spacing_mm"),
        ({"spacing_mm": (1, np.inf, 1)}, "spacing_mm"),
        ({"spacing_mm": (1, np.nan, 1)}, "spacing_mm"),
        ({"spacing_mm": ("1", "1", "1")}, "spacing_mm"),
        ({"boundary": "surface"}, "boundary must be"),
        ({"nsd_tolerance_mm": -0.5}, "nsd_tolerance_mm"),
        ({"nsd_tolerance_mm": np.nan}, "nsd_tolerance_mm"),
        ({"labels": [0, 1]}, "above 0"),
        ({"reference": np.ones((1, 1, 500_001)), "prediction": np.ones((1, 1, 500_001))}, "longer than"),
        ({"labels": [1.5]}, "whole numbers"),
        ({"labels": [-1]}, "above 0"),
        ({"metrics": ["hd95"]}, "Did you mean 'hd95_mm'"),
        ({"backend": "tpu"}, "Unknown backend"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    arguments = {"reference": box(), "prediction": moved(), "spacing_mm": SPACING}
    with pytest.raises(ce.ChallengeEvalError, match=words):
        ce.score_arrays(**(arguments | mistake))


@pytest.mark.parametrize("label", [1, 255])
def test_a_mask_of_255_against_one_of_1_answers_to_either_label(label):
    scores = ce.score_arrays(box() * 255, moved(), (3, 0.5, 0.5), ["dice", "hd_mm"], labels=[label, 7])
    assert scores == {label: {"dice": pytest.approx(5 / 6), "hd_mm": 3}, 7: {"dice": None, "hd_mm": None}}


@pytest.mark.parametrize("boundary", ["volume", "in-slice"])
@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray])
@pytest.mark.parametrize("axis", range(3))
def test_one_slice_along_any_axis_scores_as_2d(axis, layout, boundary):
    reference = box()[5].copy()
    reference[0, :3] = 2  # which is missed, and gets the diagonal
    prediction = np.roll(box()[5], (1, 3), axis=(0, 1))
    slices = [layout(np.expand_dims(mask, axis)) for mask in (reference, prediction)]

    scores = ce.score_arrays(*slices, np.insert([0.5, 0.8], axis, 7), boundary=boundary)

    assert scores == ce.score_arrays(reference, prediction, (0.5, 0.8))


@pytest.mark.parametrize("make", [image, lambda voxels: nibabel.Nifti1Image(voxels, np.eye(4))])
def test_images_are_sent_to_score_images(make):
    with pytest.raises(ce.ChallengeEvalError, match="score_images"):
        ce.score_arrays(make(box()), moved(), SPACING)
    with pytest.raises(ce.ChallengeEvalError, match="score_images"):
        ce.score_arrays(box(), make(moved()), SPACING)
