"""Exact distances from one boundary to another, on the CPU.

Most voxels lie within a step or two of the other boundary, and probing their neighbours finds it.
For the rest, whole rows are probed at once. Only what is still left goes to a k-d tree or,
if there is very much of it, to a distance transform.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from ..geometry.grid import Array
from .boundaries import PaddedBox
from .neighbourhood import Neighbourhood, lengths_mm, neighbourhood

PROBES = 512
_ROW_PROBES = 512
_PROBES_PER_PIECE = 2**16

# Measured costs, in units of one probe. They choose a route and never change a result.
_ROW_SEARCH_COST = 80
_ROW_PROBE_COST = 3
_TREE_QUERY_COST = 1500
_ENCLOSED_QUERY_COST = 20000  # from inside a hollow shape, a tree can rule out little
_TRANSFORM_PIXEL_COST = 30
_SLICE_COST = 50000


def nearest_distances(
    sources: Array, targets: Array, is_target: Array, box: PaddedBox, steps_mm: Array
) -> Array:
    """The distance in mm from each source position to the nearest target. Both are sorted.

    `is_target` is a flat boolean array over the box that marks the targets.
    """
    distances, pending = _by_neighbours(
        sources, targets.size, is_target, box, neighbourhood(steps_mm, PROBES)
    )
    if not pending.size:
        return distances
    is_diagonal = np.count_nonzero(steps_mm) == np.count_nonzero(steps_mm.diagonal())
    if is_diagonal:
        distances[pending], left = _by_rows(sources[pending], targets, box, steps_mm)
        pending = pending[left]
    if pending.size:
        points = box.indices(sources[pending])
        distances[pending] = _from_afar(points, box.indices(targets), steps_mm, is_diagonal)
    return distances


def _by_neighbours(
    sources: Array, target_count: int, is_target: Array, box: PaddedBox, near: Neighbourhood
) -> tuple[Array, Array]:
    """The distances, and the indices of those that are not yet found."""
    distances = np.zeros(sources.size)
    pending = np.flatnonzero(~is_target[sources])
    offsets = near.offsets @ box.strides
    low = 1
    while pending.size and low < offsets.size:
        # For a handful of voxels, one more round costs more than all its probes.
        high = min(2 * low + 5 + 2**13 // pending.size, offsets.size)
        positions, band = sources[pending], offsets[low:high, None]
        # The first hit is the one with the most probes after it. A maximum is faster than argmax.
        countdown = np.arange(high - low, 0, -1, dtype=np.uint16)[:, None]
        left = np.concatenate(
            [
                (is_target.take(band + positions[piece]) * countdown).max(axis=0)
                for piece in _pieces(positions, band)
            ]
        )
        found = left > 0
        distances[pending] = near.lengths_mm.take(high - left, mode="clip")
        pending, low = pending[~found], high
        saved = (np.count_nonzero(found) + target_count // 8) * _ROW_SEARCH_COST
        if saved < pending.size * band.size * 2:
            break
    return distances, pending


def _by_rows(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> tuple[Array, Array]:
    """As `_by_neighbours`. One look into a table gives the nearest target within a whole row."""
    near = neighbourhood(steps_mm[:2, :2], _ROW_PROBES)
    rows, target_rows = sources // box.shape[2], targets // box.shape[2]  # faster than divmod
    columns, target_columns = sources - rows * box.shape[2], targets - target_rows * box.shape[2]
    first = min(columns.min(), target_columns.min())
    width = max(columns.max(), target_columns.max()) + 1 - first
    starts_row = np.diff(target_rows, prepend=-1) > 0
    best, pending = np.full(sources.size, np.inf), np.arange(sources.size)
    if (
        np.count_nonzero(starts_row) * width
        > sources.size * _TREE_QUERY_COST // 8 + targets.size * _ROW_SEARCH_COST
    ):
        return best, pending
    table = _squared_gaps(starts_row, target_columns - first, width, steps_mm[2, 2])

    # Slices get room at both ends, so that an offset never wraps into the next one.
    height = box.shape[1] + 2 * near.reach[1]
    rows, filled = (r + r // box.shape[1] * 2 * near.reach[1] for r in (rows, target_rows[starts_row]))
    offsets = near.offsets @ (height, 1)
    origin = min(rows.min(), filled[0]) + offsets.min()
    table_start = np.zeros(max(rows.max(), filled[-1]) + offsets.max() + 1 - origin, np.intp)
    table_start[filled - origin] = np.arange(1, filled.size + 1) * width
    rows, columns, squares = rows - origin, columns - first, near.lengths_mm**2

    low = 0
    while pending.size and low < offsets.size - 1:
        high = min(low + max(low // 2, 14), offsets.size - 1)
        band = offsets[low:high, None]
        for piece in (pending[piece] for piece in _pieces(pending, band)):
            candidates = (
                table.take(table_start.take(band + rows[piece]) + columns[piece]) + squares[low:high, None]
            )
            best[piece] = np.minimum(best[piece], candidates.min(axis=0))
        within_reach = np.count_nonzero(best[pending] <= squares[-1])
        is_paying = not low or within_reach * _TREE_QUERY_COST >= pending.size * high * _ROW_PROBE_COST
        pending, low = pending[best[pending] > squares[high]], high
        if not is_paying:
            break
    return np.sqrt(best), pending


def _squared_gaps(starts_row: Array, columns: Array, width: int, step_mm: float) -> Array:
    """Flat rows of `width`: one without targets, then each row's squared distances to its own."""
    row_starts = np.cumsum(starts_row) * width
    halfway = (columns + np.roll(columns, 1)) // 2 + 1
    shares = np.diff(row_starts + np.where(starts_row, 0, halfway), prepend=0, append=row_starts[-1] + width)
    gaps = np.repeat(np.concatenate([[np.inf], columns]), shares).reshape(-1, width)
    gaps -= np.arange(width, dtype=float)
    gaps *= step_mm
    return np.square(gaps, out=gaps).ravel()


def _pieces(positions: Array, band: Array) -> list[slice]:
    """Small enough for their probes to stay in the processor's cache."""
    count = _PROBES_PER_PIECE // band.size
    return [slice(low, low + count) for low in range(0, positions.size, count)]


def _from_afar(points: Array, targets: Array, steps_mm: Array, is_diagonal: bool) -> Array:
    (lowest, highest), (low, high) = (
        (indices.min(axis=0), indices.max(axis=0)) for indices in (targets, points)
    )
    low = np.minimum(low, lowest)
    plane = (np.maximum(high, highest) + 1 - low)[1:]
    enclosed = np.count_nonzero(((lowest < points) & (points < highest)).all(axis=1))
    slice_cost = plane.prod() * _TRANSFORM_PIXEL_COST + len(points) * _ROW_PROBE_COST + _SLICE_COST
    tree_cost = len(points) * _TREE_QUERY_COST + enclosed * _ENCLOSED_QUERY_COST
    if is_diagonal and tree_cost > (highest[0] + 1 - lowest[0]) * slice_cost:
        return _by_slices(points - low, targets - low, plane, steps_mm.diagonal())
    tree = cKDTree(targets @ steps_mm.T, leafsize=32, balanced_tree=False, compact_nodes=False)
    return lengths_mm(targets[tree.query(points @ steps_mm.T)[1]] - points, steps_mm)


def _by_slices(points: Array, targets: Array, plane: Array, spacing_mm: Array) -> Array:
    """For very many far voxels, as noise has: a 2D distance transform of each slice that has targets."""
    best, pixels = np.full(len(points), np.inf), points[:, 1] * plane[1] + points[:, 2]
    heights, counts = np.unique(points[:, 0], return_counts=True)
    for in_slice in np.split(targets, np.flatnonzero(np.diff(targets[:, 0])) + 1):
        elsewhere = np.ones(plane, bool)
        elsewhere[in_slice[:, 1], in_slice[:, 2]] = False
        squares = np.square(ndimage.distance_transform_edt(elsewhere, spacing_mm[1:])).ravel()[pixels]
        squares += np.repeat(np.square((heights - in_slice[0, 0]) * spacing_mm[0]), counts)
        np.minimum(best, squares, out=best)
    return np.sqrt(best)
