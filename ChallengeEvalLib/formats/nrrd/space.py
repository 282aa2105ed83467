"""Which axes of a NRRD file are spatial, and where they lie in the patient."""

import re
from dataclasses import dataclass

import numpy as np

from ...geometry.grid import Array
from ..grids import ijk_matrix
from ..headers import parse_numbers
from ..refusals import damaged
from .header import Header

_SIGNS_TO_LPS = {
    "ras": (-1, -1, 1),
    "right-anterior-superior": (-1, -1, 1),
    "las": (1, -1, 1),
    "left-anterior-superior": (1, -1, 1),
}
_MM_PER_UNIT = {"m": 1000.0, "cm": 10.0, "um": 1e-3, "µm": 1e-3, "micron": 1e-3, "microns": 1e-3}
_SPATIAL_KINDS = ("domain", "space", "???", "none")
_DIRECTION = re.compile(r"\([^()]*\)|none")
_QUOTED_UNIT = re.compile(r'"([^"]*)"')
_FEWEST_COMPONENTS = 2
_MOST_COMPONENTS = 4  # the fourth is time


@dataclass(frozen=True, kw_only=True)
class Space:
    """A file's spatial axes, and their place."""

    axes: list[int]  # i, j and, unless it is 2D, k; numbered as in the header, fastest first
    ijk_to_lps: Array  # in mm


def read_space(header: Header, dimensions: int) -> Space:
    """The spatial axes from the header's directions, or else its spacings. Only the first three count."""
    if "spacedirections" in header.fields:
        return _from_directions(header, dimensions)
    return _from_spacings(header, dimensions)


def _from_directions(header: Header, dimensions: int) -> Space:
    directions = _DIRECTION.findall(header.fields["spacedirections"])
    axes = []
    for axis, direction in enumerate(directions):
        # Some writers give a list axis a direction of NaNs.
        if direction != "none" and "nan" not in direction:
            axes.append(axis)
    axes = axes[:3]
    if len(directions) != dimensions or len(axes) < 2:
        raise damaged(header.name, "its space directions do not match its dimension")
    steps = []
    for axis in axes:
        steps.append(_parse_vector(header.name, "space directions", directions[axis]))
    written_origin = header.fields.get("spaceorigin", "(0,0,0)")
    origin = _parse_vector(header.name, "space origin", written_origin)
    return Space(axes=axes, ijk_to_lps=_to_lps_mm(header) @ ijk_matrix(steps, origin))


def _from_spacings(header: Header, dimensions: int) -> Space:
    """Without directions, the axes are those of the patient."""
    kinds = header.lower_case("kinds").split()
    axes = []
    for axis in range(dimensions):
        if axis >= len(kinds) or kinds[axis] in _SPATIAL_KINDS:
            axes.append(axis)
    axes = axes[:3]
    if len(axes) < 2:
        raise damaged(header.name, "it has fewer than two spatial axes")
    spacings = _number_per_axis(header, "spacings", dimensions, unset=1)
    starts = _number_per_axis(header, "axismins", dimensions, unset=0)
    steps = list(np.diag(spacings[axes]))
    return Space(axes=axes, ijk_to_lps=_to_lps_mm(header) @ ijk_matrix(steps, starts[axes]))


def _number_per_axis(header: Header, field: str, dimensions: int, unset: int) -> Array:
    """`unset` stands in for NaN, and for every axis if the field is lacking."""
    if field not in header.fields:
        return np.full(dimensions, float(unset))
    text = header.lower_case(field).replace("nan", str(unset))
    return np.array(parse_numbers(header.name, field, text, kind=float, count=dimensions))


def _parse_vector(name: str, field: str, text: str) -> Array:
    """The two or three spatial components of a text like `(0.5,0,0)`."""
    written_count = text.count(",") + 1
    count = min(max(written_count, _FEWEST_COMPONENTS), _MOST_COMPONENTS)
    without_punctuation = re.sub(r"[(),]", " ", text)
    components = parse_numbers(name, field, without_punctuation, kind=float, count=count)
    return np.array(components[:3])


def _to_lps_mm(header: Header) -> Array:
    """The 4 x 4 matrix from the file's own space and unit, which are LPS and mm unless it says otherwise."""
    mm_per_unit = 1.0
    first_unit = _QUOTED_UNIT.search(header.lower_case("spaceunits"))
    if first_unit:
        mm_per_unit = _MM_PER_UNIT.get(first_unit[1], 1.0)
    space_name = header.lower_case("space").removesuffix("-time")
    signs = _SIGNS_TO_LPS.get(space_name, (1, 1, 1))
    factors = np.array(signs) * mm_per_unit
    return np.diag([*factors, 1])
