"""Writes images and segmentations."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ..base.errors import ChallengeEvalError
from ..base.files import replacing
from ..base.palette import rgb
from ..geometry.grid import Array, Grid
from ..geometry.stored import StoredImage
from ..geometry.volume import Volume


def write_volume(volume: Volume, path: Path, is_2d: bool = False) -> None:
    """In the format that the extension names."""
    _write(volume.voxels, volume.grid, path, {}, is_2d)


def write_labels(stored: StoredImage, folder: Path, stem: str, extension: str = ".nrrd") -> Path:
    """The whole grid, as a Slicer segmentation if there are names, and otherwise in the given format."""
    grid = stored.with_covering_extent().extent
    layers = [layer.placed_on(grid) for layer in stored.layers] or [np.zeros(grid.shape, np.uint8)]
    fields: dict[str, str] = {}
    for index, segment in enumerate(stored.legend):
        described = {"ID": index, "Name": " ".join(segment.title.splitlines())}
        described |= {"Layer": segment.layer, "LabelValue": segment.value}
        described["Extent"] = " ".join(f"0 {length - 1}" for length in grid.shape[::-1])
        if segment.colour:
            described["Color"] = " ".join(f"{channel:.4f}" for channel in rgb(segment.colour))
        fields |= {f"Segment{index}_{key}": str(value) for key, value in described.items()}
    is_sheared = np.count_nonzero(grid.steps_mm) > 3  # which ITK does not write to NIfTI
    path = folder / f"{stem}{'.seg.nrrd' if fields else '.nrrd' if is_sheared else extension}"
    _write(np.stack(layers, axis=-1) if len(layers) > 1 else layers[0], grid, path, fields, stored.is_2d)
    return path


def _write(voxels: Array, grid: Grid, path: Path, fields: Mapping[str, str], is_2d: bool) -> None:
    import SimpleITK as sitk

    count = 2 if is_2d else 3
    image = sitk.GetImageFromArray(voxels[0] if is_2d else voxels, isVector=voxels.ndim == 4)
    image.SetSpacing(grid.spacing_mm[::-1][:count].tolist())
    image.SetOrigin(grid.origin_mm[:count].tolist())
    image.SetDirection(grid.direction[:, ::-1][:count, :count].ravel().tolist())
    for key, value in fields.items():
        image.SetMetaData(key, value)
    try:
        if path.suffix == ".mhd":  # its header names its data file, so it cannot be renamed afterwards
            path.parent.mkdir(parents=True, exist_ok=True)
            sitk.WriteImage(image, str(path))
        else:
            with replacing(path) as draft:
                sitk.WriteImage(image, str(draft), True, 1)
    except RuntimeError as error:
        raise ChallengeEvalError(f"{path}: it cannot be written. {str(error).splitlines()[-1]}") from None
