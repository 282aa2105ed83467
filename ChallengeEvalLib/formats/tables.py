"""Reads small tables as spreadsheets save them."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.names import fold_name


@dataclass(frozen=True)
class Table:
    name: str
    delimiter: str
    columns: dict[str, str]  # folded heading to the heading as written
    rows: list[tuple[int, dict[str, str]]]  # line number, and cells by folded heading


def read_table(path: Path, *required: Sequence[str]) -> Table:
    """The rows below the first one that has a heading from each of the `required` groups."""
    try:
        limits.check_count(path.name, path.stat().st_size, limits.MAX_TEXT_BYTES, "bytes")
        text = path.read_text(encoding="utf-8-sig")
        tables = [table for delimiter in ",;\t|" if (table := _parsed(text, delimiter, required))]
    except UnicodeDecodeError:
        raise ChallengeEvalError(f"{path.name}: it is not UTF-8 text. Save it as 'CSV UTF-8'.") from None
    except (OSError, csv.Error) as error:
        raise ChallengeEvalError(f"{path}: it cannot be read as a CSV table ({error}).") from None
    if not tables:
        wanted = " and ".join(" or ".join(map(repr, group)) for group in required)
        raise ChallengeEvalError(f"{path.name}: no row has the column heading {wanted}.")
    heading, rows, delimiter = max(tables, key=lambda table: len(table[0]))
    keys = [fold_name(cell) for cell in heading]
    for key in filter(None, keys):
        if keys.count(key) > 1:
            raise ChallengeEvalError(f"{path.name}: two columns are headed {key!r}. Rename or remove one.")
    for line, cells in rows:
        if any(cells[len(keys) :]):
            raise ChallengeEvalError(
                f"{path.name}, line {line}: it has more cells than there are headings. Put quotes around "
                f"text that holds {delimiter!r}."
            )
    return Table(
        path.name,
        delimiter,
        {key: cell for key, cell in zip(keys, heading, strict=True) if key},
        [(line, dict(zip(keys, cells + [""] * len(keys), strict=False))) for line, cells in rows],
    )


def _parsed(
    text: str, delimiter: str, required: Sequence[Sequence[str]]
) -> tuple[list[str], list[tuple[int, list[str]]], str] | None:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    for position, (_, heading) in enumerate(rows):
        keys = [fold_name(cell) for cell in heading]
        if all(any(key in keys for key in group) for group in required):
            below = [(line, cells) for line, cells in rows[position + 1 :] if any(cells) and cells != heading]
            return heading, below, delimiter
    return None
