"""Reads any table of one value per team and case, as `rank` takes it, and this program's own tables."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..cases.details import SUBJECT
from ..formats.tables import Table, read_table
from ..geometry.grid import Array
from . import own_tables
from .criterion import Criterion
from .scoreboard import Scoreboard
from .table_columns import Names
from .table_details import case_details
from .table_numbers import read_numbers

_TEAM_COLUMNS = ("team", "algorithm", "alg_name")
_KNOWN_COLUMNS = ("case", "value", "task", *_TEAM_COLUMNS)  # any other may describe the cases
_VALUE = "value"  # the key of a table's one criterion


@dataclass(frozen=True, eq=False, kw_only=True)
class _Rows:
    """Whom and what some of a table's rows are about."""

    file_name: str
    lines: Array
    teams: Names
    cases: Names
    details: dict[str, Names]  # the other columns, by their titles

    def part(self, rows: Array) -> "_Rows":
        return _Rows(
            file_name=self.file_name,
            lines=self.lines[rows],
            teams=self.teams.of_rows(rows),
            cases=self.cases.of_rows(rows),
            details={title: column.of_rows(rows) for title, column in self.details.items()},
        )

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.teams.distinct), len(self.cases.distinct)

    @property
    def pairs(self) -> Array:
        """Each row's place in a flattened (teams, cases) array."""
        return self.teams.codes * len(self.cases.distinct) + self.cases.codes


def read_scoreboards(path: Path, lower_is_better: bool) -> dict[str, Scoreboard]:
    """Reads a scoreboard for each task. A table without tasks has one, whose name is empty.

    A row that is left out or has no value counts as a failure. In `scores.csv` and `regions.csv`, each
    metric is a task.
    """
    table = read_table(path, ["case"], ["value", "status"], _TEAM_COLUMNS)
    if not table.lines:
        raise ChallengeEvalError(f"{table.name}: it has no rows below its headings.")
    if quantities := own_tables.read_quantities(table, lower_is_better):
        return _boards_of_own_table(table, quantities)
    if "value" not in table.columns:
        raise ChallengeEvalError(f"{table.name}: no row has the column heading 'value'.")
    values = read_numbers(table, "value")
    all_rows = _read_rows(table, _KNOWN_COLUMNS)
    boards = {}
    for task, chosen in _tasks(table).groups().items():
        rows = all_rows.part(chosen)
        _check_rows(rows, rows.pairs)
        by_pair = np.full(rows.shape, np.nan)
        by_pair.flat[rows.pairs] = values[chosen]
        boards[task] = _scoreboard(rows, Criterion.of_values(_VALUE, by_pair, not lower_is_better))
    return boards


def _boards_of_own_table(table: Table, quantities: Sequence[own_tables.Quantity]) -> dict[str, Scoreboard]:
    all_rows = _read_rows(table, [*_KNOWN_COLUMNS, *own_tables.value_columns(table)])
    regions = Names.of(table.cells["region"])
    tasks = _tasks(table)
    boards = {}
    for quantity in quantities:
        for task, chosen in tasks.of_rows(quantity.rows).groups().items():
            in_table = quantity.rows[chosen]
            rows = all_rows.part(in_table)
            places = rows.pairs * len(regions.distinct) + regions.codes[in_table]
            _check_rows(rows, places * len(quantities) + quantity.scored_metrics[chosen])
            criterion = quantity.criterion(_VALUE, chosen, rows.pairs, rows.shape)
            name = ", ".join(filter(None, [task, quantity.key if len(quantities) > 1 else ""]))
            boards[name] = _scoreboard(rows, criterion, is_from_a_run=True)
    return boards


def _tasks(table: Table) -> Names:
    return Names.of(table.cells.get("task", [""] * len(table.lines)))


def _read_rows(table: Table, known_columns: Collection[str]) -> _Rows:
    team_column = next(column for column in _TEAM_COLUMNS if column in table.columns)
    details = {}
    for column, heading in table.columns.items():
        if column not in known_columns:
            details[SUBJECT if column == SUBJECT else heading] = Names.of(table.cells[column])
    return _Rows(
        file_name=table.name,
        lines=np.array(table.lines),
        teams=Names.of(table.cells[team_column]),
        cases=Names.of(table.cells["case"]),
        details=details,
    )


def _check_rows(rows: _Rows, places: Array) -> None:
    """No two rows may have the same place."""
    is_unnamed = rows.teams.is_among("") | rows.cases.is_among("")
    if is_unnamed.any():
        line = rows.lines[is_unnamed.argmax()]
        raise ChallengeEvalError(
            f"{rows.file_name}, line {line}: its team or case is empty. Fill in or remove it."
        )
    is_repeated = np.ones(len(places), bool)
    is_repeated[np.unique(places, return_index=True)[1]] = False
    if is_repeated.any():
        row = int(is_repeated.argmax())
        raise ChallengeEvalError(
            f"{rows.file_name}, line {rows.lines[row]}: {rows.teams[row]} has a second value for case "
            f"{rows.cases[row]}. Keep one row for each, or tell them apart in a 'task' column."
        )
    limits.check_count(rows.file_name, len(rows.teams.distinct), limits.MAX_TEAMS, "teams")
    limits.check_count(rows.file_name, len(rows.cases.distinct), limits.MAX_ENTRIES, "cases")


def _scoreboard(rows: _Rows, criterion: Criterion, *, is_from_a_run: bool = False) -> Scoreboard:
    details = case_details(rows.file_name, rows.cases, rows.details, rows.lines)
    return Scoreboard(
        teams=tuple(rows.teams.distinct),
        cases=tuple(rows.cases.distinct),
        criteria=(criterion,),
        details=details,
        unused_columns=tuple(title for title in rows.details if title not in details[rows.cases[0]]),
        is_from_a_run=is_from_a_run,
    )
