"""Reads any table of one value per team and case, as `rank` takes it."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from ..base import limits
from ..base.errors import ChallengeEvalError
from ..base.names import fold_name, natural_order
from ..cases.details import SUBJECT
from ..formats.tables import Table, read_table
from .scoreboard import Criterion, Scoreboard

_TEAM_COLUMNS = ("team", "algorithm", "alg_name")
_NO_VALUE = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "inf")
_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,2})?", re.ASCII)
_GROUPED = re.compile(r"[+-]?\d{1,3}([ ',.])\d{3}(?:\1\d{3})*(?:([.,])\d+)?")
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def read_scoreboards(path: Path, lower_is_better: bool) -> dict[str, Scoreboard]:
    """By task. A row that is left out or has no value counts as a failure."""
    table = read_table(path, ["case"], ["value"], _TEAM_COLUMNS)
    team_column = next(column for column in _TEAM_COLUMNS if column in table.columns)
    others = [column for column in table.columns if column not in ("case", "value", "task", *_TEAM_COLUMNS)]
    values: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    notes: dict[str, dict[str, dict[str, set[str]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(set))
    )
    spellings: dict[tuple[str, str], str] = {}
    for (line, cells), value in zip(table.rows, _numbers(table), strict=True):
        cells = {key: spellings.setdefault((key, fold_name(cell)), cell) for key, cell in cells.items()}
        task, team, case = cells.get("task", ""), cells[team_column], cells["case"]
        if not team or not case:
            raise ChallengeEvalError(
                f"{table.name}, line {line}: its team or case is empty. Fill in or remove it."
            )
        if (team, case) in values[task]:
            raise ChallengeEvalError(
                f"{table.name}, line {line}: {team} has a second value for case {case}. Keep one row for "
                "each, or tell them apart in a 'task' column."
            )
        values[task][team, case] = value
        for column in others:
            notes[task][SUBJECT if column == SUBJECT else table.columns[column]][case].add(cells[column])
    if not values:
        raise ChallengeEvalError(f"{table.name}: it has no rows below its headings.")
    return {
        t: _scoreboard(table.name, values[t], notes[t], not lower_is_better)
        for t in sorted(values, key=natural_order)
    }


def _numbers(table: Table) -> list[float]:
    texts = {line: fold_name(cells["value"]).replace("−", "-") for line, cells in table.rows}
    digits = {line: text.removesuffix("%").strip() for line, text in texts.items() if text not in _NO_VALUE}
    digits = {line: _ungrouped(text) for line, text in digits.items()}
    for line, text in digits.items():
        if not _NUMBER.fullmatch(text):
            raise _unclear(table, line, texts[line], "is not a plain number")
    # A mark is surely decimal if it ever fails to look like a thousands separator, or suits the delimiter.
    decimal = {
        mark for mark in ".," for text in digits.values() if mark in text and not _THOUSANDS.fullmatch(text)
    }
    decimal = decimal or {"," if table.delimiter == ";" else "."}
    for line, text in digits.items():
        if ("," in text and decimal != {","}) or ("." in text and "." not in decimal):
            raise _unclear(table, line, texts[line], "could hold a decimal mark or a thousands separator")
    return [
        float(digits[line].replace(",", ".")) / (100 if text.endswith("%") else 1)
        if line in digits
        else np.nan
        for line, text in texts.items()
    ]


def _ungrouped(text: str) -> str:
    """Thousands separators are plain where a different decimal mark follows, or where they are spaces."""
    grouped = _GROUPED.fullmatch(text)
    is_plain = grouped and grouped[1] != grouped[2] and (grouped[2] or grouped[1] in " '")
    return text.replace(grouped[1], "") if grouped and is_plain else text


def _unclear(table: Table, line: int, text: str, cause: str) -> ChallengeEvalError:
    return ChallengeEvalError(
        f"{table.name}, line {line}: the value {text!r:.40} {cause}. Write it as in 1234.5."
    )


def _scoreboard(
    name: str,
    values: dict[tuple[str, str], float],
    notes: dict[str, dict[str, set[str]]],
    higher_is_better: bool,
) -> Scoreboard:
    teams, cases = (tuple(sorted(set(names), key=natural_order)) for names in zip(*values, strict=True))
    limits.check_count(name, len(teams), limits.MAX_TEAMS, "teams")
    limits.check_count(name, len(cases), limits.MAX_ENTRIES, "cases")
    table = np.array([[values.get((team, case), np.nan) for case in cases] for team in teams])
    for case, subjects in notes.get(SUBJECT, {}).items():
        if len(subjects - {""}) > 1:
            raise ChallengeEvalError(
                f"{name}: case {case} has several subjects ({', '.join(sorted(subjects))})."
            )
    # A column describes the cases only if it says the same for every team.
    columns = {
        title: cells for title, cells in notes.items() if all(len(c - {""}) < 2 for c in cells.values())
    }
    details = {case: {title: max(cells[case]) for title, cells in columns.items()} for case in cases}
    return Scoreboard(
        teams=teams,
        cases=cases,
        criteria=(Criterion.of_values("value", table, higher_is_better),),
        details=details,
    )
