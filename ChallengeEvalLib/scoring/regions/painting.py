"""Turns regions that consist of segments into label arrays, as few and as small as will hold them."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Grid
from ...geometry.segmentation import Segment, Segmentation
from ...geometry.volume import enclosing_grid
from .split import LabelPair, box_around

# A box is measured in several copies, so past this size it pays to give each region a box of its own.
_LARGE_BOX_VOXELS = 2**26


@dataclass(frozen=True, kw_only=True)
class RegionSegments:
    """What one region consists of in each mask."""

    name: str
    reference: list[Segment]
    prediction: list[Segment]

    def stored_labels(self) -> set[tuple[str, int, int]]:
        """Each segment's role, layer and value, which is what says where its voxels are."""
        labels = set()
        for segment in self.reference:
            labels.add(("reference", segment.layer, segment.value))
        for segment in self.prediction:
            labels.add(("prediction", segment.layer, segment.value))
        return labels


def label_pairs(
    regions: list[RegionSegments], reference: Segmentation, prediction: Segmentation
) -> tuple[LabelPair, ...]:
    """The regions hold every segment of the two masks."""
    groups = _groups_without_overlap(regions)
    if len(groups) == 1:
        grid = box_around(reference, prediction)
        if math.prod(grid.shape) <= _LARGE_BOX_VOXELS:
            return (_paint(regions, reference, prediction, grid),)
    # Each gets its own box, or a hundred organs would take a hundred copies of the whole body.
    pairs = []
    for group in groups:
        for part, grid in _in_boxes(group, reference, prediction):
            pairs.append(_paint(part, reference, prediction, grid))
    return tuple(pairs)


def _in_boxes(
    group: list[RegionSegments], reference: Segmentation, prediction: Segmentation
) -> list[tuple[list[RegionSegments], Grid]]:
    """The group in one box; or each region in its own, if that box is large and theirs are less in all."""
    grid = _box_of(group, reference, prediction)
    if math.prod(grid.shape) > _LARGE_BOX_VOXELS:
        apart = [([region], _box_of([region], reference, prediction)) for region in group]
        if sum(math.prod(own.shape) for _, own in apart) < math.prod(grid.shape):
            return apart
    return [(group, grid)]


def _box_of(regions: list[RegionSegments], reference: Segmentation, prediction: Segmentation) -> Grid:
    boxes = []
    for region in regions:
        for mask, segments in ((reference, region.reference), (prediction, region.prediction)):
            for segment in segments:
                layer = mask.layers[segment.layer]
                if segment.value in layer.label_boxes:  # an unplaced one may have lost its voxel
                    boxes.append(layer.within(layer.label_boxes[segment.value]))
    return enclosing_grid(prediction.name, reference.extent, boxes)


def _groups_without_overlap(regions: list[RegionSegments]) -> list[list[RegionSegments]]:
    """Regions from the same two layers cannot overlap, so they share a label pair and one pass of measuring.

    A region stays alone if it spans layers, or shares a label with an earlier one, as nnU-Net's regions do.
    """
    groups: dict[Hashable, list[RegionSegments]] = defaultdict(list)
    taken_labels: set[tuple[str, int, int]] = set()
    for region in regions:
        reference_layers = _layers_of(region.reference)
        prediction_layers = _layers_of(region.prediction)
        spans_layers = len(reference_layers) > 1 or len(prediction_layers) > 1
        labels = region.stored_labels()
        if spans_layers or labels & taken_labels:
            groups[region.name].append(region)
        else:
            groups[reference_layers, prediction_layers].append(region)
        taken_labels |= labels
    return list(groups.values())


def _layers_of(segments: list[Segment]) -> frozenset[int]:
    return frozenset(segment.layer for segment in segments)


def _paint(
    regions: list[RegionSegments], reference: Segmentation, prediction: Segmentation, grid: Grid
) -> LabelPair:
    """Labels the regions from 1, on a box that holds them."""
    names = {}
    reference_labels: dict[Segment, int] = {}
    prediction_labels: dict[Segment, int] = {}
    for label, region in enumerate(regions, start=1):
        names[label] = region.name
        reference_labels |= dict.fromkeys(region.reference, label)
        prediction_labels |= dict.fromkeys(region.prediction, label)
    # Both arrays are compared with every label, and NumPy 2.0 can crash on one outside the voxel type.
    dtype = np.min_scalar_type(len(names))
    return LabelPair(
        grid=grid,
        reference=reference.painted(grid, reference_labels).astype(dtype, copy=False),
        prediction=prediction.painted(grid, prediction_labels).astype(dtype, copy=False),
        names=names,
        sources=(reference.with_segments(reference_labels), prediction.with_segments(prediction_labels)),
    )
