"""Area-weighted surfaces, after Nikolov et al., JMIR 2021;23:e26151.

Every block of 2 x 2 x 2 voxels with both foreground and background is a surface element. It has an area, and
lies at the block's centre. The centres form a lattice like the voxels', so the same search serves both.
"""

from collections.abc import Sequence

import numpy as np

from ...geometry.grid import Array
from ..backend import Backend
from ..frame import Frame
from ..nearest.neighbours import margin_needed
from ..padded_box import PaddedBox
from ..run_lengths import RunLengthMask
from ..sweep import swept
from .areas import block_voxels, pattern_areas
from .elements import Surface, Surfaces


def measure_surfaces(runs: Sequence[RunLengthMask], frame: Frame, backend: Backend) -> Surfaces:
    """For a reference and a prediction, neither empty."""
    steps_mm = frame.steps_mm
    axes = frame.surface_axes
    masks = swept(runs, margin_needed(steps_mm) + 1)  # a block can start one voxel before the mask
    box = masks[0].box
    offsets = _block_offsets(box, axes)
    areas = pattern_areas(steps_mm, axes)
    positions, patterns = zip(*(mask.mixed_patterns(offsets) for mask in masks), strict=True)

    def surface(own: int, other: int) -> Surface:
        return Surface(
            mask=masks[own],
            axes=axes,
            positions=positions[own],
            areas=areas.take(patterns[own]),
            distances_mm=backend.nearest(positions[own], positions[other], box, steps_mm),
        )

    return Surfaces(reference=surface(own=0, other=1), prediction=surface(own=1, other=0))


def element_count(runs: RunLengthMask, frame: Frame) -> int:
    [mask] = swept([runs], margin=np.ones(3, int))
    positions, _ = mask.mixed_patterns(_block_offsets(mask.box, frame.surface_axes))
    return positions.size


def _block_offsets(box: PaddedBox, axes: tuple[int, ...]) -> Array:
    return np.array(block_voxels(len(axes))) @ box.strides[list(axes)]
