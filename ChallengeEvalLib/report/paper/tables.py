"""The table by structure, as text that the terminal, LaTeX and Word each lay out in their own way."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...analysis.evaluation import Evaluation
from ...analysis.means import Mean
from ...analysis.samples import OVERALL, SampleName
from ...results.wording import structure_title
from ..numbers import Column, summary_columns
from ..shortening import shortened
from ..text import printable

OVERALL_TITLE = "Overall"
NAME_COLUMNS = 2  # which stand before those of the statistics
_STATISTIC_HEADINGS = ("Mean", "SD", "Median", "95 % interval", "n")
_PENALTY_NOTE = "Penalties: values that stand in for a failure, with the mean without them in brackets."
_FAILURE_NOTE = "Beside n stands the number of failed structures, which have no value and are left out."


@dataclass(frozen=True, kw_only=True)
class StructureRow:
    region: str
    team: str
    column: Column
    mean: Mean

    @property
    def structure(self) -> str:
        if self.region == OVERALL:
            return OVERALL_TITLE
        if self.region.casefold() == OVERALL_TITLE.casefold():
            return f"{self.region} (structure)"
        return structure_title(self.region)

    @property
    def statistics(self) -> tuple[str, ...]:
        mean = self.mean
        text = self.column.text
        interval = self.column.interval_text(mean.interval) or text(None)
        count = f"{mean.count} ({mean.failures} failed)" if mean.failures else str(mean.count)
        return text(mean.value), text(mean.sd), text(mean.median), interval, count

    @property
    def penalties(self) -> str:
        if not self.mean.penalties:
            return ""
        return f"{self.mean.penalties} ({self.column.text(self.mean.value_without_penalties)})"


@dataclass(frozen=True, kw_only=True)
class PaperTable:
    caption: str
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]  # a structure is named only in the first of its rows
    notes: list[str]


def structure_rows(
    evaluation: Evaluation, teams: Sequence[str], columns: Sequence[Column]
) -> list[StructureRow]:
    """By region, then team, then metric. The overall means come last, unless they are one region's."""
    regions = list(evaluation.regions)
    if len(regions) != 1 or _overall_differs(evaluation, regions[0]):
        regions.append(OVERALL)
    rows = []
    for region in regions:
        for team in teams:
            for column in columns:
                if mean := evaluation.means.get(SampleName(team, region, column.key)):
                    rows.append(StructureRow(region=region, team=team, column=column, mean=mean))
    return rows


def paper_tables(evaluation: Evaluation) -> list[PaperTable]:
    """One table for a single team, or else one for each metric."""
    columns = summary_columns(evaluation.results.protocol)
    teams = evaluation.teams
    if len(teams) == 1:
        tables = [table_of(structure_rows(evaluation, teams, columns))]
    else:
        tables = [table_of(structure_rows(evaluation, teams, [column])) for column in columns]
    return [table for table in tables if table.rows]


def table_of(rows: Sequence[StructureRow]) -> PaperTable:
    """The rows are of one team, and then it names their metrics, or else of one metric."""
    teams = list(dict.fromkeys(row.team for row in rows))
    is_of_one_team = len(teams) == 1
    subject = rows[0].column.heading if len({row.column for row in rows}) == 1 else "Results"
    if is_of_one_team:
        subject += f" of {teams[0]}"
    has_penalties = any(row.penalties for row in rows)
    cells = []
    for position, row in enumerate(rows):
        is_repeated = position > 0 and rows[position - 1].region == row.region
        structure = "" if is_repeated else shortened(row.structure)
        second = row.column.heading if is_of_one_team else row.team
        penalties = [row.penalties] if has_penalties else []
        cells.append((printable(structure), printable(second), *row.statistics, *penalties))
    headings = ["Structure", "Metric" if is_of_one_team else "Team", *_STATISTIC_HEADINGS]
    notes = []
    if has_penalties:
        headings.append("Penalties")
        notes.append(_PENALTY_NOTE)
    if any(row.mean.failures for row in rows):
        notes.append(_FAILURE_NOTE)
    return PaperTable(
        caption=printable(f"{subject}, by structure"), headings=tuple(headings), rows=cells, notes=notes
    )


def _overall_differs(evaluation: Evaluation, region: str) -> bool:
    """Whether some team has a further, spurious region, which counts in its overall means."""
    return any(name.region not in (region, OVERALL) for name in evaluation.means)
