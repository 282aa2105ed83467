"""Exact distances from one boundary to another, on the CPU.

A source is a voxel to measure from, and a target is a voxel of the other boundary. There are three routes
to the nearest target. Each is exact, and leaves to the next the sources on which it would be slow:

1. `neighbours` probes the voxels around a source. Most sources lie within a step or two of a target.
2. `rows` probes whole rows at once, and so reaches some tens of voxels.
3. `afar` takes all that is left, with a k-d tree or a distance transform.
"""

import numpy as np
from numpy.typing import ArrayLike

from ...geometry.grid import Array
from ..neighbourhood import is_diagonal
from ..padded_box import PaddedBox
from .afar import search_afar
from .neighbours import margin_needed, search_neighbours
from .probing import PartialSearch
from .rows import search_rows

# Past this, marking the targets in the box would cost more than the last route does.
_SPARSE_VOXELS_PER_POSITION = 2**12
_SOURCES_FOR_A_SECOND_LOOK = range(2**9, 2**19)  # more are noise, which mostly lies out of any sight
_WIDER_MARGIN = 3  # times the usual one, of at most 12 voxels, so that a gap still fits a byte


def nearest_distances(
    sources: Array, targets: Array, box: PaddedBox, steps_mm: Array, cuts: ArrayLike = ()
) -> Array:
    """The distance in mm from each source to the nearest target.

    Sources and targets are sorted positions in `box`, and neither may be empty. The box needs the margin that
    `neighbours.margin_needed` gives. If it is a stack of such boxes, `cuts` are the positions at which one
    ends and the next begins, and only the targets of a source's own box count.
    """
    search = _search_nearby(sources, targets, box, steps_mm)
    if not search.pending.size:
        return search.distances_mm
    pending_by_box = np.split(search.pending, sources[search.pending].searchsorted(cuts))
    targets_by_box = np.split(targets, targets.searchsorted(cuts))
    for pending, own_targets in zip(pending_by_box, targets_by_box, strict=True):
        if pending.size:
            search.distances_mm[pending] = _search_further(sources[pending], own_targets, box, steps_mm)
    return search.distances_mm


def _search_nearby(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> PartialSearch:
    """The first two routes, which see no further than two margins."""
    if box.size > _SPARSE_VOXELS_PER_POSITION * (sources.size + targets.size):
        return PartialSearch.not_begun(sources.size)
    search = search_neighbours(sources, targets, box, steps_mm)
    if search.pending.size and is_diagonal(steps_mm):
        search.update(search_rows(sources[search.pending], targets, box, margin_needed(steps_mm), steps_mm))
    return search


def _search_further(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
    """Many sources repay a second look at the rows, in a box of their own with a wider margin."""
    source_indices = box.indices(sources)
    target_indices = box.indices(targets)
    if sources.size not in _SOURCES_FOR_A_SECOND_LOOK or not is_diagonal(steps_mm):
        return search_afar(source_indices, target_indices, steps_mm)
    margin = _WIDER_MARGIN * margin_needed(steps_mm)
    first = np.minimum(source_indices.min(axis=0), target_indices.min(axis=0)) - margin
    after = np.maximum(source_indices.max(axis=0), target_indices.max(axis=0)) + 1 + margin
    wider = PaddedBox(start=first, shape=tuple((after - first).tolist()))
    search = search_rows(
        wider.positions(source_indices), wider.positions(target_indices), wider, margin, steps_mm
    )
    if search.pending.size:
        search.distances_mm[search.pending] = search_afar(
            source_indices[search.pending], target_indices, steps_mm
        )
    return search.distances_mm
