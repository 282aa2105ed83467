"""Writes CSV files. Numbers keep full precision, and users' text stays text."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from ..analysis.samples import OVERALL
from ..base.files import write_text
from ..base.names import fold_name

Rows = Iterator[Sequence[object]]  # the headings first
_BYTE_ORDER_MARK = "\ufeff"  # without it, Excel takes UTF-8 for its own code page and garbles accents
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_OVERALL_TITLE = "overall"


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    """Writes the rows as UTF-8, whole or not at all. None becomes an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    for row in rows:
        writer.writerow(map(_never_a_formula, row))
    content = text.getvalue()
    write_text(path, content if content.isascii() else _BYTE_ORDER_MARK + content)


def region_cell(region: str) -> str:
    """A structure that is called "overall" must not pass for the overall mean."""
    if region == OVERALL:
        return _OVERALL_TITLE
    if fold_name(region) == _OVERALL_TITLE:
        return f"{region} (structure)"
    return region


def _never_a_formula(cell: object) -> object:
    """A spreadsheet would run a team's name such as "=1+1", unless an apostrophe comes first."""
    if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS):
        return f"'{cell}"
    return cell
