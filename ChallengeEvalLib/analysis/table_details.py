"""Finds the columns of a long table that describe its cases, such as their subject or their vendor."""

from collections.abc import Mapping

import numpy as np

from ..base.errors import ChallengeEvalError
from ..cases.details import SUBJECT
from ..geometry.grid import Array
from .table_columns import Names

_FirstLines = dict[str, dict[str, int]]  # by case, the line in which each of its texts first occurs


def case_details(
    file_name: str, cases: Names, columns: Mapping[str, Names], lines: Array
) -> dict[str, dict[str, str]]:
    """By case, then title. A column describes the cases only if no two teams' rows differ in it."""
    details: dict[str, dict[str, str]] = {case: {} for case in cases.distinct}
    for title, column in columns.items():
        lines_by_case = _first_lines(cases, column, lines)
        disputed = [case for case, first_lines in lines_by_case.items() if len(first_lines) > 1]
        if not disputed:
            for case in cases.distinct:
                details[case][title] = next(iter(lines_by_case[case]), "")
        elif title == SUBJECT:
            subjects = ", ".join(sorted(lines_by_case[disputed[0]]))
            raise ChallengeEvalError(f"{file_name}: case {disputed[0]} has several subjects ({subjects}).")
        elif _is_meant_for_subgroups(lines_by_case):
            places = [f"{cell!r:.40} in line {line}" for cell, line in lines_by_case[disputed[0]].items()]
            raise ChallengeEvalError(
                f"{file_name}: the {title} of case {disputed[0]} is {' but '.join(places[:2])}. Correct one, "
                "or remove the column if it does not describe the cases."
            )
    return details


def _first_lines(cases: Names, column: Names, lines: Array) -> _FirstLines:
    _, first_rows = np.unique(cases.codes * len(column.distinct) + column.codes, return_index=True)
    lines_by_case: _FirstLines = {case: {} for case in cases.distinct}
    for row in np.sort(first_rows).tolist():
        if column[row]:
            lines_by_case[cases[row]][column[row]] = int(lines[row])
    return lines_by_case


def _is_meant_for_subgroups(lines_by_case: _FirstLines) -> bool:
    """Whether the teams agree on most cases, and not only because nearly every cell says the same."""
    agreed = [next(iter(lines)) for lines in lines_by_case.values() if len(lines) == 1]
    return len(agreed) > len(lines_by_case) / 2 and len(set(agreed)) > 1
