"""Brings a protocol of an earlier format, as parsed from TOML or JSON, to today's."""

from typing import Any

from ..base.parsing import RecordError
from .protocol import FORMAT_VERSION


def upgrade_protocol(table: dict[str, Any]) -> dict[str, Any]:
    """Returns the table in today's format. Few files state their version, so this goes by their keys."""
    table = dict(table)
    if table.get("format_version") == 1:
        table["format_version"] = FORMAT_VERSION
    display = table.get("display")
    if isinstance(display, dict) and "modalities" in display:  # where format 1 has them
        if "modalities" in table:
            raise RecordError("it has both 'modalities' and 'display.modalities'. Keep only the first.")
        table["display"] = dict(display)
        table["modalities"] = table["display"].pop("modalities")
    return table
