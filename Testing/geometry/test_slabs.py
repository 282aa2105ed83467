"""Work that goes through an array piece by piece, held to plain NumPy and SciPy in every order of memory."""

import itertools

import numpy as np
import pytest
from scipy import ndimage

from ChallengeEvalLib.geometry import slabs
from ChallengeEvalLib.geometry.grid import Grid
from ChallengeEvalLib.geometry.segmentation import Segment, Segmentation
from ChallengeEvalLib.geometry.volume import Volume
from ChallengeEvalLib.scoring.diagnosis.union import Move, Union


@pytest.fixture(autouse=True)
def tiny_pieces(monkeypatch):
    monkeypatch.setattr(slabs, "_SLAB_VOXELS", 40)
    monkeypatch.setattr(slabs, "_CACHED_VOXELS", 40)


def volumes(highest, dtype=np.uint8):
    """Random labels, as a view with each order and direction of the axes."""
    random = np.random.default_rng(highest)
    for order in itertools.permutations(range(3)):
        for signs in itertools.product((1, -1), repeat=3):
            shape = random.integers(1, 9, 3)
            stored = random.integers(0, highest + 1, shape) * (random.random(shape) < random.random())
            voxels = stored.astype(dtype).transpose(order)[tuple(slice(None, None, sign) for sign in signs)]
            yield Volume(voxels, Grid.from_ijk(voxels.shape[::-1], np.eye(4)))


def segmentation_of(volume, values):
    segments = tuple(Segment(layer=0, value=value) for value in values)
    return Segmentation(name="a", extent=volume.grid, layers=(volume,), segments=segments)


@pytest.mark.parametrize(("highest", "dtype"), [(0, "u1"), (1, "u1"), (5, "u1"), (255, "u1"), (70_000, "u4")])
def test_label_boxes_are_scipys(highest, dtype):
    for volume in volumes(highest, dtype):
        boxes = enumerate(ndimage.find_objects(volume.voxels), 1)
        assert volume.label_boxes == {label: box for label, box in boxes if box}


def test_a_labels_mask_has_its_voxels():
    for volume in volumes(3):
        for label in (1, 3, 4, 300):
            expected = volume.voxels.astype(int) == label
            np.testing.assert_array_equal(volume.mask_of(label).placed_on(volume.grid), expected)


@pytest.mark.parametrize(
    "new_labels",
    [
        {},
        {1: 1},
        {2: 1, 3: 1},
        {1: 2, 2: 1},
        {1: 300, 900: 2},
        {value: value for value in range(1, 31)},
        {value: 31 - value for value in range(2, 31)},
    ],
)
@pytest.mark.parametrize("highest", [1, 3, 30])
def test_painting_is_a_lookup_of_each_voxel(new_labels, highest):
    for volume in volumes(highest):
        mask = segmentation_of(volume, new_labels)
        grid = volume.grid.part((-1, 0, 1), volume.grid.shape)
        painted = mask.painted(grid, {segment: new_labels[segment.value] for segment in mask.segments})
        look_up = np.vectorize(lambda value: new_labels.get(int(value), 0))
        np.testing.assert_array_equal(painted, look_up(volume.placed_on(grid)))


@pytest.mark.parametrize("values", [(1, 2, 3), (2,)], ids=["the whole layer", "a part of it"])
def test_a_union_has_the_centroid_and_dice_of_its_voxels(values):
    for volume in volumes(3):
        is_filled = np.isin(volume.voxels, values)
        if is_filled.any():
            union = Union.of(segmentation_of(volume, values))
            assert union.centroid == pytest.approx(ndimage.center_of_mass(is_filled))
            flipped = union.moved(Move(flipped_axes=(2,)))
            assert union.dice(flipped) == (is_filled & is_filled[:, :, ::-1]).sum() / is_filled.sum()


def test_compacting_changes_only_the_order_in_memory():
    for volume in volumes(5):
        compacted = volume.compacted().voxels
        assert compacted.flags.c_contiguous
        np.testing.assert_array_equal(compacted, volume.voxels, strict=True)
