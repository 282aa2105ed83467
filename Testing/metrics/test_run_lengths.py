"""Masks as runs of foreground, from which two teams' agreement follows without their voxels."""

import numpy as np
import pytest

from ChallengeEvalLib.base.limits import MAX_AXIS_LENGTH
from ChallengeEvalLib.metrics.comparison import compare
from ChallengeEvalLib.metrics.run_lengths import RunLengthMask
from support import oracle
from support.cases import box


def run_lengths(mask, origin=(0, 0, 0), boundary_axes=(0, 1, 2)):
    voxels = mask.astype(np.uint8)
    comparison = compare(voxels, voxels, np.eye(3), boundary_axes, labels=[1], distances=False)[1]
    return comparison.prediction.runs.moved(np.array(origin))


@pytest.mark.parametrize("boundary_axes", [(0, 1, 2), (0, 1)], ids=["volume", "sagittal slices"])
def test_counts_and_dice_equal_those_of_the_voxels(boundary_axes):
    random = np.random.default_rng(0)
    for _ in range(20):
        first = oracle.random_labels(random, (5, 9, 11), count=1)
        second = oracle.random_labels(random, (5, 9, 11), count=1)

        first_runs = run_lengths(first, boundary_axes=boundary_axes)
        second_runs = run_lengths(second, boundary_axes=boundary_axes)

        assert first_runs.voxel_count == first.sum()
        expected = 2 * (first & second).sum() / (first.sum() + second.sum())
        assert first_runs.dice(second_runs) == pytest.approx(expected)


def test_masks_from_different_crops_meet_on_the_shared_lattice():
    whole = run_lengths(box(), origin=(-6, -10, -12))
    lower_half = run_lengths(np.ones((3, 12, 12)), origin=(-2, -2, -4))

    assert whole.dice(lower_half) == pytest.approx(2 / 3)


def test_rows_of_the_largest_image_never_run_into_each_other():
    length = MAX_AXIS_LENGTH
    whole_row = run_lengths(np.ones((1, 1, length)))

    for origin in [(0, 1, 0), (0, 1, -length), (1, 0, 0), (1, -length, 0), (length, 0, 0)]:
        assert whole_row.dice(run_lengths(np.ones((1, 1, length)), origin)) == 0, origin


def test_no_mask_overlaps_an_empty_one():
    empty = run_lengths(box() * 0)

    assert empty.dice(run_lengths(box())) == 0
    assert run_lengths(box()).dice(empty) == 0
    assert empty.dice(empty) == 0


@pytest.mark.parametrize("mask", [box(), box() * 0], ids=["a box", "empty"])
def test_packing_as_text_loses_nothing(mask):
    original = run_lengths(mask)

    unpacked = RunLengthMask.unpack(original.packed())

    np.testing.assert_array_equal(unpacked.starts, original.starts)
    np.testing.assert_array_equal(unpacked.stops, original.stops)
