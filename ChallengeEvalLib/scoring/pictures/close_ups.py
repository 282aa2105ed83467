"""A small picture of each of a pair's worst lesions, with the outlines of its own region alone."""

from dataclasses import replace

from ...geometry.volume import Volume
from ...metrics.lesions.rows import lesion_masks
from ...results.lesions import MOST_SHOWN, lesions_worst_first
from ..measurement import MeasuredRegion, Measurement
from .outlines import outline
from .slices import Slice, shown_axis, square_slice
from .thumbnail import Backdrop, CloseUp, draw

_MOST_PIXELS = 144
_LARGEST_BYTES = 2**15  # the outline of noise is not worth keeping


def close_ups(measurement: Measurement, image: Volume | None, plane: str) -> tuple[CloseUp, ...]:
    """The worst first. There are none under a protocol without lesions."""
    axis = shown_axis(measurement.split.reference, plane)
    drawn = []
    for result, lesion in lesions_worst_first(measurement.results)[:MOST_SHOWN]:
        region = measurement.regions[result.region]
        masks = lesion_masks(region.comparison.lesions, lesion.number)
        box = Volume(masks.reference, region.label_pair.grid.part(masks.first, masks.reference.shape))
        shown = square_slice(measurement.extent, box, lesion.lps_mm, axis)
        plain = draw(shown, result.region, lesion.lps_mm, Backdrop(image, shown, _MOST_PIXELS))
        reference, prediction = _outlines(region, shown)
        picture = replace(plain, reference=reference, prediction=prediction)
        if picture.size_in_bytes <= _LARGEST_BYTES:
            drawn.append(CloseUp(number=lesion.number, status=lesion.status, picture=picture))
    return tuple(drawn)


def _outlines(region: MeasuredRegion, shown: Slice) -> tuple[str, str]:
    """Where stored values set lesions apart, the edges between those that touch are drawn too."""
    label_pair = region.label_pair
    masks = label_pair.reference, label_pair.prediction
    outlines = []
    for labels, values in zip(masks, region.comparison.stored_values or masks, strict=True):
        is_region = shown.picture_of(labels, label_pair.grid) == region.label
        outlines.append(outline(shown.picture_of(values, label_pair.grid) * is_region))
    reference, prediction = outlines
    return reference, prediction
