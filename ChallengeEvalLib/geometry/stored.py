"""An image exactly as a file or a scene node holds it, before its values are interpreted."""

from dataclasses import dataclass

from ..findings import Finding
from .grid import Grid
from .segmentation import Segment
from .volume import Volume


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
