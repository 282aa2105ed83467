"""The colours of every picture. None of the pairs relies on telling red from green."""

import colorsys
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

REFERENCE_HEX = "#ffd92f"
PREDICTION_HEX = "#ff4fd8"
MARK_HEX = "#00ffd5"
NOT_SCORED_HEX = "#9aa5b1"
# These show on a white plot and on a dark image alike.
TEAM_HEXES = (
    "#12b5cb",
    "#e83fc4",
    "#55b13b",
    "#8a70ff",
    "#f0524f",
    "#8d99a6",
    "#b98a5a",
    "#00a383",
)
# Neighbours in this list differ most. None is the reference's yellow, or an error's orange or blue.
STRUCTURE_HEXES = (
    "#ff4fd8",
    "#4be36b",
    "#35d7ff",
    "#ff5c6c",
    "#b18cff",
    "#ffa8c5",
    "#1fb89a",
    "#d24dff",
    "#a8f0e0",
    "#e6d5ff",
)
# For the structures around the one that a report's picture is about. None is near yellow or magenta.
SURROUNDING_HEXES = ("#4be36b", "#35d7ff", "#ff7a45", "#9d9bff", "#e8e8e8", "#14a58b")
# Signed error, from minus the scale (too small) to plus the scale (too large).
ERROR_HEXES = ("#1b4fd8", "#7fb2f5", "#f4f4f4", "#fbad5c", "#d9400a")
# As fills on a grey image.
TOO_SMALL_HEX = "#2f7bff"
TOO_LARGE_HEX = "#ff6a13"

_YELLOW_HUES_DEGREES = (38, 68)
_LEAST_YELLOW_SATURATION = 0.3
_LEAST_YELLOW_BRIGHTNESS = 0.6

# DICOM stretches L*, a* and b* each over the range of 16 bits.
_DICOM_FULL_SCALE = 65535
_LAB_LOWEST = (0, -128, -128)
_LAB_RANGES = (100, 255, 255)
_D65_WHITE = (0.9505, 1.0, 1.089)
_XYZ_TO_LINEAR_RGB = (
    (3.2406, -1.5372, -0.4986),
    (-0.9689, 1.8758, 0.0415),
    (0.0557, -0.204, 1.057),
)


def rgb(colour: str) -> tuple[float, ...]:
    """The red, green and blue of #rrggbb, from 0 to 1."""
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))


def hex_of(channels: Iterable[float | str | bytes], full_scale: float = 1.0) -> str:
    """A stored red, green and blue as #rrggbb. A damaged colour gives "", since no score depends on it."""
    try:
        red, green, blue = (round(255 * float(channel) / full_scale) for channel in channels)
        return "#" + bytes((red, green, blue)).hex()
    except (TypeError, ValueError, OverflowError):
        return ""


def hex_of_dicom_lab(stored: Iterable[float]) -> str:
    """As `hex_of`, from DICOM's CIELab values, which run from 0 to 65535."""
    try:
        shares = np.array(stored, float) / _DICOM_FULL_SCALE
        lightness, green_to_red, blue_to_yellow = shares * _LAB_RANGES + _LAB_LOWEST
    except (TypeError, ValueError):
        return ""
    xyz = _lab_to_xyz(lightness, green_to_red, blue_to_yellow)
    return hex_of(_xyz_to_srgb(xyz))


def looks_like_reference(colour: str) -> bool:
    """Whether an outline in this colour could be taken for the reference's yellow one."""
    hue, saturation, brightness = colorsys.rgb_to_hsv(*rgb(colour))
    lowest_hue, highest_hue = _YELLOW_HUES_DEGREES
    is_yellow = lowest_hue <= 360 * hue <= highest_hue
    is_vivid = saturation > _LEAST_YELLOW_SATURATION and brightness > _LEAST_YELLOW_BRIGHTNESS
    return is_yellow and is_vivid


def team_hex(position: int) -> str:
    """The colour of the team at that position in the record. Later teams get lighter and darker shades."""
    cycle, index = divmod(position, len(TEAM_HEXES))
    plain = np.array(rgb(TEAM_HEXES[index]))
    lighter = 0.55 * plain + 0.45
    darker = 0.65 * plain
    shades = (plain, lighter, darker)
    return hex_of(shades[cycle % len(shades)])


def _lab_to_xyz(lightness: float, green_to_red: float, blue_to_yellow: float) -> NDArray[np.float64]:
    """The inverse of CIELab's definition: a cube, which near black gives way to a straight line."""
    root_of_y = (lightness + 16) / 116
    roots = root_of_y + np.array([green_to_red / 500, 0, -blue_to_yellow / 200])
    near_black = (roots - 4 / 29) * 108 / 841
    return np.where(roots > 6 / 29, roots**3, near_black) * _D65_WHITE


def _xyz_to_srgb(xyz: NDArray[np.float64]) -> NDArray[np.float64]:
    """By sRGB's matrix and gamma curve. A colour that sRGB lacks is clipped."""
    linear = np.clip(np.dot(_XYZ_TO_LINEAR_RGB, xyz), 0, 1)
    curved = 1.055 * linear ** (1 / 2.4) - 0.055
    near_black = 12.92 * linear
    return np.where(linear > 0.0031308, curved, near_black)
