"""Draws one error of a pair: both outlines of its structure, and the other structures around it."""

from dataclasses import replace

import numpy as np

from ...base.palette import SURROUNDING_HEXES
from ...geometry.volume import Volume
from ...results.wording import Place, telling_place
from ..measurement import Measurement
from .outlines import outline
from .slices import Slice, shown_axis, square_slice, telling_axis
from .thumbnail import Backdrop, OtherOutlines, Section, Thumbnail, draw

_MOST_OTHERS = len(SURROUNDING_HEXES)  # on one slice


def worst_slice(measurement: Measurement, image: Volume | None, plane: str) -> Thumbnail | None:
    """Draws what the pair's headline names. None if both masks are empty."""
    place = telling_place(measurement.results)
    return draw_place(measurement, place, image, plane) if place else None


def draw_place(
    measurement: Measurement, place: Place, image: Volume | None, plane: str, neighbours: int = 0
) -> Thumbnail:
    """In `plane`, if that shows both masks. `neighbours` is the number of further slices on each side."""
    # A part is drawn as its whole, since its cut would look like a contour.
    structure = measurement.regions[place.region].region.part_of or place.region
    masks = measurement.regions[structure].masks()
    axis = telling_axis(masks, place, shown_axis(measurement.split.reference, plane))
    shown = square_slice(measurement.extent, masks[0], place.lps_mm, axis)
    backdrop = Backdrop(image, shown)
    outlines = _outlines(measurement, structure, masks, shown)
    thumbnail = replace(
        draw(shown, place.region, place.lps_mm, backdrop),
        reference=outlines.reference,
        prediction=outlines.prediction,
        others=outlines.others,
    )
    sections = []
    for offset in _offsets_in_the_image(measurement, place, axis, neighbours):
        moved = shown.moved(offset)
        outlines = _outlines(measurement, structure, masks, moved)
        sections.append(replace(outlines, jpeg_base64=backdrop.jpeg_base64(moved), offset=offset))
    return _with_silhouette(replace(thumbnail, neighbours=tuple(sections)), masks, shown)


def _offsets_in_the_image(measurement: Measurement, place: Place, axis: int, reach: int) -> list[int]:
    extent = measurement.extent
    own = round(extent.to_index(place.lps_mm)[axis])
    offsets = range(-reach, reach + 1)
    return [offset for offset in offsets if offset and 0 <= own + offset < extent.shape[axis]]


def _with_silhouette(thumbnail: Thumbnail, masks: tuple[Volume, Volume], shown: Slice) -> Thumbnail:
    """No slice through a far-away error meets the other mask, and one outline would look like a miss."""
    reference, prediction = masks
    if not thumbnail.reference and (path := outline(shown.silhouette_of(reference))):
        return replace(thumbnail, reference=path, silhouette="reference")
    if not thumbnail.prediction and (path := outline(shown.silhouette_of(prediction))):
        return replace(thumbnail, prediction=path, silhouette="prediction")
    return thumbnail


def _outlines(
    measurement: Measurement, structure: str, masks: tuple[Volume, Volume], shown: Slice
) -> Section:
    reference, prediction = (outline(shown.picture_of(mask.voxels, mask.grid)) for mask in masks)
    others = _other_outlines(measurement, structure, shown)
    return Section(reference=reference, prediction=prediction, others=others)


def _other_outlines(measurement: Measurement, structure: str, shown: Slice) -> tuple[OtherOutlines, ...]:
    """The largest on the slice. Regions that overlap one that is drawn are left out, as nested ones do."""
    if len(measurement.structures) == 1:
        return ()
    own = measurement.regions[structure].label_pair
    further = [label_pair for label_pair in measurement.split.scored if label_pair is not own]
    is_drawn = np.zeros((2, shown.rows, shown.columns), bool)
    found = []
    for label_pair in (own, *further):
        arrays = label_pair.reference, label_pair.prediction
        labels = np.stack([shown.picture_of(array, label_pair.grid) for array in arrays])
        if (is_drawn & (labels != 0)).any():
            continue
        is_drawn |= labels != 0
        for label, area in enumerate(np.bincount(labels.ravel()).tolist()):
            name = label_pair.names.get(label)
            if area and name != structure and name in measurement.structures:
                found.append((area, name, labels, label))
    found.sort(key=lambda entry: -entry[0])
    others = []
    for _, name, labels, label in found[:_MOST_OTHERS]:
        reference, prediction = map(outline, labels == label)
        others.append(OtherOutlines(region=name, reference=reference, prediction=prediction))
    return tuple(others)
