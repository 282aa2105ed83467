"""Recognises DICOM files and the series that they belong to."""

import contextlib
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.errors import ChallengeEvalError, InputError
from ...geometry.grid import Array
from ..sources import Source, damaged

EXTENSIONS = (".dcm", ".dicom", ".ima")
_IDENTITY_TAGS = [
    "Modality",
    "Rows",
    "SeriesInstanceUID",
    "SeriesDescription",
    "FrameOfReferenceUID",
    "ReferencedFrameOfReferenceSequence",
    "ReferencedSeriesSequence",
]


@dataclass(frozen=True)
class Identity:
    modality: str
    has_pixels: bool
    series: str
    description: str
    frame_of_reference: str
    drawn_on: str  # the image series that a SEG or a structure set refers to

    @property
    def is_segmentation(self) -> bool:
        return self.modality in ("SEG", "RTSTRUCT")

    @property
    def is_image(self) -> bool:
        return self.has_pixels and self.modality not in ("SEG", "RTDOSE")


@contextlib.contextmanager
def parsing(source: Source) -> Iterator[None]:
    """pydicom parses lazily, and raises almost any exception on a damaged file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (ChallengeEvalError, MemoryError):
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
        raise damaged(source.name, f"it is not valid DICOM ({cause:.200})") from None


def is_dicom(source: Source) -> bool:
    """Scanners often name files by number or UID alone."""
    if source.name.lower().endswith(EXTENSIONS):
        return True
    with contextlib.suppress(InputError), source.open() as stream:
        return stream.read(132)[128:] == b"DICM"
    return False


def dataset_of(source: Source, **options: Any) -> Any:
    import pydicom  # slow to import, and most runs meet no DICOM

    with source.open() as stream:
        return pydicom.dcmread(stream, force=True, **options)


def identity_of(source: Source) -> Identity:
    return source.tree.remember(("dicom", source.name), lambda: _read_identity(source))


def series_of(source: Source) -> list[Source]:
    """The slices in this file's folder that share its series; only itself if it is no image."""
    if not is_dicom(source) or not identity_of(source).is_image:
        return [source]
    slices = []
    for other in source.tree.files_in(source.folder):
        with contextlib.suppress(InputError):
            if is_dicom(other) and identity_of(other) == identity_of(source):
                slices.append(other)
    return slices or [source]


def plane_steps(orientation: Any, pixel_spacing: Any) -> tuple[Array, Array, Array]:
    """The steps along a row and down a column in mm, and the plane's unit normal."""
    cosines = np.array(orientation, float).reshape(2, 3)
    along, down = cosines / np.linalg.norm(cosines, axis=1, keepdims=True)
    return along * float(pixel_spacing[1]), down * float(pixel_spacing[0]), np.cross(along, down)


def _read_identity(source: Source) -> Identity:
    with parsing(source):
        dataset = dataset_of(source, stop_before_pixels=True, specific_tags=_IDENTITY_TAGS)
        if "Modality" not in dataset:
            raise damaged(source.name, "it is not a DICOM image, SEG or structure set")
        nested = [
            element
            for keyword in _IDENTITY_TAGS[-2:]
            for item in dataset.get(keyword, ())
            for element in item.iterall()
        ]

        def referenced(keyword: str) -> str:
            return next((str(element.value) for element in nested if element.keyword == keyword), "")

        return Identity(
            str(dataset.Modality),
            "Rows" in dataset,
            str(dataset.get("SeriesInstanceUID", "")),
            str(dataset.get("SeriesDescription", "")),
            str(dataset.get("FrameOfReferenceUID", "")) or referenced("FrameOfReferenceUID"),
            referenced("SeriesInstanceUID"),
        )
