"""Finds the runs of every label in one pass over an array. Nothing later looks at its voxels again."""

import itertools

import numpy as np

from ..base import limits
from ..geometry.grid import Array
from .run_lengths import RunLengthMask, keys_of_positions

# Small enough for the work on one slab to stay in the processor's cache.
_SLAB_VOXELS = 2**18
_WORD_BYTES = 8


def runs_by_label(voxels: Array) -> dict[int, RunLengthMask]:
    """For a 3D unsigned array. Raises InputError if it has too many labels."""
    slice_count, rows_per_slice, row_length = voxels.shape
    slice_voxels = rows_per_slice * row_length
    slices_per_slab = max(1, _SLAB_VOXELS // slice_voxels)
    found = []
    for first_slice in range(0, slice_count, slices_per_slab):
        slab = voxels[first_slice : first_slice + slices_per_slab].ravel()
        if slab.max():
            starts, lengths, labels = _runs_of_rows(slab, row_length)
            found.append((starts + first_slice * slice_voxels, lengths, labels))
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
