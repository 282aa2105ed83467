"""The HTML pages. Each is one file that needs no network."""

from dataclasses import dataclass, field
from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..analysis.setbacks import find_setbacks
from ..base.files import write_text
from ..base.findings import Severity
from ..batch.pictures import Pictures
from ..results.decisions import lapsed_decisions, standing_decisions
from ..results.record import OBSERVER, Results
from . import readers
from .case_rows import case_rows
from .conclusion import conclusion_of
from .figures.drawing import Plot
from .figures.selection import evaluation_figures, table_figures, teams_plotted_by_region
from .file_names import REPORT, figure, team_page
from .numbers import (
    Column,
    aggregate_column,
    column,
    detail_titles,
    headline_columns,
    ranked_columns,
    recorded_columns,
    summary_columns,
    table_column,
)
from .ranking_words import Conclusion, ranking_conclusion
from .rendering import render
from .shortening import MOST_TEAMS_SHOWN
from .team_pages import team_pages
from .thumbnails import choose_thumbnails

_GRAVEST_FIRST = ("error", "warning", "note")
_MOST_CASE_COLUMNS = 7  # of values in the table of cases. A case's own card has all


@dataclass(frozen=True, kw_only=True)
class _FindingRow:
    team: str
    case: str
    message: str


@dataclass(frozen=True, kw_only=True)
class _FindingGroup:
    """All findings with one code."""

    severity: Severity
    code: str
    rows: list[_FindingRow] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class _Task:
    """One ranking on the page of a user's own table."""

    name: str  # empty if the table has no tasks
    analysis: Analysis
    column: Column
    conclusion: Conclusion
    figures: dict[str, Plot]


def write_pages(evaluation: Evaluation, pictures: Pictures, out: Path) -> None:
    """Writes the figures, each team's own page, and last the organiser's report."""
    figures = evaluation_figures(evaluation)
    _write_figures(figures, out)
    for team, page in team_pages(evaluation):
        write_text(out / team_page(team), page)
    write_text(out / REPORT, _report(evaluation, figures, pictures))


def write_table_page(name: str, analyses: dict[str, Analysis], out: Path) -> None:
    """Writes the figures and the report for a user's own table, whose file is called `name`."""
    tasks = []
    for task_name, analysis in analyses.items():
        value_column = table_column(analysis, title="Value")
        figures = table_figures(analysis, value_column)
        _write_figures(figures, out, task_name)
        ranked_column = aggregate_column(value_column, analysis.scheme)
        task = _Task(
            name=task_name,
            analysis=analysis,
            column=ranked_column,
            conclusion=ranking_conclusion(analysis, [ranked_column]),
            figures=figures,
        )
        tasks.append(task)
    write_text(out / REPORT, render("table.html", name=name, tasks=tasks))


def _report(evaluation: Evaluation, figures: dict[str, Plot], pictures: Pictures) -> str:
    results = evaluation.results
    protocol = results.protocol
    setbacks = find_setbacks(results, evaluation.analysis)
    case_keys = [shown.key for shown in summary_columns(protocol)[:_MOST_CASE_COLUMNS]]
    return render(
        "report.html",
        conclusion=conclusion_of(evaluation, setbacks),
        setbacks=setbacks,
        evaluation=evaluation,
        results=results,
        readers=readers,
        protocol=protocol,
        analysis=evaluation.analysis,
        has_several_teams=len(results.teams) > 1,
        is_single_pair=len(results.pairs) == 1,
        ranked_columns=ranked_columns(protocol),
        headline_columns=headline_columns(protocol),
        summary_columns=summary_columns(protocol),
        recorded_columns=recorded_columns(protocol),
        teams_and_observer=_teams_and_observer(evaluation),
        pairs_by_team=results.pairs_by_team(),
        details_by_team={team.team: team.details for team in results.teams},
        detail_titles=detail_titles(results),
        shown_teams=evaluation.teams[:MOST_TEAMS_SHOWN],
        teams_plotted_by_region=teams_plotted_by_region(evaluation),
        team_numbers={team: number for number, team in enumerate(evaluation.teams)},
        case_columns=list(map(column, case_keys)),
        case_rows=case_rows(evaluation, case_keys),
        thumbnails=choose_thumbnails(evaluation, pictures),
        has_other_structures=len(evaluation.regions) - len(protocol.part_regions) > 1,
        figures=figures,
        finding_groups=_finding_groups(results),
        standing_decisions=standing_decisions(results),
        lapsed_decisions=lapsed_decisions(results),
    )


def _write_figures(figures: dict[str, Plot], out: Path, task: str = "") -> None:
    for name, plot in figures.items():
        write_text(out / figure(name, task), plot.svg)


def _teams_and_observer(evaluation: Evaluation) -> list[str]:
    if evaluation.results.observer:
        return [*evaluation.teams, OBSERVER]
    return evaluation.teams


def _finding_groups(results: Results) -> list[_FindingGroup]:
    groups: dict[tuple[Severity, str], _FindingGroup] = {}
    for team, case, finding in results.all_findings():
        kind = (finding.severity, finding.code)
        if kind not in groups:
            groups[kind] = _FindingGroup(severity=finding.severity, code=finding.code)
        groups[kind].rows.append(_FindingRow(team=team, case=case, message=finding.message))
    return sorted(groups.values(), key=lambda group: _GRAVEST_FIRST.index(group.severity))
