import numpy as np
import pytest
from medpy.metric import binary

import ChallengeEvalLib as ce
from support import oracle
from support.cases import ISLAND_VALUES, KEYS, MOVED_VALUES, box, island, moved

SPACING = 3.0, 0.5, 0.5


def test_the_hand_worked_pairs():
    assert ce.score_arrays(box(), moved(), SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(box(), island(), SPACING, KEYS) == {1: ISLAND_VALUES}


@pytest.mark.parametrize("shape", [(9, 24, 20), (30, 26)])
def test_values_equal_medpys(shape):
    peers = {"asd_mm": binary.asd, "assd_mm": binary.assd, "hd_mm": binary.hd, "hd95_pooled_mm": binary.hd95}
    overlaps = {"dice": binary.dc, "iou": binary.jc, "precision": binary.precision, "recall": binary.recall}
    for seed in range(10):
        random = np.random.default_rng(seed)
        reference, prediction = (
            oracle.random_labels(random, (1, *shape)[-3:]).reshape(shape) for _ in range(2)
        )
        spacing = random.uniform(0.3, 4, len(shape))
        for label, found in ce.score_arrays(reference, prediction, spacing, [*peers, *overlaps]).items():
            masks = prediction == label, reference == label
            expected = {key: peer(*masks, spacing) for key, peer in peers.items()}
            assert found == pytest.approx(
                expected | {key: peer(*masks) for key, peer in overlaps.items()}, abs=1e-9
            )


@pytest.mark.parametrize(
    "stored",
    [
        lambda v: v > 0,
        lambda v: v * 255,
        lambda v: v * 0.9999,
        np.asfortranarray,
        lambda v: v.astype(">i4"),
        np.ndarray.tolist,
    ],
)
def test_the_type_and_layout_of_an_array_change_nothing(stored):
    assert ce.score_arrays(box(), stored(moved()), SPACING, KEYS) == {1: MOVED_VALUES}
    assert ce.score_arrays(stored(box()), moved(), SPACING, KEYS) == {1: MOVED_VALUES}


def test_labels_on_one_side_get_the_diagonal_and_absent_ones_nothing():
    failed = {"dice": 0, "hd_mm": pytest.approx(np.linalg.norm([48, 16, 16]))}
    found = ce.score_arrays(box(), box() * 2, SPACING, ["dice", "hd_mm"], labels=[1, 2, 3])
    assert found == {1: failed, 2: failed, 3: {"dice": None, "hd_mm": None}}


@pytest.mark.parametrize(
    ("change", "words"),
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
def test_a_mistake_is_named(change, words):
    with pytest.raises(ce.ChallengeEvalError, match=words):
        ce.score_arrays(**{"reference": box(), "prediction": moved(), "spacing_mm": SPACING, **change})
