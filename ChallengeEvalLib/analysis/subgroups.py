"""Divides the cases by each column of their details."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.errors import ChallengeEvalError
from ..base.names import natural_order
from ..cases.details import SUBJECT
from ..geometry.grid import Array
from .scoreboard import Scoreboard
from .table_numbers import parse_numbers

MOST_SUBGROUPS = 20  # a column of more different texts, such as a date or a comment, makes none
_MOST_SPARSE_NUMBERS = 5  # different ones that stay apart, even if most have a single case
_NOT_GIVEN = "not given"

Groups = dict[str, list[int]]  # the positions of the cases, by the subgroup's name


@dataclass(frozen=True, kw_only=True)
class Divisions:
    by_column: dict[str, Groups]
    too_varied: list[str]  # the columns that make no subgroups for that reason


def divide_cases(board: Scoreboard) -> Divisions:
    """Columns come in the order in which they first occur. One that says the same of all divides nothing."""
    columns = dict.fromkeys(column for details in board.details.values() for column in details)
    columns.pop(SUBJECT, None)
    by_column = {}
    too_varied = []
    for column in columns:
        cells = [board.details.get(case, {}).get(column, "") for case in board.cases]
        groups = _by_thirds(cells) or _by_name(cells)
        if len(groups) > MOST_SUBGROUPS:
            too_varied.append(column)
        elif len(groups) > 1:
            by_column[column] = groups
    return Divisions(by_column=by_column, too_varied=too_varied)


def _by_name(cells: Sequence[str]) -> Groups:
    groups: Groups = {}
    for position, cell in enumerate(cells):
        groups.setdefault(cell or _NOT_GIVEN, []).append(position)
    return {name: groups[name] for name in sorted(groups, key=natural_order)}


def _by_thirds(cells: Sequence[str]) -> Groups | None:
    """For a measurement, such as an age. None for text, and for a few numbers that recur, as codes do."""
    most_apart = min(max(len(cells) // 2, _MOST_SPARSE_NUMBERS), MOST_SUBGROUPS)
    if len(set(cells)) <= most_apart:
        return None
    try:
        numbers = parse_numbers(cells, lines=range(len(cells)), file_name="", delimiter=",")
    except ChallengeEvalError:
        return None
    is_given = ~np.isnan(numbers)
    if not is_given.any():
        return None
    thirds = np.searchsorted(_cuts(numbers[is_given]), numbers)
    groups = {}
    for third in np.unique(thirds[is_given]):
        positions = np.flatnonzero(is_given & (thirds == third))
        lowest = cells[positions[numbers[positions].argmin()]]
        highest = cells[positions[numbers[positions].argmax()]]
        groups[lowest if lowest == highest else f"{lowest} to {highest}"] = positions.tolist()
    if not is_given.all():
        groups[_NOT_GIVEN] = np.flatnonzero(~is_given).tolist()
    return groups


def _cuts(numbers: Array) -> list[float]:
    """The highest number of the first and of the second third. Equal numbers stay together."""
    ordered = np.sort(numbers)
    cuts = [ordered[math.ceil(len(ordered) * third / 3) - 1] for third in (1, 2)]
    below_highest = ordered[ordered < ordered[-1]].max(initial=ordered[0])
    return [min(cut, below_highest) for cut in cuts]  # or a common highest number would take in all
