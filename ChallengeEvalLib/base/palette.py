"""The colours of every picture. None of the pairs relies on telling red from green."""

import colorsys
from collections.abc import Iterable

import numpy as np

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
# Signed error, from minus the scale (too small) to plus the scale (too large).
ERROR_HEXES = ("#1b4fd8", "#7fb2f5", "#f4f4f4", "#fbad5c", "#d9400a")
TOO_SMALL_HEX, TOO_LARGE_HEX = "#2f7bff", "#ff6a13"  # as fills on a grey image

_D65_WHITE = 0.9505, 1.0, 1.089
_XYZ_TO_SRGB = (3.2406, -1.5372, -0.4986), (-0.9689, 1.8758, 0.0415), (0.0557, -0.204, 1.057)


def rgb(colour: str) -> tuple[float, ...]:
    """Red, green and blue, from 0 to 1."""
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))


def hex_of(channels: Iterable[float | str | bytes], full_scale: float = 1.0) -> str:
    """A stored colour as #rrggbb. A damaged one gives "", since no score depends on it."""
    try:
        red, green, blue = (round(255 * float(channel) / full_scale) for channel in channels)
        return "#" + bytes((red, green, blue)).hex()
    except (TypeError, ValueError, OverflowError):
        return ""


def hex_of_dicom_lab(stored: Iterable[float]) -> str:
    """As `hex_of`, from DICOM's CIELab values, which run from 0 to 65535."""
    try:
        lightness, a, b = np.array(stored, float) / 65535 * (100, 255, 255) - (0, 128, 128)
    except (TypeError, ValueError):
        return ""
    roots = (lightness + 16) / 116 + np.array([a / 500, 0, -b / 200])
    xyz = np.where(roots > 6 / 29, roots**3, (roots - 4 / 29) * 108 / 841) * _D65_WHITE
    linear = np.clip(np.dot(_XYZ_TO_SRGB, xyz), 0, 1)
    return hex_of(np.where(linear > 0.0031308, 1.055 * linear ** (1 / 2.4) - 0.055, 12.92 * linear))


def looks_like_reference(colour: str) -> bool:
    """Whether an outline in this colour could be taken for the reference's yellow one."""
    hue, saturation, brightness = colorsys.rgb_to_hsv(*rgb(colour))
    return 38 <= 360 * hue <= 68 and saturation > 0.3 and brightness > 0.6


def team_hex(position: int) -> str:
    """The colour of the team at that position in the record. Later teams get lighter and darker shades."""
    cycle, index = divmod(position, len(TEAM_HEXES))
    plain = np.array(rgb(TEAM_HEXES[index]))
    shades = plain, 0.55 * plain + 0.45, 0.65 * plain
    return hex_of(shades[cycle % len(shades)])
