"""Keeps a batch's axis, or that of channels, from being measured as a direction in space."""

import warnings
from collections.abc import Mapping

from ..base.errors import ChallengeEvalError
from ..geometry.grid import Array
from ..metrics.comparison import Comparison
from ..metrics.run_lengths import MAX_AXIS_LENGTH

_Shape = tuple[int, ...]

_BATCH_ADVICE = "For a batch, score each item, as in `for one, other in zip(reference, prediction)`."
_CHANNEL_ADVICE = (
    "For one-hot channels or probabilities, take `argmax` over the channels, with the background as channel "
    "0. For channels that overlap or lack a background, threshold each and score it by itself."
)


def check_axes(reference: _Shape, prediction: _Shape, spacing_count: int) -> None:
    """Takes the arrays' shapes. No axis is ever dropped, since (1, 4, 64, 64) can be read in two ways."""
    shapes = f"the reference is {reference} and the prediction {prediction}"
    axis_count = max(len(reference), len(prediction))
    if axis_count > 3 or (axis_count == 3 and spacing_count == 2):
        problem = "The arrays must be 2D or 3D, with a number in spacing_mm for each axis"
        advice = [_BATCH_ADVICE, _CHANNEL_ADVICE]
        if 1 in (*reference, *prediction):
            advice.insert(0, "Drop a batch or channel axis of length 1 by its index, as in `prediction[0]`.")
        if axis_count == 3:
            advice.append("Only if all three axes lie in space, give three numbers.")
        evidence = f"It has {spacing_count}, while {shapes}"
        raise ChallengeEvalError(f"{problem}. {evidence}. {' '.join(advice)}")
    if reference != prediction or len(reference) < 2 or 0 in reference:
        raise ChallengeEvalError(f"The arrays must be 2D or 3D and of one shape, but {shapes}.")
    if max(reference) > MAX_AXIS_LENGTH:
        raise ChallengeEvalError(f"No axis may be longer than {MAX_AXIS_LENGTH:,} voxels, but {shapes}.")


def warn_if_one_hot(reference: Array, comparisons: Mapping[int, Comparison]) -> None:
    """The channels of a 2D image have the shape of a volume, but exactly one of them is set at each pixel.

    A real mask can be such a sheet too, as a layer of the retina is, so this is no error.
    """
    foreground = comparisons.get(1) or comparisons.get(255)
    if reference.ndim != 3 or foreground is None:
        return
    voxel_count = foreground.reference.voxel_count
    for axis in (0, 2):
        length = reference.shape[axis]
        if length > 1 and voxel_count * length == reference.size and reference.max(axis=axis).all():
            warnings.warn(
                f"The reference, of shape {reference.shape}, looks one-hot along axis {axis}, but was scored "
                f"as a volume. If that axis holds channels, take `argmax({axis})` of both arrays, and give "
                "two numbers as spacing_mm.",
                stacklevel=3,
            )
            return
