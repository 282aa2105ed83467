"""RTSTRUCT. A voxel is inside when its centre is inside an odd number of its slice's contours."""

from collections import defaultdict
from typing import Any

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.findings import Code
from ...base.palette import hex_of
from ...geometry.grid import Array, Grid
from ...geometry.orientation import standard_grid
from ...geometry.segmentation import Segment
from ...geometry.stored import StoredImage
from ...geometry.volume import Volume
from ..sources import damaged

_CONTOUR_DATA = 0x30060050
_DISPLAY_COLOUR = 0x3006002A
_OFF_SLICE_VOXELS = 0.25


def read(name: str, dataset: Any, image: Grid) -> StoredImage:
    grid = standard_grid(image)
    titles = {int(item.ROINumber): str(item.ROIName).strip() for item in dataset.StructureSetROISequence}
    limits.check_count(name, len(titles), limits.MAX_LABELS, "structures")
    if "RTROIObservationsSequence" not in dataset and len(dataset.ROIContourSequence) < len(titles):
        raise damaged(name, "it ends before all of its structures' contours")
    contours = defaultdict(list)
    colours = {}
    for structure in dataset.ROIContourSequence:
        colours[structure.get("ReferencedROINumber")] = _colour(structure)
        for item in structure.get("ContourSequence", ()):
            if str(item.ContourGeometricType).startswith("CLOSED"):
                contours[int(structure.ReferencedROINumber)].append(grid.to_index(_points(name, item)))
    layers: list[Volume] = []
    legend, cut = [], []
    for number, title in titles.items():
        if not contours[number]:
            continue  # a point of interest, or a structure that nobody drew
        mask, is_cut = _rasterised(f"{name} ({title})", contours[number], grid)
        legend.append(Segment(len(layers), 1, title or f"ROI {number}", colours[number]))
        layers.append(mask)
        cut += [title] * is_cut
    message = f"{name}: contours beyond the image were cut off, in {', '.join(cut)}."
    findings = (Code.CONTOURS_CUT.finding(message),) if cut else ()
    return StoredImage(name, grid, tuple(layers), tuple(legend), is_collection=True, findings=findings)


def _colour(structure: Any) -> str:
    """From the raw text, since pydicom would refuse the whole file for a colour that is no number."""
    element = structure.get_item(_DISPLAY_COLOUR)
    channels = element.value if element is not None else ()
    return hex_of(channels.split(b"\\") if isinstance(channels, bytes) else channels, full_scale=255)


def _points(name: str, item: Any) -> Array:
    # Splitting the raw text is many times faster than pydicom's decimal objects.
    value = item.get_item(_CONTOUR_DATA).value
    points = np.array(value.strip(b"\0").split(b"\\") if isinstance(value, bytes) else value, float)
    if (
        points.size != 3 * int(item.NumberOfContourPoints)
        or not (np.abs(points) < limits.MAX_POSITION_MM).all()
    ):
        raise damaged(name, "a contour does not hold the points that it states")
    return points.reshape(-1, 3)


def _rasterised(name: str, contours: list[Array], grid: Grid) -> tuple[Volume, bool]:
    """The mask, and whether some of the contours lie beyond the grid. Contours are in voxel indices."""
    off_slice = np.max([np.abs(points - np.rint(points[0])).max(axis=0) for points in contours], axis=0)
    axis = int(off_slice.argmin())
    if off_slice[axis] > _OFF_SLICE_VOXELS:
        raise InputError(
            Code.IMAGE_NEEDED,
            f"{name}: its contours do not lie on the image's slices. Give the series that they were drawn "
            "on with --images.",
        )
    every = np.concatenate(contours)
    low, high = np.rint(every.min(axis=0)).astype(int), np.rint(every.max(axis=0)).astype(int) + 1
    is_cut = bool((low < -1).any() or (high > np.add(grid.shape, 1)).any())
    is_cut |= low[axis] < 0 or high[axis] > grid.shape[axis]
    low = np.clip(low, 0, np.subtract(grid.shape, 1))
    mask = np.zeros(np.clip(high, low + 1, grid.shape) - low, np.uint8)
    slices = np.moveaxis(mask, axis, 0)
    for points in contours:
        index = round(points[0, axis]) - low[axis]
        if 0 <= index < len(slices):
            # Rounding keeps a contour through voxel centres from falling either way by chance.
            slices[index] ^= _filled(np.round(np.delete(points - low, axis, axis=1), 3), slices.shape[1:])
    return Volume(mask, grid.part(low, mask.shape)), bool(is_cut)


def _filled(polygon: Array, shape: tuple[int, ...]) -> Array:
    """Each edge flips the pixels to its right in the rows that it crosses."""
    start, end = polygon, np.roll(polygon, -1, axis=0)
    first, after = (
        np.clip(np.ceil(pick(start[:, 0], end[:, 0])), 0, shape[0]) for pick in (np.minimum, np.maximum)
    )
    counts = (after - first).astype(int)
    edges = np.repeat(np.arange(len(polygon)), counts)
    rows = first[edges] + np.arange(edges.size) - np.repeat(np.cumsum(counts) - counts, counts)
    start, end = start[edges], end[edges]
    crossings = start[:, 1] + (rows - start[:, 0]) * (end[:, 1] - start[:, 1]) / (end[:, 0] - start[:, 0])
    flips = np.zeros((shape[0], shape[1] + 1), np.uint8)
    np.bitwise_xor.at(flips, (rows.astype(int), np.clip(np.ceil(crossings), 0, shape[1]).astype(int)), 1)
    return np.bitwise_xor.accumulate(flips, axis=1)[:, :-1]
