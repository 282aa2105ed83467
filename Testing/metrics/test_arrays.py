"""`score_arrays`, as its callers see it."""

import numpy as np
import pytest
from medpy.metric import binary

import ChallengeEvalLib as ce
from support import oracle
from support.cases import ISLAND_VALUES, KEYS, MOVED_VALUES, box, island, moved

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


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ({"prediction": moved() * 0.6}, "soft map"),
        ({"prediction": np.where(moved(), np.nan, 0)}, "NaN"),
        ({"prediction": np.random.default_rng(0).integers(256, size=(16, 32, 32))}, "soft map"),
        ({"prediction": moved()[1:]}, "one shape"),
        ({"prediction": -moved().astype(int)}, "below 0"),
        ({"spacing_mm": (1, 1)}, "spacing_mm"),
        ({"spacing_mm": (1, 0, 1)}, "spacing_mm"),
        ({"metrics": ["hd95"]}, "Did you mean 'hd95_mm'"),
        ({"backend": "tpu"}, "Unknown backend"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    arguments = {"reference": box(), "prediction": moved(), "spacing_mm": SPACING}
    with pytest.raises(ce.ChallengeEvalError, match=words):
        ce.score_arrays(**(arguments | mistake))
