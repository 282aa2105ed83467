"""A slice with its outlines, small enough to embed in a report."""

import base64
import io
import itertools
from dataclasses import dataclass

import numpy as np
from PIL import Image

from ...base.palette import SURROUNDING_HEXES
from ...geometry.grid import Array
from ...geometry.orientation import PLANE_AXES
from ...geometry.volume import Volume
from ..windows import Window, grey_window
from .slices import Slice

_MOST_PIXELS = 288
_BRIGHTEST_GREY = 235
_JPEG_QUALITY = 80


@dataclass(frozen=True, kw_only=True)
class OtherOutlines:
    """Those of a structure that is only there for orientation."""

    region: str
    reference: str
    prediction: str


@dataclass(frozen=True, kw_only=True)
class Section:
    """What one slice shows. The outlines are SVG paths along voxel edges, from the top left corner."""

    jpeg_base64: str = ""  # empty without an image
    reference: str = ""
    prediction: str = ""
    others: tuple[OtherOutlines, ...] = ()
    offset: int = 0  # in slices, from the one through the error

    @property
    def size_in_bytes(self) -> int:
        """Of this slice alone."""
        of_others = sum(len(other.reference) + len(other.prediction) for other in self.others)
        return len(self.jpeg_base64) + len(self.reference) + len(self.prediction) + of_others


@dataclass(frozen=True, kw_only=True)
class Thumbnail(Section):
    """The slice through an error."""

    region: str
    plane: str
    columns: int
    rows: int
    width_mm: float
    height_mm: float
    top: str  # the patient's side at the top edge, as a letter
    left: str
    mark: tuple[float, ...]  # the error's column and row
    silhouette: str = ""  # "reference" or "prediction", if that lies in other slices and is seen through them
    slice_mm: float = 0.0  # from one slice to the next
    neighbours: tuple[Section, ...] = ()
    close_ups: tuple["CloseUp", ...] = ()  # of the pair's lesions, the worst first

    @property
    def sections(self) -> list[Section]:
        """This slice among its neighbours."""
        return sorted([self, *self.neighbours], key=lambda section: section.offset)

    @property
    def other_hexes(self) -> dict[str, str]:
        """The colour of each other structure, which is the same on every slice."""
        names = []
        for section in (self, *self.neighbours):
            names += [other.region for other in section.others]
        return dict(zip(dict.fromkeys(names), itertools.cycle(SURROUNDING_HEXES)))


@dataclass(frozen=True, kw_only=True)
class CloseUp:
    """The slice through one lesion."""

    number: int
    status: str
    picture: Thumbnail

    @property
    def lesion(self) -> tuple[str, int]:
        """Its region and its number, which tell it from the pair's other lesions."""
        return self.picture.region, self.number


class Backdrop:
    """An image under one grey window, which is chosen on the slice `shown`."""

    def __init__(self, image: Volume | None, shown: Slice, most_pixels: int = _MOST_PIXELS) -> None:
        self._image = image
        self._most_pixels = most_pixels
        self._window: Window = grey_window(_values(image, shown), image) if image else (0, 1)

    def jpeg_base64(self, shown: Slice) -> str:
        """Empty without an image."""
        if self._image is None:
            return ""
        black, white = self._window
        brightness = np.clip((_values(self._image, shown) - black) / (white - black), 0, 1)
        picture = Image.fromarray((brightness * _BRIGHTEST_GREY).astype(np.uint8))
        picture.thumbnail((self._most_pixels, self._most_pixels))
        stream = io.BytesIO()
        picture.save(stream, "JPEG", quality=_JPEG_QUALITY, optimize=True)
        return base64.b64encode(stream.getvalue()).decode()


def draw(shown: Slice, region: str, mark_lps: tuple[float, ...], backdrop: Backdrop) -> Thumbnail:
    """The image and the mark, as yet without outlines."""
    spacing_mm = shown.grid.spacing_mm
    return Thumbnail(
        region=region,
        plane=list(PLANE_AXES)[shown.axis],
        columns=shown.columns,
        rows=shown.rows,
        width_mm=float(shown.columns * spacing_mm[shown.column_axis]),
        height_mm=float(shown.rows * spacing_mm[shown.row_axis]),
        slice_mm=float(spacing_mm[shown.axis]),
        top=shown.top_side[0].upper(),
        left=shown.left_side[0].upper(),
        jpeg_base64=backdrop.jpeg_base64(shown),
        mark=shown.column_and_row(mark_lps),
    )


def _values(image: Volume, shown: Slice) -> Array:
    sampled = shown.picture(image.sampled_on(shown.grid, order=1))
    return np.nan_to_num(sampled.astype(float), posinf=0, neginf=0)
