"""DICOM SEG. Frames are placed by their position, in whatever order they come and whichever are left out."""

from typing import Any

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.findings import Code
from ...base.palette import hex_of_dicom_lab
from ...geometry.grid import SAME_PLACE_VOXELS, Array, Grid
from ...geometry.orientation import standard_grid
from ...geometry.segmentation import Segment
from ...geometry.stored import StoredImage
from ...geometry.volume import Volume
from ..voxels import checked_grid, ijk_matrix
from .files import plane_steps


def read(name: str, dataset: Any, image: Grid | None) -> StoredImage:
    plane = int(dataset.Rows), int(dataset.Columns)
    limits.check_count(name, plane[0] * plane[1] * int(dataset.NumberOfFrames), limits.MAX_VOXELS, "voxels")
    frames = list(dataset.PerFrameFunctionalGroupsSequence)
    pixels = dataset.pixel_array.reshape(len(frames), *plane)
    grid, slices = _placed_frames(name, dataset, frames, image)
    titles = {int(item.SegmentNumber): str(item.SegmentLabel).strip() for item in dataset.SegmentSequence}
    limits.check_count(name, len(titles), limits.MAX_LABELS, "segments")
    colours = {
        int(item.SegmentNumber): hex_of_dicom_lab(item.get("RecommendedDisplayCIELabValue", ()))
        for item in dataset.SegmentSequence
    }
    if dataset.SegmentationType == "LABELMAP":
        legend = tuple(Segment(0, n, title, colours[n]) for n, title in titles.items() if n)
        return StoredImage(name, _widened(grid, image), (_stacked(grid, slices, pixels),), legend)
    owners = np.array(
        [int(_group(dataset, f, "SegmentIdentificationSequence").ReferencedSegmentNumber) for f in frames]
    )
    layers: list[Volume] = []
    legend = ()
    for number, title in titles.items():
        layer = _stacked(grid, slices[owners == number], pixels[owners == number])
        if dataset.SegmentationType == "BINARY":
            crop = layer.cropped()
            layer, value = Volume(crop.voxels * np.min_scalar_type(number).type(number), crop.grid), number
        else:
            layer, value = Volume(layer.voxels / np.float32(dataset.MaximumFractionalValue), layer.grid), 1
        legend += (Segment(len(layers), value, title, colours[number]),)
        layers.append(layer)
    return StoredImage(name, _widened(grid, image), tuple(layers), legend)


def _group(dataset: Any, frame: Any, keyword: str) -> Any:
    return getattr(frame if keyword in frame else dataset.SharedFunctionalGroupsSequence[0], keyword)[0]


def _placed_frames(name: str, dataset: Any, frames: list[Any], image: Grid | None) -> tuple[Grid, Array]:
    """The grid that the frames span, and each frame's slice in it."""
    measures = _group(dataset, frames[0], "PixelMeasuresSequence")
    orientation = _group(dataset, frames[0], "PlaneOrientationSequence").ImageOrientationPatient
    along, down, normal = plane_steps(orientation, measures.PixelSpacing)
    positions = np.array(
        [_group(dataset, f, "PlanePositionSequence").ImagePositionPatient for f in frames], float
    )
    origin = positions[np.argmin(positions @ normal)]
    gaps = np.diff(np.unique(np.round(positions @ normal, 2)))
    # With empty frames left out, the gaps alone cannot give the spacing, so they are the last resort.
    spacings = [measures.get("SpacingBetweenSlices")]
    if image is not None:
        spacings.append(np.abs(normal @ (image.direction * image.spacing_mm)).max())
    spacings += [measures.get("SliceThickness"), gaps.min() if gaps.size else 1.0]
    for spacing in (abs(float(spacing)) for spacing in spacings if spacing):
        slices = np.rint((positions - origin) @ normal / spacing).astype(int)
        last = int(slices.max())
        step = (positions[slices.argmax()] - origin) / last if last else normal * spacing
        if np.linalg.norm(step - normal * spacing) * last < 0.01:
            step = normal * spacing
        strays = np.linalg.norm(positions - origin - slices[:, None] * step, axis=1)
        if max(strays.max(), abs(step @ normal - spacing) * last) < SAME_PLACE_VOXELS * spacing:
            size = [int(dataset.Columns), int(dataset.Rows), last + 1]
            limits.check_shape(name, size)
            return checked_grid(name, size, ijk_matrix([along, down, step], origin)), slices
    message = f"{name}: its frames do not lie on evenly spaced slices. Export it as NIfTI or NRRD."
    raise InputError(Code.FORMAT_UNSUPPORTED, message)


def _stacked(grid: Grid, slices: Array, pixels: Array) -> Volume:
    first = int(slices.min()) if slices.size else 0
    voxels = np.zeros((int(slices.max(initial=0)) + 1 - first, *grid.shape[1:]), pixels.dtype)
    for index, frame in zip(slices - first, pixels, strict=True):
        np.maximum(voxels[index], frame, out=voxels[index])
    return Volume(voxels, grid.part((first, 0, 0), voxels.shape))


def _widened(grid: Grid, image: Grid | None) -> Grid:
    """The frames cover only the slices in use; the image's grid restores the rest."""
    if image is None or standard_grid(image).offset_in(standard_grid(grid)) is None:
        return grid
    corners = np.rint(grid.to_index(image.to_lps(image.corners())))
    return grid.part(corners.min(axis=0), np.ptp(corners, axis=0) + 1)
