"""DICOM: image series, SEG objects and RTSTRUCT structure sets."""

from collections.abc import Callable

from ...base.errors import InputError
from ...base.findings import Code
from ...geometry.grid import Grid
from ...geometry.stored import StoredImage
from ..sources import Source
from . import rtstruct, seg, series
from .files import EXTENSIONS, Identity, dataset_of, identity_of, is_dicom, parsing, series_of

__all__ = ["EXTENSIONS", "Identity", "identity_of", "is_dicom", "read", "series_of"]


def read(source: Source, frame: Callable[[], Grid | None]) -> StoredImage:
    with parsing(source):
        modality = identity_of(source).modality
        if modality == "SEG":
            return seg.read(source.name, dataset_of(source), frame())
        if modality != "RTSTRUCT":
            return series.read(source)
        grid = frame()
        if grid is None:
            raise InputError(
                Code.IMAGE_NEEDED,
                f"{source.name}: a structure set holds only contours, and the image series that they were "
                "drawn on was not found. Put it beside this file, or give it with --images.",
            )
        return rtstruct.read(source.name, dataset_of(source), grid)
