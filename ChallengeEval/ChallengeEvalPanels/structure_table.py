"""The open case's structures, each with its colour and its values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from ChallengeEvalLib.protocols.protocol import Protocol
from ChallengeEvalLib.report.numbers import Column, column
from ChallengeEvalLib.results.acceptance import OUTCOMES, Acceptance, check_region
from ChallengeEvalLib.results.record import PairResult, RegionResult
from ChallengeEvalLib.results.wording import error_in_words, structure_title
from ChallengeEvalLib.scene.exhibit import Exhibit
from ChallengeEvalLib.scene.lesions import most_faults_first

from .tables import fill_table, fit_columns, height_of_rows, mark_limit, select_row, set_row_italic, swatch

_BEFORE = "   before"
_LIMITS_COLUMN = 1
_COUNT_TITLES = {
    "lesion_tp": "Found",
    "lesion_fp": "False",
    "lesion_fn": "Missed",
    "lesion_count_error": "Count error",
}


@dataclass(frozen=True)
class _Row:
    region: str
    cells: list[str]
    acceptance: Acceptance | None = None


class StructureTable:
    def __init__(self, table: Any) -> None:
        self._table = table
        self._regions: list[str] = []  # by row; a corrected one has a second row

    @property
    def first(self) -> str:
        """The region in the first row, or ""."""
        return self._regions[0] if self._regions else ""

    @property
    def selected(self) -> str:
        """The region in the selected row, or ""."""
        if not self._table.selectedItems():
            return ""
        return self._regions[self._table.currentRow()]

    def select(self, region: str) -> None:
        """Selects the region's row, or nothing if it has none."""
        row = self._regions.index(region) if region in self._regions else None
        select_row(self._table, row)

    def fill(
        self, exhibit: Exhibit, *, before: PairResult | None, is_worst_first: bool, with_colours: bool
    ) -> None:
        """Lists the structures, and keeps the selection. A blinded table has only the names.

        `before` holds the values that a correction started from.
        """
        selected = self.selected
        pair = exhibit.case.pair
        if pair is None or exhibit.is_blind:
            columns = []
            first_metric = 1
            headings = ["Structure"]
            rows = [_Row(region, [structure_title(region)]) for region in exhibit.regions]
        else:
            columns = _metric_columns(exhibit)
            # Lesions have rows of their own, which say more than a worst error and need its room.
            with_error = not exhibit.lesions
            protocol = exhibit.case.protocol
            headings = ["Structure", "Limits"] if protocol.limits else ["Structure"]
            first_metric = len(headings)
            headings += map(_heading, columns)
            if with_error:
                headings.append("Worst error")
            regions = _worst_first(pair, protocol) if is_worst_first else pair.regions
            rows = _measured_rows(regions, before, columns, protocol, with_error)
        self._regions = [row.region for row in rows]
        fill_table(self._table, headings, [row.cells for row in rows])
        for place, metric in enumerate(columns, start=first_metric):
            self._table.horizontalHeaderItem(place).setToolTip(column(metric.key).heading)
        self._mark_limits(rows, columns)
        self._decorate_rows(exhibit.colours if with_colours else {})
        fit_columns(self._table)
        self._table.parent().setMaximumHeight(height_of_rows(self._table))  # the rest is the worklist's
        self.select(selected)

    def _mark_limits(self, rows: Sequence[_Row], columns: Sequence[Column]) -> None:
        """What fails is coloured, and a tooltip says why."""
        for position, row in enumerate(rows):
            if row.acceptance is None or row.acceptance.passes is None:
                continue
            checks = row.acceptance.checks
            all_limits = "; ".join(check.limit.words for check in checks.values())
            outcome = self._table.item(position, _LIMITS_COLUMN)
            mark_limit(outcome, row.acceptance.failures or all_limits, passes=row.acceptance.passes)
            for place, metric in enumerate(columns, start=_LIMITS_COLUMN + 1):
                if check := checks.get(metric.key):
                    item = self._table.item(position, place)
                    mark_limit(item, check.failure or check.limit.words, passes=check.passes)

    def _decorate_rows(self, colours: Mapping[str, str]) -> None:
        """A region's first row gets its colour, and its second is set in italics."""
        previous = None
        for row, region in enumerate(self._regions):
            if region == previous:
                set_row_italic(self._table, row)
            elif region in colours:
                self._table.item(row, 0).setIcon(swatch(colours[region]))
            previous = region


def _metric_columns(exhibit: Exhibit) -> list[Column]:
    protocol = exhibit.case.protocol
    distinct_keys = dict.fromkeys([*protocol.metrics, *protocol.extra_metrics])
    return [_in_one_case(column(key)) for key in distinct_keys]


def _in_one_case(metric: Column) -> Column:
    """A count has decimals only as a mean."""
    if metric.key in _COUNT_TITLES:
        return replace(metric, title=_COUNT_TITLES[metric.key], decimals=0)
    return metric


def _measured_rows(
    regions: Sequence[RegionResult],
    before: PairResult | None,
    columns: list[Column],
    protocol: Protocol,
    with_error: bool,
) -> list[_Row]:
    """A row for each region, and below it the earlier values if a correction has changed them."""
    earlier_rows = {}
    if before:
        for region in before.regions:
            earlier_rows[region.region] = _row(_BEFORE, region, columns, protocol, with_error)
    rows = []
    for region in regions:
        row = _row(structure_title(region.region), region, columns, protocol, with_error)
        rows.append(row)
        earlier = earlier_rows.get(region.region)
        if earlier and earlier.cells[1:] != row.cells[1:]:
            rows.append(earlier)
    return rows


def _row(
    title: str, region: RegionResult, columns: list[Column], protocol: Protocol, with_error: bool
) -> _Row:
    acceptance = check_region(region, protocol)
    cells = [title, OUTCOMES[acceptance.passes] or ""] if protocol.limits else [title]
    cells += [metric.judged_text(region, acceptance) for metric in columns]
    if with_error:
        cells.append(error_in_words(region))
    return _Row(region.region, cells, acceptance)


def _worst_first(pair: PairResult, protocol: Protocol) -> list[RegionResult]:
    """Those that fail a limit lead."""
    regions = most_faults_first(pair.regions)
    return sorted(regions, key=lambda region: check_region(region, protocol).passes is not False)


def _heading(metric: Column) -> str:
    """On two lines, so that the columns fit a laptop's panel."""
    shortened = metric.heading.replace(" distance", "").replace(" HD95 (mm)", " HD95")
    return shortened.replace(" ", "\n", 1)
