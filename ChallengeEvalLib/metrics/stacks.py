"""Measures the boundaries of several small labels at once, for which NumPy's calls cost more than their work.

Each label has a box around its two masks. The boxes are laid on top of each other, in a stack that fits the
processor's cache, and their margins keep the masks of one label out of another's sight. A large label's box
is a stack by itself.
"""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array
from .boundaries import Boundary, boundary_positions
from .nearest import nearest_distances
from .nearest.neighbours import margin_needed
from .padded_box import PaddedBox
from .run_lengths import KEY_STEPS, RunLengthMask, box_around

_STACK_VOXELS = 2**19


@dataclass(frozen=True, eq=False, kw_only=True)
class _Label:
    label: int
    masks: tuple[RunLengthMask, RunLengthMask]
    box: PaddedBox


def measure_boundaries(
    pairs: Mapping[int, tuple[RunLengthMask, RunLengthMask]], steps_mm: Array, axes: Sequence[int]
) -> dict[int, tuple[Boundary, Boundary]]:
    """By label, both masks' boundaries with their distances. No mask may be empty."""
    margin = margin_needed(steps_mm)
    labels = [_Label(label=label, masks=pair, box=box_around(pair, margin)) for label, pair in pairs.items()]
    boundaries: dict[int, tuple[Boundary, Boundary]] = {}
    for stack, shape in _stacks(labels):
        boundaries |= _measure_stack(stack, shape, steps_mm, axes)
    return boundaries


def _stacks(labels: Sequence[_Label]) -> Iterator[tuple[list[_Label], tuple[int, ...]]]:
    """Each with its shape."""
    stack: list[_Label] = []
    shape: tuple[int, ...] = (0, 0, 0)
    for label in labels:
        slices, rows, columns = label.box.shape
        grown = shape[0] + slices, max(shape[1], rows), max(shape[2], columns)
        if stack and math.prod(grown) > _STACK_VOXELS:
            yield stack, shape
            stack, shape = [label], label.box.shape
        else:
            stack, shape = [*stack, label], grown
    if stack:
        yield stack, shape


def _measure_stack(
    stack: Sequence[_Label], shape: tuple[int, ...], steps_mm: Array, axes: Sequence[int]
) -> dict[int, tuple[Boundary, Boundary]]:
    whole = PaddedBox(start=np.zeros(3, int), shape=shape)
    first_slices = [0, *itertools.accumulate(label.box.shape[0] for label in stack)]
    cuts = np.array(first_slices) * whole.strides[0]
    # The stack, as it lies in the compared arrays if one label is to be in its true place.
    boxes = [
        PaddedBox(start=label.box.start - (first_slice, 0, 0), shape=shape)
        for label, first_slice in zip(stack, first_slices, strict=False)
    ]
    positions = []
    for side in 0, 1:
        runs = _stacked([label.masks[side] for label in stack], [box.start for box in boxes])
        positions.append(boundary_positions(runs, whole, axes))

    def boundaries(own: int, other: int) -> Iterator[Boundary]:
        distances_mm = nearest_distances(positions[own], positions[other], whole, steps_mm, cuts[1:-1])
        spans = itertools.starmap(slice, itertools.pairwise(positions[own].searchsorted(cuts).tolist()))
        for label, box, span in zip(stack, boxes, spans, strict=True):
            yield Boundary(
                box=box,
                positions=positions[own][span],
                distances_mm=distances_mm[span],
                other=label.masks[other],
            )

    both = zip(boundaries(own=0, other=1), boundaries(own=1, other=0), strict=True)
    return {label.label: pair for label, pair in zip(stack, both, strict=True)}


def _stacked(masks: Sequence[RunLengthMask], origins: Sequence[Array]) -> RunLengthMask:
    """The masks as one, each counted from its own origin."""
    shifts = (np.array(origins) @ KEY_STEPS).repeat([mask.starts.size for mask in masks])
    starts = np.concatenate([mask.starts for mask in masks])
    stops = np.concatenate([mask.stops for mask in masks])
    return RunLengthMask(starts - shifts, stops - shifts)
