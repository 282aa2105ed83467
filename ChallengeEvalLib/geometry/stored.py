"""An image exactly as a file or a scene node holds it, before its values are interpreted."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.findings import Finding
from .grid import Grid
from .segmentation import Segment
from .volume import Volume, enclosing_grid


@dataclass(frozen=True, eq=False)
class StoredImage:
    """The fields mean what they do in `Segmentation`, but layers may hold any numbers."""

    name: str
    extent: Grid
    layers: tuple[Volume, ...]
    legend: tuple[Segment, ...] = ()
    is_2d: bool = False
    is_collection: bool = False
    findings: tuple[Finding, ...] = ()
    is_from_archive: bool = False  # a format rule can ask where in a ZIP it lay

    def with_covering_extent(self) -> "StoredImage":
        """The same image, with its extent grown to hold any foreground that lies beyond it."""
        whole = Volume(np.broadcast_to(0, self.extent.shape), self.extent)
        filled = [layer for layer in self.layers if layer.voxels.any()]
        return replace(self, extent=enclosing_grid(self.name, self.extent, [whole, *filled]))
