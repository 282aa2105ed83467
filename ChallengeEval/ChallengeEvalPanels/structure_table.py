"""The open case's structures, each with its colour and its values."""

from typing import Any

from ChallengeEvalLib.report.numbers import Column, column
from ChallengeEvalLib.results.record import PairResult, RegionResult
from ChallengeEvalLib.results.wording import error_in_words, structure_title, worst_first
from ChallengeEvalLib.scene.exhibit import Exhibit

from .tables import fill_table, fit_columns, height_of_rows, select_row, set_row_italic, swatch

_BEFORE = "   before"


class StructureTable:
    def __init__(self, table: Any) -> None:
        self._table = table
        self._regions: list[str] = []  # by row; a corrected one has a second row

    @property
    def first(self) -> str:
        return next(iter(self._regions), "")

    @property
    def selected(self) -> str:
        """The region in the selected row, or ""."""
        return self._regions[self._table.currentRow()] if self._table.selectedItems() else ""

    def select(self, region: str) -> None:
        select_row(self._table, self._regions.index(region) if region in self._regions else None)

    def fill(
        self, exhibit: Exhibit, before: PairResult | None, is_worst_first: bool, with_colours: bool
    ) -> None:
        """`before` holds the values that a correction started from. A blinded table has only the names."""
        selected = self.selected
        pair, protocol = exhibit.case.pair, exhibit.case.protocol
        if pair is None or exhibit.is_blind:
            self._regions = exhibit.regions
            fill_table(self._table, ["Structure"], [[structure_title(name)] for name in self._regions])
        else:
            regions = worst_first(pair.regions) if is_worst_first else pair.regions
            columns = [column(key) for key in dict.fromkeys([*protocol.metrics, *protocol.extra_metrics])]
            earlier = {region.region: _cells(region, columns) for region in before.regions} if before else {}
            self._regions, rows = [], []
            for region in regions:
                cells = _cells(region, columns)
                self._regions.append(region.region)
                rows.append([structure_title(region.region), *cells])
                if earlier.get(region.region, cells) != cells:
                    self._regions.append(region.region)
                    rows.append([_BEFORE, *earlier[region.region]])
            fill_table(self._table, ["Structure", *map(_heading, columns), "Worst error"], rows)
        for row, name in enumerate(self._regions):
            if row and name == self._regions[row - 1]:
                set_row_italic(self._table, row)
            elif with_colours and name in exhibit.colours:
                self._table.item(row, 0).setIcon(swatch(exhibit.colours[name]))
        fit_columns(self._table)
        self._table.parent().setMaximumHeight(height_of_rows(self._table))  # the rest is the worklist's
        self.select(selected)


def _cells(region: RegionResult, columns: list[Column]) -> list[str]:
    values = [one.text(region.values[one.key]) for one in columns]
    return [*values, error_in_words(region)]


def _heading(one: Column) -> str:
    """On two lines, so that the columns fit a laptop's panel."""
    words = one.heading.replace(" distance", "").split(" ", 1)
    return "\n".join(words)
