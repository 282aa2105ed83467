"""What a command prints about the lesions of a whole data set."""

from collections.abc import Sequence

from ..analysis.pooled_lesions import PooledLesions
from ..analysis.rates import Rate
from ..base.names import counted
from ..report.lesion_tables import RATE_COLUMNS, size_classes, size_title
from ..report.numbers import Column
from .printing import MOST_ROWS, fitted, print_table, say

_WITH_INTERVALS = ("sensitivity", "precision")  # more would not fit a line


def print_lesions(pooled: Sequence[PooledLesions]) -> None:
    if not pooled:
        return
    say("Lesions of all cases, with 95 % intervals:")
    _print_rates(pooled[:MOST_ROWS])
    if len(pooled) > MOST_ROWS:
        say(f"lesion-summary.csv has {counted(len(pooled) - MOST_ROWS, 'more row')}.")
    failures = {entry.team: entry.failed_cases for entry in pooled if entry.failed_cases}
    for team, count in failures.items():
        say(f"{team} has no usable file in {counted(count, 'case')}, which flatters its precision and F1.")
    _print_sizes(pooled)
    unlisted = sum(entry.unlisted_false for entry in pooled)
    if unlisted:
        say(f"The smallest {unlisted:,} false lesions are counted, but have no row in lesions.csv.")


def _print_rates(pooled: Sequence[PooledLesions]) -> None:
    rows = [["Team", "Region", "Found", "False", *(column.heading for column in RATE_COLUMNS)]]
    for entry in pooled:
        counts = f"{entry.found} of {entry.found + entry.missed}", str(entry.false)
        rates = [_rate_text(entry.rates[column.key], column) for column in RATE_COLUMNS]
        rows.append([fitted(entry.team), fitted(entry.region), *counts, *rates])
    print_table(rows, left_aligned={0, 1})


def _print_sizes(pooled: Sequence[PooledLesions]) -> None:
    """Only the first team's, with a column for each size."""
    team = pooled[0].team
    of_team = [entry for entry in pooled if entry.team == team and entry.sensitivity_by_size][:MOST_ROWS]
    classes = size_classes(of_team)
    if not classes:
        return
    say(f"Lesions that {team} found, by size in mm3:")
    rows = [["Region", *map(size_title, classes)]]
    for entry in of_team:
        found = {
            size: f"{rate.numerator} of {rate.denominator}"
            for size, rate in entry.sensitivity_by_size.items()
        }
        rows.append([fitted(entry.region), *(found.get(size_class, "") for size_class in classes)])
    print_table(rows, left_aligned={0})


def _rate_text(rate: Rate, column: Column) -> str:
    if rate.interval is None or column.key not in _WITH_INTERVALS:
        return column.text(rate.value)
    return f"{column.text(rate.value)} ({column.interval_text(rate.interval)})"
