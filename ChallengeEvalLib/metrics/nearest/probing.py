"""What the routes share: their costs, and the result of a route that stops early."""

from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array

# Measured costs, in units of one look at one neighbour. They choose a route and never change a result.
ROW_SEARCH_COST = 24  # for one source, in all
TABLE_ENTRY_COST = 1  # for each voxel of the box, in the table of rows
ROW_PROBE_COST = 3  # for one source and one row
TREE_TARGET_COST = 80  # to enter one target
TREE_QUERY_COST = 1500  # for one source
ENCLOSED_QUERY_COST = 20000  # on top of that: from inside a hollow shape, a tree can rule out little
TRANSFORM_PIXEL_COST = 30
TRANSFORM_CALL_COST = 50000

_PROBES_PER_PIECE = 2**16


@dataclass(eq=False, kw_only=True)
class PartialSearch:
    """A distance for each source. Those of the pending sources mean nothing yet."""

    distances_mm: Array
    pending: Array  # indices into the sources

    @classmethod
    def not_begun(cls, source_count: int) -> "PartialSearch":
        return cls(distances_mm=np.full(source_count, np.inf), pending=np.arange(source_count))

    def update(self, further: "PartialSearch") -> None:
        """Takes in the result of a further search, whose sources were this one's pending ones."""
        self.distances_mm[self.pending] = further.distances_mm
        self.pending = self.pending[further.pending]


def cache_sized_pieces(sources: Array, probes_each: int) -> list[Array]:
    """Cuts an array into views whose probes are few enough to stay in the processor's cache."""
    piece_size = _PROBES_PER_PIECE // probes_each
    return [sources[start : start + piece_size] for start in range(0, sources.size, piece_size)]
