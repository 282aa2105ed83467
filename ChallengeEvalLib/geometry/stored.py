"""An image exactly as a file or a scene node holds it, before its values are interpreted."""

from dataclasses import dataclass, replace

import numpy as np

from ..base.findings import Finding
from .grid import Grid
from .segmentation import Segment
from .volume import Volume, enclosing_grid


@dataclass(frozen=True, eq=False)
class StoredImage:
    """An image or a mask as it was read. Its fields are `Segmentation`'s, but layers may hold any numbers."""

    name: str
    extent: Grid
    layers: tuple[Volume, ...]
    legend: tuple[Segment, ...] = ()
    is_2d: bool = False
    is_collection: bool = False
    findings: tuple[Finding, ...] = ()
    label_step: float = 0.0  # of scaled integers, which are exact only to half of it
    ignore_label: int | None = None  # the value of voxels that nobody has annotated
    is_from_archive: bool = False  # a format rule can ask where in a ZIP it lay
    # If only the box around its one layer's foreground was kept: the grid that the file fills, with zeros.
    cropped_from: Grid | None = None

    def with_covering_extent(self) -> "StoredImage":
        """The same image, with its extent grown to hold any foreground that lies beyond it."""
        no_voxels = np.broadcast_to(0, self.extent.shape)  # takes no memory
        whole = Volume(no_voxels, self.extent)
        filled = [layer for layer in self.layers if layer.voxels.any()]
        extent = enclosing_grid(self.name, self.extent, [whole, *filled])
        return replace(self, extent=extent)
