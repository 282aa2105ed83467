"""`score_arrays` on other libraries' arrays on the host, and on axes that do not lie in space."""

import warnings

import numpy as np
import pytest
from PIL import Image

import ChallengeEvalLib as ce
from support.cases import KEYS, MOVED_VALUES, box, moved

SPACING = 3.0, 0.5, 0.5


class OnlyArray:
    def __init__(self, voxels):
        self._voxels = voxels

    def __array__(self, dtype=None, copy=None):
        return self._voxels


class OnlyDlpack:
    def __init__(self, voxels):
        self._voxels = voxels

    def __dlpack__(self, **options):
        return self._voxels.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._voxels.__dlpack_device__()


def one_hot(labels):
    return np.stack([labels == 0, labels == 1])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("wrap", [OnlyArray, OnlyDlpack])
def test_either_protocol_is_enough(wrap):
    assert ce.score_arrays(wrap(box()), wrap(moved()), SPACING, KEYS) == {1: MOVED_VALUES}


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float32"])
def test_a_torch_tensor_of_any_type_scores_as_its_array(torch, dtype):
    prediction = torch.tensor(moved()).to(getattr(torch, dtype))
    prediction.requires_grad_(prediction.is_floating_point())

    assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}


def test_the_spacing_and_the_labels_may_be_tensors_too(torch):
    reference = torch.tensor(box())

    scores = ce.score_arrays(reference, moved(), torch.tensor(SPACING), KEYS, labels=reference.unique()[1:])

    assert scores == {1: MOVED_VALUES}


def test_a_tensor_without_plain_voxels_is_named(torch):
    with pytest.raises(ce.ChallengeEvalError, match="The prediction, a Tensor, cannot be read"):
        ce.score_arrays(box(), torch.tensor(moved()).to_sparse(), SPACING)


def test_monais_tensor_scores_as_its_array():
    data = pytest.importorskip("monai.data")
    prediction = data.MetaTensor(moved()[None].astype(np.float32), affine=np.diag([*SPACING, 1]))

    assert ce.score_arrays(box(), prediction[0], prediction.pixdim, KEYS) == {1: MOVED_VALUES}


@pytest.mark.parametrize("dtype", ["bool", "int32", "bfloat16"])
def test_a_jax_array_scores_as_numpys(dtype):
    jax = pytest.importorskip("jax")
    prediction = jax.device_put(moved(), jax.devices("cpu")[0]).astype(dtype)

    assert ce.score_arrays(box(), prediction, SPACING, KEYS) == {1: MOVED_VALUES}


def test_ragged_lists_are_named():
    with pytest.raises(ce.ChallengeEvalError, match="The reference, a list, cannot be read"):
        ce.score_arrays([[1], [1, 1]], [[1], [1]], (1, 1))


@pytest.mark.parametrize(
    ("reference_shape", "prediction_shape", "spacing_count", "advice"),
    [
        ((1, 6, 7, 8), (1, 6, 7, 8), 3, r"prediction\[0\]"),
        ((1, 6, 7, 8), (1, 6, 7, 8), 4, r"prediction\[0\]"),
        ((6, 7, 8, 1), (6, 7, 8, 1), 3, "length 1"),
        ((2, 3, 6, 7, 8), (2, 3, 6, 7, 8), 3, "zip.*argmax"),
        ((6, 7, 8), (3, 6, 7, 8), 3, "argmax"),
        ((3, 7, 8), (3, 7, 8), 2, "argmax.*Only if all three axes lie in space"),
        ((7, 8), (3, 7, 8), 2, "argmax"),
        ((1, 7, 8), (1, 7, 8), 2, r"prediction\[0\]"),
    ],
)
def test_a_further_axis_is_refused_with_advice(reference_shape, prediction_shape, spacing_count, advice):
    with pytest.raises(ce.ChallengeEvalError, match=advice):
        ce.score_arrays(np.ones(reference_shape), np.ones(prediction_shape), [1] * spacing_count)


@pytest.mark.parametrize("axis", [0, 2])
def test_one_hot_channels_with_three_spacings_get_a_warning(axis):
    channels = np.moveaxis(one_hot(box()[5]), 0, axis)

    with pytest.warns(UserWarning, match=rf"argmax\({axis}\)") as caught:
        ce.score_arrays(channels, channels, (1, 1, 1))

    assert caught[0].filename == __file__


def test_a_volume_that_merely_has_as_many_voxels_gets_none():
    half = np.zeros((2, 4, 4), np.uint8)
    half[:, :2] = 1

    with warnings.catch_warnings(action="error"):
        assert ce.score_arrays(half, half, (1, 1, 1), "dice") == {1: {"dice": 1}}


def test_a_one_bit_image_from_pillow_is_label_1_although_its_true_bytes_are_255():
    square = np.zeros((20, 20), bool)
    square[4:12, 4:12] = True
    reference, prediction = (np.array(Image.fromarray(mask)) for mask in (square, np.roll(square, 3, axis=0)))
    scores = ce.score_arrays(reference, prediction, (1, 1), ["dice"], labels=[1], both_empty_is_perfect=True)
    assert scores == {1: {"dice": 0.625}}


def test_one_hot_channels_of_0_and_255_are_warned_of_too():
    channels = np.eye(3, dtype=np.uint8)[np.arange(48).reshape(6, 8) % 3] * 255
    with pytest.warns(UserWarning, match="one-hot along axis 2"):
        ce.score_arrays(channels, channels, (1, 1, 1))


@pytest.mark.parametrize("boundary", ["volume", "in-slice"])
def test_the_order_in_memory_changes_no_value(boundary):
    labels = np.random.default_rng(0).integers(0, 3, (2, 5, 6, 7), dtype=np.uint8)
    reference, prediction = (np.pad(one, ((2, 1), (3, 0), (1, 4))) for one in labels)
    keys = ["dice", "hd95_mm", "centroid_distance_mm", "surface_dice"]
    expected = ce.score_arrays(reference, prediction, (3, 1, 0.5), keys, boundary=boundary)
    for other in (np.asfortranarray(prediction), prediction[::-1].copy()[::-1]):
        assert ce.score_arrays(reference, other, (3, 1, 0.5), keys, boundary=boundary) == expected
