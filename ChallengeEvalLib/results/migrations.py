"""Brings a record of an earlier format, as parsed from JSON, to today's.

A key that is added with a default needs no step here. One that moves or changes its meaning does.
"""

from typing import Any

from ..protocols.migrations import upgrade_protocol


def upgrade_record(content: dict[str, Any]) -> dict[str, Any]:
    """Returns the record in today's format."""
    if content["format_version"] == 1:
        content = _from_format_1(content)
    return content


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """Format 1 names no ranking scheme. It gets the default, by which `evaluate` and `decide` ranked it."""
    return {**content, "format_version": 2, "protocol": upgrade_protocol(content["protocol"])}
