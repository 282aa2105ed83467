"""SimpleITK's and NiBabel's images, read as their saved files would be. It imports neither package."""

import sys
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.findings import Code
from ..base.limits import ANY_IMAGE
from ..geometry.grid import LPS_TO_RAS, Array
from ..geometry.stored import StoredImage
from . import nifti
from .grids import checked_grid, ijk_matrix, size_in_3d
from .headers import check_dimensions, check_size
from .voxels import Voxels, as_layers


def is_image(thing: object) -> bool:
    """Whether it has a geometry of its own, as the images of SimpleITK, ITK and NiBabel have."""
    return hasattr(thing, "GetSpacing") or hasattr(thing, "dataobj")


def read_in_memory(name: str, image: object) -> StoredImage:
    """Raises InputError for anything but a usable SimpleITK or NiBabel image."""
    # Whoever has such an image has imported its package.
    sitk = sys.modules.get("SimpleITK")
    if sitk and isinstance(image, sitk.Image):
        return _read_simpleitk(name, image, sitk.GetArrayViewFromImage(image))
    spatial_images = sys.modules.get("nibabel.spatialimages")
    if spatial_images and isinstance(image, spatial_images.SpatialImage):
        return _read_nibabel(name, image)
    raise InputError(
        Code.FORMAT_UNSUPPORTED,
        f"{name}: its type is {type(image).__name__}. Give a SimpleITK image, a NiBabel image or the path "
        "of a saved file. For arrays, use score_arrays.",
    )


def _read_simpleitk(name: str, image: Any, voxels: Array) -> StoredImage:
    dimensions = image.GetDimension()
    if voxels.ndim > dimensions:  # a voxel's components, which become layers
        voxels = np.moveaxis(voxels, -1, 0)
    direction = np.reshape(image.GetDirection(), (dimensions, dimensions))
    steps = (direction * image.GetSpacing())[:3, :3]
    ijk_to_lps = ijk_matrix(list(steps.T), np.array(image.GetOrigin()[:3]))
    return _stored(name, voxels, image.GetSize(), ijk_to_lps)


def _read_nibabel(name: str, image: Any) -> StoredImage:
    voxels = np.asarray(image.dataobj).T
    if hasattr(image.header, "get_xyzt_units"):
        return _read_nifti(name, image, voxels)
    affine = image.header.get_best_affine() if image.affine is None else image.affine
    return _stored(name, voxels, image.shape, LPS_TO_RAS @ affine)


def _read_nifti(name: str, image: Any, voxels: Array) -> StoredImage:
    native = _checked(name, voxels, image.shape)
    # A new image brings a copy of the header into line with the affine, as saving does.
    header = type(image)(image.dataobj, image.affine, image.header).header
    fields = {key: header[key] for key in ("pixdim", "xyzt_units", "qform_code", "sform_code")}
    fields["srow"] = np.array([header[f"srow_{axis}"] for axis in "xyz"])
    fields["quatern"] = np.array([header[f"quatern_{part}"] for part in "bcd"])
    fields["qoffset"] = np.array([header[f"qoffset_{axis}"] for axis in "xyz"])
    contents = [extension.get_content() for extension in header.extensions]
    is_2d = native.ndim == 2
    in_3d = native[np.newaxis] if is_2d else native
    return nifti.as_stored(
        name,
        Voxels(in_3d),
        size=in_3d.shape[::-1],
        header=fields,
        extensions=b"".join(content for content in contents if isinstance(content, bytes)),
        is_2d=is_2d,
        label_step=_label_step(image.dataobj),
    )


def _label_step(data: Any) -> float:
    """A loaded image's voxels are still in its file, and only that proxy knows their scale."""
    scale = getattr(data, "slope", 1), getattr(data, "inter", 0)
    if scale == (1, 0) or data.dtype.kind not in "iu":
        return 0.0
    return abs(float(data.slope))


def _stored(name: str, voxels: Array, size: tuple[int, ...], ijk_to_lps: Array) -> StoredImage:
    """`size` is in (i, j, k) order, and `voxels` in the reverse."""
    native = _checked(name, voxels, size)
    grid = checked_grid(name, size_in_3d(size), ijk_to_lps)
    return StoredImage(name=name, extent=grid, layers=as_layers(name, native, grid), is_2d=len(size) == 2)


def _checked(name: str, voxels: Array, size: tuple[int, ...]) -> Array:
    """The voxels in this machine's byte order. Raises InputError if no file could hold them."""
    if voxels.dtype.kind not in "biuf":
        message = f"{name}: its voxels are colours or complex numbers. Give it one number per voxel."
        raise InputError(Code.FORMAT_UNSUPPORTED, message)
    check_dimensions(name, len(size))
    check_size(name, size, voxels.dtype, ANY_IMAGE)
    return voxels.astype(voxels.dtype.newbyteorder("="), copy=False)
