"""Reads a table's column of values as spreadsheets write numbers, and refuses what is ambiguous."""

import re
from collections.abc import Sequence

import numpy as np

from ..base.errors import ChallengeEvalError
from ..base.names import fold_name
from ..formats.tables import Table
from ..geometry.grid import Array

_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "inf")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
# As in 1,250,000.5
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<separator>[ ',.])\d{3}((?P=separator)\d{3})*((?P<mark>[.,])\d+)?")
# As in 1,250, which could be 1250 or 1.25
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}%?")


def read_numbers(table: Table, column: str) -> Array:
    """The number in each row of that column, or NaN where it has none. 50 % is 0.5."""
    return parse_numbers(
        table.cells[column], lines=table.lines, file_name=table.name, delimiter=table.delimiter
    )


def parse_numbers(cells: Sequence[str], *, lines: Sequence[int], file_name: str, delimiter: str) -> Array:
    """As `read_numbers`, for these cells in those lines of a file."""

    def unclear(row: int, cause: str) -> ChallengeEvalError:
        return ChallengeEvalError(
            f"{file_name}, line {lines[row]}: the value {cells[row]!r:.40} {cause}. Write it as in 1234.5."
        )

    all_digits = []
    for row, cell in enumerate(cells):
        digits = cell if _NUMBER.fullmatch(cell) else _digits(cell)
        if digits is None:
            raise unclear(row, "is not a plain number")
        all_digits.append(digits)

    other_mark = "," if _decimal_mark(all_digits, delimiter) == "." else "."
    values = np.empty(len(cells))
    for row, digits in enumerate(all_digits):
        if other_mark in digits:
            raise unclear(row, "could hold a decimal mark or a thousands separator")
        value = float(digits.replace(",", ".").removesuffix("%"))
        values[row] = value / 100 if digits.endswith("%") else value
    return values


def _digits(cell: str) -> str | None:
    """Without plain thousands separators, but with its own decimal mark and any per cent sign."""
    text = fold_name(cell).replace("−", "-")
    if text in _NO_VALUE:
        return "nan"
    digits = _remove_grouping(text.removesuffix("%").strip())
    if not _NUMBER.fullmatch(digits):
        return None
    return f"{digits}%" if text.endswith("%") else digits


def _remove_grouping(text: str) -> str:
    """Removes thousands separators that cannot be decimal marks.

    Those are spaces, apostrophes, and any that a different mark follows.
    """
    grouped = _GROUPED.fullmatch(text)
    if grouped is None:
        return text
    separator = grouped["separator"]
    has_other_mark = grouped["mark"] not in (None, separator)
    if separator in " '" or has_other_mark:
        return text.replace(separator, "")
    return text


def _decimal_mark(all_digits: Sequence[str], delimiter: str) -> str:
    """The mark that some number shows to be decimal, or else the one that goes with the delimiter."""
    for mark in ".,":
        for digits in all_digits:
            if mark in digits and not _AMBIGUOUS.fullmatch(digits):
                return mark
    return "," if delimiter == ";" else "."
