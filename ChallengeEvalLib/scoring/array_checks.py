"""Refuses the arguments of `score_arrays` that it cannot score, and says why."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.parsing import RecordError, build
from ..formats.in_memory import is_image
from ..geometry.grid import Array
from ..metrics.lesions.rules import LesionRules
from .array_axes import check_axes
from .tensors import as_numpy


def refuse_images(reference: object, prediction: object) -> None:
    """An image's own spacing may run against the axes of its array, which would go unnoticed."""
    if is_image(reference) or is_image(prediction):
        raise ChallengeEvalError(
            "score_arrays takes arrays, not images. Use score_images(reference, prediction), which takes "
            "SimpleITK images, NiBabel images or paths, with their own geometry."
        )


def checked_spacing(spacing_mm: Sequence[float], reference: Array, prediction: Array) -> Array:
    """Also checks the arrays' shapes, since the spacing tells how many of their axes lie in space."""
    spacing = as_numpy("spacing_mm", spacing_mm)
    check_axes(reference.shape, prediction.shape, spacing.size)
    axis_count = reference.ndim
    if spacing.shape == (axis_count,) and spacing.dtype.kind in "iuf":
        lowest, highest = limits.SPACING_RANGE_MM
        is_in_range = (lowest <= spacing) & (spacing <= highest)
        if is_in_range.all():
            return spacing.astype(float)
    raise ChallengeEvalError(
        f"spacing_mm must be {axis_count} positive numbers in axis order, not {spacing_mm}."
    )


def check_boundary(boundary: str) -> None:
    if boundary not in ("volume", "in-slice"):
        raise ChallengeEvalError(f"boundary must be 'volume' or 'in-slice', not {boundary!r}.")


def checked_labels(labels: Iterable[int] | None) -> list[int] | None:
    """They often come from `unique`, and a tensor's items would equal no key of a dictionary."""
    if labels is None:
        return None
    labels = list(labels)
    if not all(label > 0 for label in labels):
        raise ChallengeEvalError("labels must be above 0, which is the background.")
    if not all(label < math.inf and label == int(label) for label in labels):
        raise ChallengeEvalError("labels must be whole numbers.")
    return [int(label) for label in labels]


def checked_lesion_rules(
    lesions: LesionRules | Mapping[str, object] | None, labels: Sequence[int] | None
) -> LesionRules:
    table = asdict(lesions) if isinstance(lesions, LesionRules) else lesions
    try:
        rules = build(LesionRules, table or {})
    except RecordError as error:
        raise ChallengeEvalError(f"lesions: {error}") from error
    if problems := list(rules.problems()):
        raise ChallengeEvalError(" ".join(problems))
    if rules.needs_stored_values and labels not in (None, [1]):
        raise ChallengeEvalError(
            f"With lesions of the kind {rules.kind!r}, all values form one region, so labels can only be [1]."
        )
    return rules


def check_distances(nsd_mm: float, added_path_mm: float, penalty_mm: float | None) -> None:
    if penalty_mm is not None and not 0 < penalty_mm < math.inf:
        raise ChallengeEvalError(f"penalty_mm must be finite and above 0, not {penalty_mm}.")
    if not nsd_mm >= 0:  # refuses NaN too
        raise ChallengeEvalError(f"nsd_tolerance_mm must be 0 or more, not {nsd_mm}.")
    if not 0 <= added_path_mm < math.inf:
        raise ChallengeEvalError(
            f"added_path_tolerance_mm must be finite and 0 or more, not {added_path_mm}."
        )
