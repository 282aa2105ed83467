"""The last route, for sources at any distance. Here voxels are sorted (n, 3) indices, not flat positions."""

import numpy as np
import scipy

from ...geometry.grid import Array
from ..neighbourhood import is_diagonal, lengths_mm
from .probing import (
    ENCLOSED_QUERY_COST,
    ROW_PROBE_COST,
    TRANSFORM_CALL_COST,
    TRANSFORM_PIXEL_COST,
    TREE_QUERY_COST,
    TREE_TARGET_COST,
)

_LEAF_SIZE = 32


def search_afar(sources: Array, targets: Array, steps_mm: Array) -> Array:
    """The distance in mm from each source to the nearest target, by whichever way looks cheaper."""
    if not is_diagonal(steps_mm):
        return _by_tree(sources, targets, steps_mm)
    targets_low = targets.min(axis=0)
    targets_high = targets.max(axis=0)
    is_enclosed = ((targets_low < sources) & (sources < targets_high)).all(axis=1)
    tree_cost = len(sources) * TREE_QUERY_COST + np.count_nonzero(is_enclosed) * ENCLOSED_QUERY_COST
    tree_cost += len(targets) * TREE_TARGET_COST

    low = np.minimum(sources.min(axis=0), targets_low)
    high = np.maximum(sources.max(axis=0), targets_high)
    slice_shape = (high + 1 - low)[1:]
    slice_count = targets_high[0] + 1 - targets_low[0]
    transform_cost = slice_shape.prod() * TRANSFORM_PIXEL_COST + TRANSFORM_CALL_COST
    slices_cost = slice_count * (transform_cost + len(sources) * ROW_PROBE_COST)

    if slices_cost < tree_cost:
        return _by_slices(sources - low, targets - low, slice_shape, steps_mm.diagonal())
    return _by_tree(sources, targets, steps_mm)


def _by_tree(sources: Array, targets: Array, steps_mm: Array) -> Array:
    # The tree is asked only once, so it is built the quickest way.
    tree = scipy.spatial.cKDTree(
        targets @ steps_mm.T, leafsize=_LEAF_SIZE, balanced_tree=False, compact_nodes=False
    )
    _, nearest = tree.query(sources @ steps_mm.T)
    # The tree's own distances are rounded differently from place to place. Those of whole offsets are not.
    return lengths_mm(targets[nearest] - sources, steps_mm)


def _by_slices(sources: Array, targets: Array, slice_shape: Array, spacing_mm: Array) -> Array:
    """For very many far sources, as noise has: a 2D distance transform of each slice that holds targets.

    The transform gives the part of a squared distance within the plane, to which the part across is added.
    """
    source_pixels = sources[:, 1] * slice_shape[1] + sources[:, 2]
    source_slices, sources_per_slice = np.unique(sources[:, 0], return_counts=True)
    best_squares = np.full(len(sources), np.inf)
    slice_changes = np.flatnonzero(np.diff(targets[:, 0])) + 1
    for in_slice in np.split(targets, slice_changes):
        is_free = np.ones(slice_shape, bool)
        is_free[in_slice[:, 1], in_slice[:, 2]] = False
        in_plane_squares = _squared_distance_transform(is_free, spacing_mm[1:])
        across_mm = (source_slices - in_slice[0, 0]) * spacing_mm[0]

        squares = in_plane_squares.ravel()[source_pixels]
        squares += np.repeat(np.square(across_mm), sources_per_slice)
        np.minimum(best_squares, squares, out=best_squares)
    return np.sqrt(best_squares)


def _squared_distance_transform(is_free: Array, spacing_mm: Array) -> Array:
    """Squaring SciPy's own distances would round them, and could move one across a tolerance."""
    nearest = scipy.ndimage.distance_transform_edt(
        is_free, spacing_mm, return_distances=False, return_indices=True
    )
    row_count, column_count = is_free.shape
    rows, columns = np.ogrid[:row_count, :column_count]
    return np.square((nearest[0] - rows) * spacing_mm[0]) + np.square((nearest[1] - columns) * spacing_mm[1])
