"""Goes through a large array a few slices at a time, which spares both memory and time."""

import numpy as np

from .grid import Array, Box

_SLAB_VOXELS = 2**21
_CACHED_VOXELS = 2**17


def slabs_of(voxels: Array) -> list[Array]:
    """Views of a few slices each, which together are the array."""
    slice_count = max(1, _SLAB_VOXELS // voxels[0].size)
    return [voxels[start : start + slice_count] for start in range(0, len(voxels), slice_count)]


def pieces_to_copy(voxels: Array) -> list[Box]:
    """Boxes that together are a 3D view, and are each quick to copy into an array of the usual order.

    A transposed view is copied several times faster so, since no piece cuts the rows that lie in memory.
    """
    if not voxels.size:
        return []
    slice_step, *other_steps = map(abs, voxels.strides)
    axis = 1 if slice_step < min(other_steps) else 0
    length = voxels.shape[axis]
    step = max(1, _CACHED_VOXELS * length // voxels.size)
    pieces = []
    for start in range(0, length, step):
        piece = [slice(None)] * 3
        piece[axis] = slice(start, start + step)
        pieces.append(tuple(piece))
    return pieces


def run_starts(flat: Array, row_length: int) -> Array:
    """Where each run of one value starts in a flattened array. No run goes on into the next row."""
    starts_run = np.empty(flat.size, bool)
    np.not_equal(flat[1:], flat[:-1], out=starts_run[1:])
    starts_run[::row_length] = True
    return starts_run.nonzero()[0]


def values_of_runs(voxels: Array) -> Array:
    """The value of each run along the last axis: every value occurs, in a far shorter array."""
    flat = voxels.ravel()
    return flat[run_starts(flat, row_length=voxels.shape[-1])]
