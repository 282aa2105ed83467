"""Reads a table's column of values as spreadsheets write numbers, and refuses what is ambiguous."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..base.errors import ChallengeEvalError
from ..base.names import fold_name
from ..formats.tables import Table

_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "inf")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
# As in 1,250,000.5
_GROUPED = re.compile(r"[+-]?\d{1,3}(?P<separator>[ ',.])\d{3}((?P=separator)\d{3})*((?P<mark>[.,])\d+)?")
# As in 1,250, which could be 1250 or 1.25
_AMBIGUOUS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True, kw_only=True)
class _Number:
    line: int
    text: str  # for messages
    digits: str  # without a per cent sign or plain thousands separators, but with its own decimal mark

    @property
    def value(self) -> float:
        value = float(self.digits.replace(",", "."))
        if self.text.endswith("%"):
            return value / 100
        return value


def read_numbers(table: Table, column: str) -> list[float]:
    """The number in each row of that column, or NaN where it has none. 50 % is 0.5."""
    numbers = []
    for line, cells in table.rows:
        text = fold_name(cells[column]).replace("−", "-")
        if text in _NO_VALUE:
            continue
        digits = _remove_grouping(text.removesuffix("%").strip())
        number = _Number(line=line, text=text, digits=digits)
        if not _NUMBER.fullmatch(digits):
            raise _unclear(table, number, "is not a plain number")
        numbers.append(number)

    mark = _decimal_mark(numbers, table.delimiter)
    other_mark = "," if mark == "." else "."
    for number in numbers:
        if other_mark in number.digits:
            raise _unclear(table, number, "could hold a decimal mark or a thousands separator")

    values_by_line = {number.line: number.value for number in numbers}
    return [values_by_line.get(line, math.nan) for line, _ in table.rows]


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


def _decimal_mark(numbers: Sequence[_Number], delimiter: str) -> str:
    """The mark that some number shows to be decimal, or else the one that goes with the delimiter."""
    for mark in ".,":
        for number in numbers:
            if mark in number.digits and not _AMBIGUOUS.fullmatch(number.digits):
                return mark
    return "," if delimiter == ";" else "."


def _unclear(table: Table, number: _Number, cause: str) -> ChallengeEvalError:
    return ChallengeEvalError(
        f"{table.name}, line {number.line}: the value {number.text!r:.40} {cause}. Write it as in 1234.5."
    )
