"""An image series, ordered by position. SimpleITK decodes the pixels, since it has every codec."""

import shutil
import tempfile
from pathlib import Path

import numpy as np

from ...base import limits
from ...base.errors import InputError
from ...base.findings import Code
from ...geometry.grid import SAME_PLACE_VOXELS, Array
from ...geometry.stored import StoredImage
from ...geometry.volume import Volume
from ..sources import Source
from ..voxels import checked_grid, ijk_matrix
from .files import dataset_of, parsing, plane_steps, series_of


def read(source: Source) -> StoredImage:
    name = f"{source.folder or source.tree.root.name} (DICOM series)"
    headers = {part: dataset_of(part, stop_before_pixels=True) for part in series_of(source)}
    first = next(iter(headers.values()))
    if int(first.get("NumberOfFrames") or 1) > 1:
        message = f"{source.name}: a multi-frame DICOM image cannot be read. Convert it to NIfTI or NRRD."
        raise InputError(Code.FORMAT_UNSUPPORTED, message)
    size = [int(first.Columns), int(first.Rows), len(headers)]
    for header in headers.values():
        limits.check_shape(name, [int(header.Columns), int(header.Rows), len(headers)], 4)
    along, down, normal = plane_steps(first.ImageOrientationPatient, first.PixelSpacing)
    positions = {part: np.array(header.ImagePositionPatient, float) for part, header in headers.items()}
    slices = sorted(positions, key=lambda part: positions[part] @ normal)
    origin = positions[slices[0]]
    step = normal * float(first.get("SliceThickness") or 1)
    if len(slices) > 1:
        step = (positions[slices[-1]] - origin) / (len(slices) - 1)
    strays = [np.linalg.norm(positions[part] - origin - index * step) for index, part in enumerate(slices)]
    if max(strays) >= SAME_PLACE_VOXELS * np.linalg.norm(step):
        raise InputError(
            Code.FORMAT_UNSUPPORTED,
            f"{name}: its {len(slices)} slices are not evenly spaced. Check for missing, damaged or "
            "repeated slices.",
        )
    grid = checked_grid(name, size, ijk_matrix([along, down, step], origin))
    with tempfile.TemporaryDirectory() as folder:
        voxels = np.stack([_pixels(part, Path(folder, "slice.dcm")) for part in slices])
    return StoredImage(name, grid, (Volume(voxels.reshape(grid.shape), grid),))


def _pixels(source: Source, copy: Path) -> Array:
    import SimpleITK as sitk

    with source.open() as stream, copy.open("wb") as file:
        shutil.copyfileobj(stream, file)
    with parsing(source):
        return sitk.GetArrayFromImage(sitk.ReadImage(str(copy), imageIO="GDCMImageIO"))
