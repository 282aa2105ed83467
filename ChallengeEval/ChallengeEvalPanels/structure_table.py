"""The open case's structures, each with its colour and its values."""

from typing import Any

from ChallengeEvalLib.remarks import error_in_words, structure_title, worst_first
from ChallengeEvalLib.report.numbers import Column, column
from ChallengeEvalLib.results import PairResult, RegionResult
from ChallengeEvalLib.scene.exhibit import Exhibit

from .tables import fill_table, fit_columns, height_of_rows, select_row, swatch


class StructureTable:
    def __init__(self, table: Any) -> None:
        self._table = table
        self._regions: list[str] = []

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
            self._regions = [region.region for region in regions]
            columns = [column(key) for key in dict.fromkeys([*protocol.metrics, *protocol.extra_metrics])]
            earlier = {region.region: region for region in before.regions} if before else {}
            rows = [_cells(region, earlier.get(region.region), columns) for region in regions]
            fill_table(self._table, ["Structure", *map(_heading, columns), "Worst error"], rows)
        for row, name in enumerate(self._regions):
            if with_colours and name in exhibit.colours:
                self._table.item(row, 0).setIcon(swatch(exhibit.colours[name]))
        fit_columns(self._table)
        self._table.parent().setMaximumHeight(height_of_rows(self._table))  # the rest is the worklist's
        self.select(selected)


def _cells(region: RegionResult, earlier: RegionResult | None, columns: list[Column]) -> list[str]:
    cells = [structure_title(region.region)]
    for one in columns:
        text = one.text(region.values[one.key])
        if earlier and one.text(earlier.values[one.key]) != text:
            text = f"{one.text(earlier.values[one.key])} → {text}"
        cells.append(text)
    return [*cells, error_in_words(region)]


def _heading(one: Column) -> str:
    """On two lines, so that the columns fit a laptop's panel."""
    words = one.heading.replace(" distance", "").split(" ", 1)
    return "\n".join(words)
