"""The slice through a pair's worst error, with both outlines, small enough to embed in a report."""

import base64
import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ..geometry.grid import Array, Grid
from ..geometry.orientation import PATIENT_SIDES, PLANE_AXES, plane_axis
from ..geometry.segmentation import Segmentation
from ..geometry.volume import Volume
from ..results.wording import worst_region
from .measurement import Measurement

_MARGIN_MM = 14.0
_MOST_PIXELS = 288
_AIR_HU = -900
_TELLING_SHARE = 0.1  # of a mask's largest section

Window = tuple[float, float]  # the values that show as black and as white
CT_WINDOWS: dict[str, Window] = {
    "Soft tissue": (-160, 240),
    "Liver": (-15, 135),
    "Lung": (-1350, 150),
    "Bone": (-450, 1050),
    "Brain": (0, 80),
}


@dataclass(frozen=True)
class Thumbnail:
    """Lengths are in voxels from the top left corner. The outlines are SVG paths along voxel edges."""

    region: str
    plane: str
    columns: int
    rows: int
    width_mm: float
    height_mm: float
    top: str  # the patient's side at the top edge, as a letter
    left: str
    jpeg_base64: str  # empty without an image
    reference: str
    prediction: str
    mark: tuple[float, ...]


def worst_slice(measured: Measurement, image: Volume | None, plane: str) -> Thumbnail | None:
    worst = worst_region([region.result for region in measured.structures.values()])
    if worst is None or worst.worst_error is None:
        return None
    extent = measured.extent
    masks = measured.regions[worst.region].masks()
    axis = _telling_axis(masks, worst.worst_error.lps_mm, shown_axis(measured.split.reference, plane))
    row_axis, column_axis = (other for other in range(3) if other != axis)
    window = _window(extent, masks[0], axis, np.rint(extent.to_index(worst.worst_error.lps_mm))[axis])
    upwards = row_axis == 0  # the standard order counts slices from the feet

    def flat(voxels: Array) -> Array:
        return voxels.squeeze(axis)[:: -1 if upwards else 1]

    outlines = [
        "".join(
            _outline(flat(Volume(getattr(label_pair, side), label_pair.grid).placed_on(window)))
            for label_pair in measured.split.scored
            if set(label_pair.names.values()) & set(measured.structures)
        )
        for side in ("reference", "prediction")
    ]
    rows, columns = window.shape[row_axis], window.shape[column_axis]
    row, column = (window.to_index(worst.worst_error.lps_mm) + 0.5)[[row_axis, column_axis]].round(1).tolist()
    return Thumbnail(
        worst.region,
        list(PLANE_AXES)[axis],
        columns,
        rows,
        float(columns * window.spacing_mm[column_axis]),
        float(rows * window.spacing_mm[row_axis]),
        PATIENT_SIDES[row_axis][upwards][0].upper(),
        PATIENT_SIDES[column_axis][0][0].upper(),
        _jpeg(flat(image.sampled_on(window, order=1)), image) if image else "",
        outlines[0],
        outlines[1],
        (column, rows - row if upwards else row),
    )


def shown_axis(standard: Segmentation, plane: str) -> int:
    """The axis to look along."""
    return int(np.argmin(standard.extent.shape)) if standard.is_2d else plane_axis(plane, standard.extent)


def _telling_axis(masks: tuple[Volume, Volume], point_lps: tuple[float, ...], usual: int) -> int:
    """An error across the slices leaves one mask out of its own slice. Another plane then shows both."""
    point = np.rint(masks[0].grid.to_index(point_lps)).astype(int)

    def shows_both(axis: int) -> bool:
        areas = [mask.voxels.sum(axis=tuple({0, 1, 2} - {axis})) for mask in masks]
        return all(area[point[axis]] >= _TELLING_SHARE * area.max() for area in areas)

    return next(filter(shows_both, (usual, 2, 1, 0)), usual)


def _window(extent: Grid, region: Volume, axis: int, slice_index: float) -> Grid:
    """One square slice around the region."""
    side_mm = np.delete(region.grid.spacing_mm * region.grid.shape, axis).max() + 2 * _MARGIN_MM
    shape = np.clip(np.ceil(side_mm / extent.spacing_mm), 1, 2 * max(*extent.shape, *region.grid.shape))
    start = region.start_in(extent) + (region.grid.shape - shape) // 2
    start[axis], shape[axis] = slice_index, 1
    return extent.part(start, shape)


def _outline(labels: Array) -> str:
    padded = np.pad(labels, 1)
    across = [f"M{start} {line}h{length}" for line, start, length in _edges(padded)]
    down = [f"M{line} {start}v{length}" for line, start, length in _edges(padded.T)]
    return "".join(across + down)


def _edges(padded: Array) -> list[list[int]]:
    """Line, start and length of each straight stretch between two rows of different labels."""
    changes = np.diff((padded[1:] != padded[:-1]).astype(np.int8), axis=1)
    (lines, starts), stops = np.nonzero(changes > 0), np.nonzero(changes < 0)[1]
    return np.column_stack([lines, starts, stops - starts]).tolist()


def is_ct(image: Volume) -> bool:
    """Whether it holds air in Hounsfield units."""
    sample = image.voxels[::4, ::4, ::4]
    return bool(np.count_nonzero(sample < _AIR_HU) > 0.01 * sample.size)


def ct_window(typical_hu: float) -> Window:
    """The usual window for tissue of this density."""
    if typical_hu < -500:
        return CT_WINDOWS["Lung"]
    return CT_WINDOWS["Bone" if typical_hu > 200 else "Soft tissue"]


def grey_window(nearby: Array, image: Volume) -> Window:
    """The values to show as black and white, given those around the structures."""
    darkest, middle, brightest = np.percentile(np.nan_to_num(nearby, posinf=0, neginf=0), (0.5, 50, 99.7))
    if is_ct(image):
        return ct_window(middle)
    return float(darkest), float(brightest if brightest > darkest else darkest + 1)


def _jpeg(values: Array, image: Volume) -> str:
    values = np.nan_to_num(values.astype(float), posinf=0, neginf=0)
    low, high = grey_window(values, image)
    grey = Image.fromarray((np.clip((values - low) / (high - low), 0, 1) * 235).astype(np.uint8))
    grey.thumbnail((_MOST_PIXELS, _MOST_PIXELS))
    stream = io.BytesIO()
    grey.save(stream, "JPEG", quality=80, optimize=True)
    return base64.b64encode(stream.getvalue()).decode()
