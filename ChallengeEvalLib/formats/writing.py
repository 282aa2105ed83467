"""Writes images and masks, through SimpleITK."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ..base.errors import ChallengeEvalError
from ..base.files import replacing
from ..base.palette import rgb
from ..geometry.grid import Array, Grid
from ..geometry.segmentation import Segment
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume

_FASTEST_COMPRESSION = 1


def write_volume(volume: Volume, path: Path, is_2d: bool = False) -> None:
    """Writes one volume in the format that the extension names. With `is_2d`, its first slice."""
    image = _itk_image(volume.voxels, volume.grid, is_2d=is_2d)
    _write(image, path, header_fields={})


def write_labels(stored: StoredImage, folder: Path, stem: str, extension: str = ".nrrd") -> Path:
    """Writes a mask on its whole grid, and returns the file's path.

    It gets `extension` only where that loses nothing: a mask with a legend becomes a Slicer
    segmentation, and one on a sheared grid becomes NRRD, since ITK does not write shear to NIfTI.
    """
    grid = stored.with_covering_extent().extent
    if stored.legend:
        extension = ".seg.nrrd"
    elif _is_sheared(grid):
        extension = ".nrrd"
    path = folder / f"{stem}{extension}"

    header_fields = {}
    for index, segment in enumerate(stored.legend):
        header_fields.update(_segment_fields(index, segment, grid))
    image = _itk_image(_stacked_layers(stored, grid), grid, is_2d=stored.is_2d)
    _write(image, path, header_fields)
    return path


def _is_sheared(grid: Grid) -> bool:
    return bool(np.count_nonzero(grid.steps_mm) > 3)  # more than the diagonal


def _stacked_layers(stored: StoredImage, grid: Grid) -> Array:
    """The voxels on `grid`. Several layers lie along a fourth, last axis."""
    layers = [layer.placed_on(grid) for layer in stored.layers]
    if not layers:
        return np.zeros(grid.shape, np.uint8)
    if len(layers) == 1:
        return layers[0]
    return np.stack(layers, axis=-1)


def _segment_fields(index: int, segment: Segment, grid: Grid) -> dict[str, str]:
    """The lines by which the header of a `.seg.nrrd` describes one segment."""
    prefix = f"Segment{index}"
    index_ranges = [f"0 {length - 1}" for length in reversed(grid.shape)]
    fields = {
        f"{prefix}_ID": str(index),
        f"{prefix}_Name": " ".join(segment.title.splitlines()),
        f"{prefix}_Layer": str(segment.layer),
        f"{prefix}_LabelValue": str(segment.value),
        f"{prefix}_Extent": " ".join(index_ranges),
    }
    if segment.colour:
        red, green, blue = rgb(segment.colour)
        fields[f"{prefix}_Color"] = f"{red:.4f} {green:.4f} {blue:.4f}"
    return fields


def _itk_image(voxels: Array, grid: Grid, *, is_2d: bool) -> Any:
    """SimpleITK takes the array in (k, j, i) order, and its geometry in (i, j, k) order."""
    import SimpleITK as sitk

    has_layers = voxels.ndim == 4
    spacing_mm = grid.spacing_mm[::-1]
    direction = grid.direction[:, ::-1]
    origin_mm = grid.origin_mm
    if is_2d:
        voxels = voxels[0]
        spacing_mm = spacing_mm[:2]
        direction = direction[:2, :2]
        origin_mm = origin_mm[:2]
    image = sitk.GetImageFromArray(voxels, isVector=has_layers)
    image.SetSpacing(spacing_mm.tolist())
    image.SetOrigin(origin_mm.tolist())
    image.SetDirection(direction.ravel().tolist())
    return image


def _write(image: Any, path: Path, header_fields: Mapping[str, str]) -> None:
    import SimpleITK as sitk

    for key, value in header_fields.items():
        image.SetMetaData(key, value)
    try:
        if path.suffix == ".mhd":  # its header names its data file, so it cannot be renamed afterwards
            path.parent.mkdir(parents=True, exist_ok=True)
            sitk.WriteImage(image, str(path))
        else:
            with replacing(path) as draft:
                sitk.WriteImage(image, str(draft), useCompression=True, compressionLevel=_FASTEST_COMPRESSION)
    except RuntimeError as error:
        cause = str(error).splitlines()[-1]  # the lines before it point into ITK's source
        raise ChallengeEvalError(f"{path}: it cannot be written. {cause}") from None
