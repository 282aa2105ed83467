"""Reads small tables as spreadsheets save them."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.names import fold_name

_DELIMITERS = (",", ";", "\t", "|")


class Row(NamedTuple):
    line: int  # its number in the file, from 1
    cells: dict[str, str]  # by folded heading; '' where the row ends early


@dataclass(frozen=True, kw_only=True)
class Table:
    name: str
    delimiter: str
    columns: dict[str, str]  # folded heading to the heading as written
    rows: list[Row]


@dataclass(frozen=True)
class _Line:
    number: int
    cells: list[str]


@dataclass(frozen=True, kw_only=True)
class _Split:
    """The text as one delimiter splits it."""

    delimiter: str
    headings: list[str]
    lines: list[_Line]  # those below the headings


def read_table(path: Path, *required: Sequence[str]) -> Table:
    """Reads a CSV file, whatever its delimiter, and skips blank rows and repeated headings.

    Each of `required` is a column, as the folded headings that it may have. The first row that has
    them all holds the headings; anything above it, such as a title, is left out.
    """
    split = _best_split(path, required)
    keys = [fold_name(heading) for heading in split.headings]
    for key, count in Counter(keys).items():
        if key and count > 1:
            raise ChallengeEvalError(f"{path.name}: two columns are headed {key!r}. Rename or remove one.")
    columns = dict(zip(keys, split.headings, strict=True))
    columns.pop("", None)

    rows = []
    for line in split.lines:
        surplus_cells = line.cells[len(keys) :]
        if any(surplus_cells):
            raise ChallengeEvalError(
                f"{path.name}, line {line.number}: it has more cells than there are headings. Put quotes "
                f"around text that holds {split.delimiter!r}."
            )
        padding = [""] * (len(keys) - len(line.cells))
        cells = dict(zip(keys, line.cells + padding, strict=False))
        rows.append(Row(line.number, cells))
    return Table(name=path.name, delimiter=split.delimiter, columns=columns, rows=rows)


def _best_split(path: Path, required: Sequence[Sequence[str]]) -> _Split:
    """Of the delimiters that reveal the required headings, takes the one that gives the most columns."""
    splits = []
    try:
        limits.check_count(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
        text = path.read_text(encoding="utf-8-sig")
        for delimiter in _DELIMITERS:
            split = _split(text, delimiter, required)
            if split is not None:
                splits.append(split)
    except UnicodeDecodeError:
        raise ChallengeEvalError(f"{path.name}: it is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except (OSError, csv.Error) as error:
        raise ChallengeEvalError(f"{path}: it cannot be read as a CSV table ({error}).") from None
    if not splits:
        raise ChallengeEvalError(f"{path.name}: no row has the column heading {_describe(required)}.")
    return max(splits, key=lambda split: len(split.headings))


def _split(text: str, delimiter: str, required: Sequence[Sequence[str]]) -> _Split | None:
    """None if no row has the required headings."""
    headings = None
    lines = []
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    for written_cells in reader:
        cells = [cell.strip() for cell in written_cells]
        if headings is None:
            if _has_headings(cells, required):
                headings = cells
        elif any(cells) and cells != headings:
            lines.append(_Line(reader.line_num, cells))
    if headings is None:
        return None
    return _Split(delimiter=delimiter, headings=headings, lines=lines)


def _has_headings(cells: list[str], required: Sequence[Sequence[str]]) -> bool:
    keys = set(map(fold_name, cells))
    return all(keys.intersection(synonyms) for synonyms in required)


def _describe(required: Sequence[Sequence[str]]) -> str:
    """As in: 'case' and 'team' or 'algorithm'."""
    columns = []
    for synonyms in required:
        columns.append(" or ".join(map(repr, synonyms)))
    return " and ".join(columns)
