"""Labelled voxels, as one file or scene node holds them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.findings import Code, Finding
from .grid import Array, Grid
from .slabs import pieces_to_copy
from .volume import Volume

_MAX_LABEL_DIGITS = 19  # any such number fits 64 bits
_MOST_COMPARED_VALUES = 12  # looking a voxel up in a table takes as long as so many comparisons


@dataclass(frozen=True)
class Segment:
    """One structure: a label value in one layer, and its name and colour if the file gives them."""

    layer: int
    value: int
    name: str = ""
    colour: str = field(default="", compare=False)  # as #rrggbb

    @property
    def title(self) -> str:
        """Its name, or else its value."""
        return self.name or str(self.value)

    @property
    def is_named(self) -> bool:
        """Whether its title is more than a label's number."""
        title = self.title
        is_number = title.isascii() and title.isdecimal() and len(title) <= _MAX_LABEL_DIGITS
        return not is_number

    @property
    def number(self) -> int:
        """The label it stands for, which a label map may have changed from its stored value."""
        if self.is_named:
            return self.value
        return int(self.title)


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
        finding = code.finding(f"{self.name}: {words}")
        return replace(self, findings=(*self.findings, finding))

    def refusal(self, code: Code, words: str) -> InputError:
        """The error to raise if it cannot be used. It carries the findings so far."""
        return InputError(code, f"{self.name}: {words}", self.findings)

    def with_layers(self, extent: Grid, layers: Iterable[Volume]) -> "Segmentation":
        """The same segments on another lattice. The new layers stand for the old ones, in their order."""
        return replace(self, extent=extent, layers=tuple(layers))

    def with_segments(self, segments: Iterable[Segment]) -> "Segmentation":
        """The same layers, in which only these segments count as foreground."""
        return replace(self, segments=tuple(segments))

    def layers_of(self, segments: Iterable[Segment]) -> list[Volume]:
        """The layers that hold these segments, each once and in order."""
        indices = {segment.layer for segment in segments}
        return [self.layers[index] for index in sorted(indices)]

    def painted(self, grid: Grid, labels: Mapping[Segment, int]) -> Array:
        """A new array of the given segments under new labels, on a box of this lattice.

        Where segments overlap, the higher label wins. Without any segments, it is all background.
        """
        dtype = np.min_scalar_type(max(labels.values(), default=0))
        labels_by_layer: dict[int, dict[int, int]] = defaultdict(dict)
        for segment, label in labels.items():
            labels_by_layer[segment.layer][segment.value] = label

        painted = np.zeros(grid.shape, dtype)
        for index, new_labels in labels_by_layer.items():
            own_part, other_part = self.layers[index].shared_boxes(grid)
            voxels = self.layers[index].voxels[own_part]
            target = painted[other_part]
            for piece in pieces_to_copy(voxels):
                relabelled = _relabelled(np.ascontiguousarray(voxels[piece]), new_labels, dtype)
                if len(labels_by_layer) == 1:
                    target[piece] = relabelled
                else:
                    np.maximum(target[piece], relabelled, out=target[piece])
        return painted

    def union(self, grid: Grid) -> Array:
        """All segments as 1, on a box of this lattice."""
        return self.painted(grid, dict.fromkeys(self.segments, 1))


def _relabelled(voxels: Array, new_labels: dict[int, int], dtype: np.dtype[Any]) -> Array:
    """Replaces each value by its new label, and those without one by 0."""
    highest = int(voxels.max())
    # NumPy 2.0 can crash on comparing voxels with a value outside their type.
    new_labels = {value: label for value, label in new_labels.items() if 0 < value <= highest}
    if len(new_labels) == highest and all(value == label for value, label in new_labels.items()):
        return voxels  # the usual case
    if len(new_labels) > _MOST_COMPARED_VALUES:
        table = np.zeros(highest + 1, dtype)
        table[list(new_labels)] = list(new_labels.values())
        return table[voxels]
    relabelled = np.zeros(voxels.shape, dtype)
    for value, label in new_labels.items():
        relabelled += (voxels == value).view(np.uint8) * dtype.type(label)
    return relabelled
