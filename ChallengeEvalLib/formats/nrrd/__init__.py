"""NRRD, attached or detached, and Slicer's `.seg.nrrd` with its names, layers and cropped extent."""

from ...geometry.grid import Array
from ...geometry.stored import StoredImage
from ..detached import open_voxel_data
from ..grids import checked_grid, size_in_3d
from ..headers import check_dimensions
from ..sources import Source
from ..voxels import as_layers
from .data import decode_voxels
from .header import Header
from .segments import placed_as_in_slicer, read_legend, uncropped_grid
from .space import read_space


def read_data_file_name(source: Source) -> str:
    """The name of the header's data file as it is written; '' if the voxels follow the header."""
    with source.open() as stream:
        return Header(source.name, stream).data_file_name


def read(source: Source) -> StoredImage:
    """Reads a NRRD file. Axes that are not spatial become layers."""
    name = source.name
    with source.open() as stream:
        header = Header(name, stream)
        [dimensions] = header.whole_numbers("dimension", count=1)
        check_dimensions(name, dimensions)
        size = header.whole_numbers("sizes", count=dimensions)
        space = read_space(header, dimensions)
        only_foreground = source.is_mask and dimensions == len(space.axes) == 3
        with open_voxel_data(source, stream, header.data_file_name, read_data_file_name) as data:
            voxels = decode_voxels(header, data, size, only_foreground=only_foreground)
    spatial_size = [size[axis] for axis in space.axes]
    grid = checked_grid(name, size_in_3d(spatial_size), placed_as_in_slicer(header, space.ijk_to_lps))
    layers = as_layers(name, _spatial_axes_last(voxels.array, space.axes), voxels.part_of(grid))
    return StoredImage(
        name=name,
        extent=uncropped_grid(header, grid),
        layers=layers,
        legend=read_legend(header, len(layers)),
        is_2d=len(space.axes) == 2,
        cropped_from=grid if voxels.start else None,
    )


def _spatial_axes_last(voxels: Array, spatial_axes: list[int]) -> Array:
    """A view with the other axes first, and then k, j and i. Axes are numbered as in the header."""
    in_header_order = voxels.T
    other_axes = [axis for axis in range(voxels.ndim) if axis not in spatial_axes]
    return in_header_order.transpose(other_axes + spatial_axes[::-1])
