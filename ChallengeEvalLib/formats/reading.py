"""One module per file format. A new format is one reader and one entry in `READERS`.

NIfTI, MetaImage and NRRD are read here and not through ITK, which turns NaN into 0 and returns
garbage for data of the wrong length, both without an error. Tests hold these readers to SimpleITK.
"""

import hashlib
from collections.abc import Callable

from ..base.errors import InputError
from ..base.findings import Code
from ..geometry.grid import Grid
from ..geometry.stored import StoredImage
from . import dicom, metaimage, nifti, nrrd
from .detached import data_source
from .sources import Source

READERS: dict[str, Callable[[Source], StoredImage]] = {
    ".nii.gz": nifti.read,
    ".nii": nifti.read,
    ".mhd": metaimage.read,
    ".mha": metaimage.read,
    ".seg.nrrd": nrrd.read,
    ".seg.nhdr": nrrd.read,
    ".nrrd": nrrd.read,
    ".nhdr": nrrd.read,
}
_DATA_FILE_NAMERS: dict[object, Callable[[Source], str]] = {
    metaimage.read: metaimage.data_file_name,
    nrrd.read: nrrd.data_file_name,
}


def extension_of(file_name: str) -> str:
    """The image extension in lower case, or '' if it has none."""
    return next((known for known in (*READERS, *dicom.EXTENSIONS) if file_name.lower().endswith(known)), "")


def read_image(source: Source, frame: Callable[[], Grid | None] = lambda: None) -> StoredImage:
    """Any supported file. `frame` gives the image's grid, for the DICOM objects that lack their own."""
    if reader := READERS.get(extension_of(source.name)):
        return reader(source)
    if dicom.is_dicom(source):
        return dicom.read(source, frame)
    with source.open():
        raise InputError(
            Code.FORMAT_UNSUPPORTED,
            f"{source.name}: this is not a format that can be read. Save it as NIfTI, MetaImage or NRRD; "
            "of a header and a raw file, give the header.",
        )


def files_of(source: Source) -> list[Source]:
    """Every file that reading this one takes in."""
    reader = READERS.get(extension_of(source.name))
    if reader is None:
        return dicom.series_of(source)
    namer = _DATA_FILE_NAMERS.get(reader)
    if namer is None or not (written := namer(source)):
        return [source]
    return [source, data_source(source, written, namer)]


def sha256_of(source: Source) -> str:
    """The hash of the file, continued over its data file or the other slices of its series."""
    digest = hashlib.sha256()
    for part in files_of(source):
        with part.open() as stream:
            while chunk := stream.read(2**20):
                digest.update(chunk)
    return digest.hexdigest()
