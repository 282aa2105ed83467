"""Exact distances from one boundary to another, on the CPU.

A source is a voxel to measure from, and a target is a voxel of the other boundary. There are three routes
to the nearest target. Each is exact, and leaves to the next the sources on which it would be slow:

1. `neighbours` probes the voxels around a source. Most sources lie within a step or two of a target.
2. `rows` probes whole rows at once, and so reaches twice as far.
3. `afar` takes all that is left, with a k-d tree or a distance transform.
"""

from ...geometry.grid import Array
from ..neighbourhood import is_diagonal
from ..padded_box import PaddedBox
from .afar import search_afar
from .neighbours import search_neighbours
from .rows import search_rows

# Past this, marking the targets in the box would cost more than the last route does.
_SPARSE_VOXELS_PER_POSITION = 2**12


def nearest_distances(sources: Array, targets: Array, box: PaddedBox, steps_mm: Array) -> Array:
    """The distance in mm from each source to the nearest target.

    Sources and targets are sorted positions in `box`, and neither may be empty. The box needs the margin that
    `neighbours.margin_needed` gives.
    """
    if box.size > _SPARSE_VOXELS_PER_POSITION * (sources.size + targets.size):
        return search_afar(box.indices(sources), box.indices(targets), steps_mm)
    search = search_neighbours(sources, targets, box, steps_mm)
    if search.pending.size and is_diagonal(steps_mm):
        search.update(search_rows(sources[search.pending], targets, box, steps_mm))
    if search.pending.size:
        far_sources = box.indices(sources[search.pending])
        search.distances_mm[search.pending] = search_afar(far_sources, box.indices(targets), steps_mm)
    return search.distances_mm
