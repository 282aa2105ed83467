"""Finds the runs of every label in one pass over an array. Nothing later looks at its voxels again."""

import itertools

import numpy as np

from ..base import limits
from ..geometry.grid import Array
from ..geometry.volume import foreground_box
from .run_lengths import RunLengthMask, keys_of_positions

_BLOCK_VOXELS = 2**12  # NumPy finds the maximum of so many as fast as the memory yields them
_PIECE_VOXELS = 2**18  # few enough for the work on them to stay in the processor's cache
_WORD_BYTES = 8


def runs_by_label(voxels: Array) -> dict[int, RunLengthMask]:
    """For a 3D unsigned array. Raises InputError if it has too many labels."""
    if voxels.flags.c_contiguous:
        return _runs_in_order(voxels)
    # Putting the voxels in order is slow, so it is done only around the foreground.
    box = foreground_box(voxels)
    start = np.array([span.start for span in box])
    in_box = _runs_in_order(np.ascontiguousarray(voxels[box]))
    return {label: mask.moved(start) for label, mask in in_box.items()}


def _runs_in_order(voxels: Array) -> dict[int, RunLengthMask]:
    row_length = voxels.shape[2]
    rows = voxels.reshape(-1, row_length)
    row_numbers = _rows_of_filled_blocks(rows)
    rows_per_piece = max(1, _PIECE_VOXELS // row_length)
    found = []
    for first in range(0, row_numbers.size, rows_per_piece):
        chosen = row_numbers[first : first + rows_per_piece]
        starts, lengths, labels = _runs_of_rows(rows.take(chosen, axis=0).ravel(), row_length)
        rows_left_out = chosen - np.arange(chosen.size)
        starts += rows_left_out[starts // row_length] * row_length
        found.append((starts, lengths, labels))
    if not found:
        return {}
    starts, lengths, labels = map(np.concatenate, zip(*found, strict=True))
    del found  # noise has a great many runs
    if labels.min() != labels.max():
        by_label = np.argsort(labels, kind="stable")
        starts, lengths, labels = starts[by_label], lengths[by_label], labels[by_label]
    return masks_of_runs(starts, lengths, labels, voxels.shape)


def masks_of_runs(
    starts: Array, lengths: Array, labels: Array, shape: tuple[int, ...]
) -> dict[int, RunLengthMask]:
    """The runs are sorted by label, and then by `starts`, which are positions in an array of that shape."""
    if not labels.size:
        return {}
    changes = np.flatnonzero(labels[1:] != labels[:-1]) + 1
    limits.check_count("The label array", changes.size + 1, limits.MAX_LABELS, "labels")
    first_keys = keys_of_positions(starts, shape)
    after_keys = first_keys + lengths
    masks = {}
    for first, after in itertools.pairwise([0, *changes.tolist(), labels.size]):
        masks[int(labels[first])] = RunLengthMask(first_keys[first:after], after_keys[first:after])
    return masks


def _rows_of_filled_blocks(rows: Array) -> Array:
    """The numbers of the rows that may have foreground. It passes quickly over a mask's many zeros."""
    row_count, row_length = rows.shape
    rows_per_block = max(1, _BLOCK_VOXELS // row_length)
    maxima = np.maximum.reduceat(rows.ravel(), np.arange(0, rows.size, rows_per_block * row_length))
    return (maxima != 0).repeat(rows_per_block)[:row_count].nonzero()[0]


def _runs_of_rows(flat: Array, row_length: int) -> tuple[Array, Array, Array]:
    """Each run's first position, length and label, in whole rows that follow each other."""
    word_count = flat.size // _WORD_BYTES + 1
    is_edge = np.empty(word_count * _WORD_BYTES, bool)
    np.not_equal(flat[1:], flat[:-1], out=is_edge[1 : flat.size])
    is_edge[0] = False
    is_edge[: flat.size : row_length] |= flat[::row_length] != 0  # no run goes on into the next row
    is_edge[flat.size :] = False
    is_edge[flat.size] = True

    edges = _few_true_positions(is_edge)
    labels = flat[edges[:-1]]
    [runs] = (labels != 0).nonzero()
    starts = edges[runs]
    return starts, edges[runs + 1] - starts, labels[runs]


def _few_true_positions(flags: Array) -> Array:
    """As `flatnonzero`, but it passes over eight false entries at a time."""
    words = flags.view(np.uint64)
    [filled] = (words != 0).nonzero()
    [within] = words[filled].view(bool).nonzero()
    return filled[within >> 3] * _WORD_BYTES + (within & 7)
