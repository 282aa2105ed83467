"""Reads small tables as spreadsheets save them."""

import csv
import io
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.names import fold_name
from . import workbooks

_DELIMITERS = (",", ";", "\t", "|")
_WORKBOOK_DELIMITER = ","  # the one that goes with the decimal points of its numbers
_UNREAD_WORKBOOKS = (".xls", ".xlsb", ".ods", ".numbers")
_ENCODINGS = ["utf_8", "utf_16", "cp1252", "mac_roman"]  # the last one fits any bytes


class Row(NamedTuple):
    line: int  # its number in the file, from 1
    cells: dict[str, str]  # by folded heading; '' where the row ends early


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    delimiter: str
    columns: dict[str, str]  # folded heading to the heading as written
    lines: list[int]  # each row's number in the file
    cells: dict[str, list[str]]  # each column, by its folded heading

    @property
    def rows(self) -> list[Row]:
        by_row = zip(self.lines, *self.cells.values(), strict=True)
        return [Row(line, dict(zip(self.cells, cells, strict=True))) for line, *cells in by_row]


_Line = tuple[int, list[str]]  # its number, and its cells


@dataclass(frozen=True, kw_only=True)
class _Split:
    """A sheet, or the text as one delimiter splits it."""

    delimiter: str
    headings: list[str]
    lines: Iterator[_Line]  # those below the headings, which are split only if they are asked for


def read_table(path: Path, *required: Sequence[str]) -> Table:
    """Reads a workbook, or a CSV file with any delimiter, and skips blank rows and repeated headings.

    Each of `required` is a column, as the folded headings that it may have. The first row that has
    them all holds the headings; anything above it, such as a title, is left out.
    """
    try:
        return _as_table(path.name, _best_split(path, required))
    except (OSError, csv.Error) as error:
        raise ChallengeEvalError(f"{path}: it cannot be read as a table ({error}).") from None


def _as_table(name: str, split: _Split) -> Table:
    keys = [fold_name(heading) for heading in split.headings]
    for key, count in Counter(keys).items():
        if key and count > 1:
            raise ChallengeEvalError(f"{name}: two columns are headed {key!r}. Rename or remove one.")
    width = len(keys)
    lines = []
    all_cells: list[str] = []  # row after row, as a list for each would take many times the file's size
    for number, cells in split.lines:
        if any(cells[width:]):
            raise ChallengeEvalError(
                f"{name}, line {number}: it has more cells than there are headings. Put quotes "
                f"around text that holds {split.delimiter!r}."
            )
        if workbooks.NOT_CALCULATED in cells:
            raise ChallengeEvalError(
                f"{name}, line {number}: a formula has no saved value. Open the file in a "
                "spreadsheet program, and save it."
            )
        lines.append(number)
        all_cells += cells[:width] + [""] * (width - len(cells))
    return Table(
        name=name,
        delimiter=split.delimiter,
        columns={key: heading for key, heading in zip(keys, split.headings, strict=True) if key},
        lines=lines,
        cells={key: all_cells[position::width] for position, key in enumerate(keys) if key},
    )


def _best_split(path: Path, required: Sequence[Sequence[str]]) -> _Split:
    """Of the ways to read it that reveal the required headings, takes the one with the most columns."""
    limits.check_count(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
    if path.suffix.lower() in _UNREAD_WORKBOOKS:
        raise ChallengeEvalError(f"{path.name}: this format cannot be read. Save it as .xlsx or CSV.")
    if path.suffix.lower() in workbooks.EXTENSIONS:
        splits = _split_sheets(path, required)
    else:
        splits = _split_text(path, required)
    if not splits:
        raise ChallengeEvalError(f"{path.name}: no row has the column heading {_describe(required)}.")
    return max(splits, key=lambda split: len(split.headings))


def _split_sheets(path: Path, required: Sequence[Sequence[str]]) -> list[_Split]:
    """The one sheet that has the required headings, if any has."""
    splits = {}
    for title, rows in workbooks.read_sheets(path).items():
        split = _split(iter(rows.items()), _WORKBOOK_DELIMITER, required)
        if split is not None:
            splits[title] = split
    if len(splits) > 1:
        titles = ", ".join(map(repr, splits))
        raise ChallengeEvalError(
            f"{path.name}: several sheets could be the table ({titles:.200}). Hide or remove all but one."
        )
    return [_with_room_for_notes(split) for split in splits.values()]


def _with_room_for_notes(split: _Split) -> _Split:
    """In a sheet, a cell to the right of the headings is a note, and no sign of a stray delimiter."""
    lines = ((number, cells[: len(split.headings)]) for number, cells in split.lines)
    return replace(split, lines=((number, cells) for number, cells in lines if any(cells)))


def _split_text(path: Path, required: Sequence[Sequence[str]]) -> list[_Split]:
    """One for each delimiter that reveals the required headings."""
    text = _decoded(path)
    splits = []
    for delimiter in _DELIMITERS:
        if delimiter in text or delimiter == _DELIMITERS[0]:  # a single column has none
            splits.append(_split(_lines(text, delimiter), delimiter, required))
    return [split for split in splits if split is not None]


def _lines(text: str, delimiter: str) -> Iterator[_Line]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, cells


def _decoded(path: Path) -> str:
    from charset_normalizer import from_bytes

    # A few names are too little to guess a language from, and guesses garble even UTF-8. With nothing to
    # sample, the first encoding that fits every byte is taken.
    matches = from_bytes(
        path.read_bytes(),
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    )
    return str(matches.best())


def _split(lines: Iterator[_Line], delimiter: str, required: Sequence[Sequence[str]]) -> _Split | None:
    """None if no row has the required headings."""
    for _, cells in lines:
        if len(cells) >= len(required) and _has_headings(cells, required):
            headings = [cell.strip() for cell in cells]
            return _Split(delimiter=delimiter, headings=headings, lines=_filled_rows(lines, headings))
    return None


def _filled_rows(lines: Iterator[_Line], headings: list[str]) -> Iterator[_Line]:
    for number, as_written in lines:
        cells = list(map(str.strip, as_written))
        if any(cells) and cells != headings:
            yield number, cells


def _has_headings(cells: list[str], required: Sequence[Sequence[str]]) -> bool:
    keys = set(map(fold_name, cells))
    return all(keys.intersection(synonyms) for synonyms in required)


def _describe(required: Sequence[Sequence[str]]) -> str:
    """As in: 'case' and 'team' or 'algorithm'."""
    columns = []
    for synonyms in required:
        columns.append(" or ".join(map(repr, synonyms)))
    return " and ".join(columns)
