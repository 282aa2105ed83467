"""Labelled voxels, as one file or scene node holds them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ..base.errors import InputError
from ..base.findings import Code, Finding
from .grid import Array, Grid
from .volume import Volume


@dataclass(frozen=True)
class Segment:
    """One structure: a label value in one layer, and its name and colour if the file gives them."""

    layer: int
    value: int
    name: str = ""
    colour: str = field(default="", compare=False)  # as #rrggbb

    @property
    def title(self) -> str:
        return self.name or str(self.value)

    @property
    def is_named(self) -> bool:
        return not (self.title.isascii() and self.title.isdecimal() and len(self.title) < 20)

    @property
    def number(self) -> int:
        """The label it stands for, which a label map may have changed from its stored value."""
        return self.value if self.is_named else int(self.title)


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Segments that may overlap, in layers of unsigned labels that are cropped to their foreground.

    `extent` is the whole image. Layers lie on its lattice, and may reach beyond it.
    `segments` lists those that have voxels; other values in a layer count as background.
    `legend` lists those that the file names, with voxels or without.
    """

    name: str
    extent: Grid
    layers: tuple[Volume, ...]
    segments: tuple[Segment, ...]
    legend: tuple[Segment, ...] = ()
    is_2d: bool = False
    # The file keeps unrelated outlines side by side, as a radiotherapy structure set does.
    is_collection: bool = False
    findings: tuple[Finding, ...] = ()  # of every step that it has been through

    def noting(self, code: Code, words: str) -> "Segmentation":
        """The same segmentation with one more finding, whose message starts with its name."""
        return replace(self, findings=(*self.findings, code.finding(f"{self.name}: {words}")))

    def refusal(self, code: Code, words: str) -> InputError:
        """The error to raise if it cannot be used. It carries the findings so far."""
        return InputError(code, f"{self.name}: {words}", self.findings)

    def with_layers(self, extent: Grid, change: Callable[[Volume], Volume]) -> "Segmentation":
        return replace(self, extent=extent, layers=tuple(map(change, self.layers)))

    def with_segments(self, segments: Iterable[Segment]) -> "Segmentation":
        return replace(self, segments=tuple(segments))

    def layers_of(self, segments: Iterable[Segment]) -> list[Volume]:
        return [self.layers[index] for index in sorted({segment.layer for segment in segments})]

    def painted(self, grid: Grid, labels: Mapping[Segment, int]) -> Array:
        """The given segments under new labels, on a box of this lattice. In overlaps, the higher wins."""
        dtype = np.min_scalar_type(max(labels.values(), default=0))
        result = None
        for index in {segment.layer for segment in labels}:
            layer = self.layers[index]
            table = np.zeros(int(layer.voxels.max()) + 1, dtype)
            for segment, label in labels.items():
                if segment.layer == index:
                    table[segment.value] = label
            unchanged = layer.voxels.dtype == dtype and np.array_equal(table, np.arange(table.size))
            relabelled = layer if unchanged else Volume(table[layer.voxels], layer.grid)
            placed = relabelled.placed_on(grid)
            result = placed if result is None else np.maximum(result, placed, out=result)
        return np.zeros(grid.shape, dtype) if result is None else result

    def union(self, grid: Grid) -> Array:
        return self.painted(grid, dict.fromkeys(self.segments, 1))
