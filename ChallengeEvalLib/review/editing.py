"""The structures that a reviewer starts a correction from, under the names that the table gives them."""

import contextlib
import math
from dataclasses import dataclass

import numpy as np

from ..base import limits
from ..base.errors import InputError
from ..geometry.grid import Grid
from ..geometry.segmentation import Segment, Segmentation
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume
from ..scoring.labels.matching import apply_label_map
from ..scoring.labels.values import Expectation, interpret
from ..scoring.regions.discs import NOT_SCORED, DiscSplitter, levels_of
from .opening import OpenCase


@dataclass(frozen=True, eq=False)
class EditableStructure:
    region: str
    saved_as: Segment  # the prediction's own label and name
    mask: Volume


def editable_structures(case: OpenCase, saved: StoredImage | None) -> list[EditableStructure]:
    """Those of the saved correction or else of the prediction, with an empty one for each that it lacks."""
    assert case.prediction
    start = case.prediction
    if saved:
        labels = np.unique(saved.layers[0].voxels).tolist()
        start = interpret(saved, Expectation(known_labels=labels))
    regions = _scored_titles(case)
    segments = sorted([*start.segments, *_lacking_labels(case, start)], key=lambda s: (s.layer, s.value))
    if case.protocol.regions.disc_levels:
        with contextlib.suppress(InputError):  # labels that name no levels stay as they are
            levels = _disc_levels(case, start)
            if levels is not None:
                return _labelled_discs(case, start, levels)
            if case.reference and isinstance(case.reference.splitter, DiscSplitter):
                return _divided_into_discs(start, case.reference.splitter)
    structures = [region.name for region in case.protocol.stated_regions if not region.part_of]
    if len(structures) == len(segments) == 1:
        regions = {segments[0].title: structures[0]}
    return [_structure(start, segment, regions.get(segment.title, segment.title)) for segment in segments]


def editable_extent(case: OpenCase) -> Grid:
    """The prediction's grid, grown to cover the reference's or the image's, since it may be cropped."""
    assert case.prediction
    own = case.prediction.extent
    if case.reference:
        whole = case.reference.segmentation.extent
    elif case.images:
        whole = next(iter(case.images.values())).grid
    else:
        return own
    if not own.overlaps(whole):  # misplaced, and the space between them could be vast
        return own
    corners = np.rint(own.to_index(whole.to_lps(whole.corners())))
    both = np.concatenate([corners, own.corners()])
    grown = own.part(both.min(axis=0), np.ptp(both, axis=0) + 1)
    return grown if math.prod(grown.shape) <= limits.MAX_VOXELS else own


def _structure(start: Segmentation, segment: Segment, region: str) -> EditableStructure:
    if segment in start.segments:
        mask = start.layers[segment.layer].mask_of(segment.value)
    else:
        mask = Volume.empty(start.extent)
    return EditableStructure(region, segment, mask)


def _scored_titles(case: OpenCase) -> dict[str, str]:
    """From the prediction's own titles, which may be bare numbers, to those under which they are scored."""
    if not (case.measured and case.prediction):
        return {}
    split = case.measured.split
    titles = {str(segment.number): segment.title for segment in split.reference.segments}
    scored = {(segment.layer, segment.value): segment.title for segment in split.prediction.segments}
    for own in case.prediction.segments:
        titles[own.title] = scored.get((own.layer, own.value), own.title)
    return titles


def _lacking_labels(case: OpenCase, start: Segmentation) -> list[Segment]:
    """What the file names or the reference has, but the prediction does not mark."""
    lacking = [segment for segment in start.legend if segment not in start.segments]
    rules = case.protocol.regions
    if case.reference and case.pair and not case.protocol.stated_regions and not rules.label_map:
        missed = {region.region for region in case.pair.regions if region.status == "missed"}
        has_names = bool(start.legend)
        known = {s.title if has_names else s.value for s in (*start.segments, *lacking)}
        for segment in case.reference.segmentation.segments:
            key = segment.title if has_names else segment.value
            if segment.title in missed and key not in known:
                lacking.append(Segment(0, segment.value, segment.name if has_names else ""))
    if not (lacking or start.segments):
        return [Segment(0, 1)]
    return lacking


def _disc_levels(case: OpenCase, start: Segmentation) -> dict[Segment, int] | None:
    """The level at which each segment is scored; None for a binary mask."""
    rules = case.protocol.regions
    levels = levels_of(apply_label_map(start, rules.label_map), rules.levels)
    if levels is None:
        return None
    by_label = {(segment.layer, segment.value): level for segment, level in levels.items()}
    return {own: by_label.get((own.layer, own.value), 0) for own in start.segments}


def _labelled_discs(
    case: OpenCase, start: Segmentation, levels: dict[Segment, int]
) -> list[EditableStructure]:
    rules = case.protocol.regions
    structures = []
    for level, name in enumerate(rules.levels, 1):
        segments = [segment for segment in levels if levels[segment] == level]
        if not segments and not rules.label_map:
            segments = [_label_of_missing_disc(level, name, levels)]
        structures += [_structure(start, segment, name) for segment in segments]
    for segment, level in levels.items():
        if not 1 <= level <= len(rules.levels):
            structures.append(_structure(start, segment, f"{segment.title}, {NOT_SCORED}"))
    return structures


def _label_of_missing_disc(level: int, name: str, levels: dict[Segment, int]) -> Segment:
    """Follows the prediction's own way: names, or numbers that count up or down the spine."""
    if any(segment.is_named for segment in levels):
        return Segment(0, 0, name)
    if all(segment.number == its_level for segment, its_level in levels.items()):
        return Segment(0, level)
    known, known_level = next(iter(levels.items()))
    return Segment(0, known.number + known_level - level)


def _divided_into_discs(start: Segmentation, splitter: DiscSplitter) -> list[EditableStructure]:
    """A binary mask, divided as it is for scoring. It is saved as one label again."""
    segment = next(iter(start.segments), Segment(0, 1))
    mask = _structure(start, segment, "").mask
    indices = np.argwhere(mask.voxels)
    names = [*splitter.names, NOT_SCORED]
    levels = np.zeros(mask.grid.shape, np.uint16)
    levels[tuple(indices.T)] = np.minimum(splitter.nearest_levels(mask.grid.to_lps(indices)), len(names))
    if levels.max() < len(names):
        names.remove(NOT_SCORED)
    divided = Volume(levels, mask.grid)
    return [EditableStructure(name, segment, divided.mask_of(level)) for level, name in enumerate(names, 1)]
