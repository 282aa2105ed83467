"""The length of the reference's contours that the prediction lacks, slice by slice, as platipy counts it.

Vaassen et al., Physics and Imaging in Radiation Oncology 2020;13:1.
"""

from collections.abc import Sequence

import numpy as np

from ..geometry.grid import Array
from .backend import Backend
from .frame import Frame
from .nearest.neighbours import margin_needed
from .run_lengths import RunLengthMask
from .sweep import SweptMask, swept

DEFAULT_TOLERANCE_MM = 3.0


def added_path_mm(
    masks: Sequence[RunLengthMask], frame: Frame, tolerance_mm: float, backend: Backend
) -> float:
    """`masks` are the reference's, which must have voxels, and the prediction's."""
    spacing_mm = np.linalg.norm(frame.steps_mm, axis=0)
    pixel_mm = spacing_mm[list(frame.in_slice_axes)].mean()
    reach_pixels = np.ceil(tolerance_mm / pixel_mm) + 0.5

    # Distances are in pixels, and any other slice is out of reach.
    steps = np.eye(3)
    steps[frame.slice_axis, frame.slice_axis] = reach_pixels + 1
    reference, prediction = swept(masks, margin_needed(steps))
    wanted = _contour(reference, frame)
    drawn = _contour(prediction, frame)
    if not wanted.size or not drawn.size:
        return float(wanted.size * pixel_mm)
    distances = backend.nearest(wanted, drawn, reference.box, steps)
    return float(np.count_nonzero(distances > reach_pixels) * pixel_mm)


def _contour(mask: SweptMask, frame: Frame) -> Array:
    """The sorted positions of the pixels with background beside them. The image's edge is no contour."""
    sides = [(axis, step) for axis in frame.in_slice_axes for step in (-1, 1)]
    offsets = [step * mask.box.strides[axis] for axis, step in sides]
    positions, patterns = mask.mixed_patterns(np.array([*offsets, 0]))
    is_foreground = patterns >> len(sides) == 1
    positions = positions[is_foreground]
    patterns = patterns[is_foreground]

    in_image = mask.box.indices(positions) - frame.first
    is_contour = np.zeros(positions.size, bool)
    for bit, (axis, step) in enumerate(sides):
        edge = 0 if step < 0 else frame.shape[axis] - 1
        is_background = patterns >> bit & 1 == 0
        is_contour |= is_background & (in_image[:, axis] != edge)
    return positions[is_contour]
