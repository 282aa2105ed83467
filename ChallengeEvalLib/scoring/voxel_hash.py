"""Tells whether two files hold the same reference."""

import hashlib

import numpy as np

from ..geometry.grid import Array, Grid
from ..geometry.segmentation import Segment, Segmentation
from .labels.values import FULL_SCALE_VALUES

# Formats round a header's numbers differently, so those are hashed in steps.
_SPACING_STEP = 1e-3  # of its logarithm
_DIRECTION_STEP = 1e-2
_ORIGIN_STEP_MM = 0.1
_STEP_OFFSET = 0.381966  # so that no round number lies on the edge between two steps


def hash_of_voxels(standard: Segmentation) -> str:
    """The same for the same labels in the same places, in any format, voxel type, packing or axis order."""
    sha256 = hashlib.sha256(ascii(_geometry(standard.extent)).encode())
    for label, segment in _labelled_segments(standard):
        mask = standard.layers[segment.layer].mask_of(segment.value)
        start = mask.start_in(standard.extent).tolist()
        sha256.update(ascii((label, start, mask.grid.shape)).encode())
        sha256.update(np.packbits(mask.voxels).tobytes())
    return sha256.hexdigest()


def _labelled_segments(standard: Segmentation) -> list[tuple[str, Segment]]:
    """Names tell several structures apart. That of a single one says nothing, and many formats drop it."""
    if len(standard.segments) == 1:
        [only] = standard.segments
        number = 1 if only.number in FULL_SCALE_VALUES else only.number
        return [(str(number), only)]
    in_order = sorted(standard.segments, key=lambda segment: segment.title)
    return [(segment.title, segment) for segment in in_order]


def _geometry(grid: Grid) -> list[object]:
    return [
        grid.shape,
        _in_steps(np.log(grid.spacing_mm), _SPACING_STEP),
        _in_steps(grid.direction, _DIRECTION_STEP),
        _in_steps(grid.origin_mm, _ORIGIN_STEP_MM),
    ]


def _in_steps(values: Array, step: float) -> list[int]:
    return [int(steps) for steps in np.floor(values.ravel() / step + _STEP_OFFSET)]
