"""The colours of every picture. None of the pairs relies on telling red from green."""

REFERENCE_HEX = "#ffd92f"
PREDICTION_HEX = "#ff4fd8"
TEAM_HEXES = ("#1f5fa8", "#d9600a", "#22303c", "#a13fb5", "#1aa3b8")  # on white
MARK_HEX = "#00ffd5"
OTHER_TEAM_HEXES = ("#35d7ff", "#b8c2cc", "#7f8cff", "#ff9d3c", "#9be564")
# Signed error, from minus the scale (too small) to plus the scale (too large).
ERROR_HEXES = ("#1b4fd8", "#7fb2f5", "#f4f4f4", "#fbad5c", "#d9400a")
TOO_SMALL_HEX, TOO_LARGE_HEX = "#2f7bff", "#ff6a13"  # as fills on a grey image


def rgb(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in bytes.fromhex(colour[1:]))
