"""What a command prints about each structure: its means, and what passes the limits."""

from collections.abc import Sequence
from dataclasses import replace

from ..analysis.evaluation import Evaluation
from ..analysis.passes import PassCount
from ..analysis.samples import OVERALL
from ..base.names import counted
from ..metrics.catalogue import METRICS
from ..protocols.acceptance import limits_of
from ..protocols.protocol import Protocol
from ..report.limit_tables import LIMITS_TABLE
from ..report.numbers import mean_column, summary_columns
from ..report.paper.tables import NAME_COLUMNS, StructureRow, structure_rows, table_of
from ..results.acceptance import check_region, pair_passes
from ..results.record import PairResult, RegionResult
from ..results.wording import structure_title
from .printing import MOST_ROWS, fitted, print_table, say

_MOST_ROWS_OF_ONE_TEAM = 40  # as no leaderboard is printed then
_WEAKEST = 10  # structures that are shown of very many


def print_structures(evaluation: Evaluation) -> None:
    """As much of the table by structure as fits a screen: then one metric, one team, and its weakest."""
    protocol = evaluation.results.protocol
    columns = summary_columns(protocol)
    leading = [mean_column(protocol.ranking.by[0])]
    teams = evaluation.teams
    has_one_team = len(teams) == 1
    rows = structure_rows(evaluation, teams, columns if has_one_team else leading)
    is_cut = len(rows) > (_MOST_ROWS_OF_ONE_TEAM if has_one_team else MOST_ROWS)
    if is_cut:
        rows = structure_rows(evaluation, teams[:1], leading)
    if not rows:
        return
    table = table_of(rows)
    if len(rows) > MOST_ROWS:
        caption = f"{table.caption}, the {_WEAKEST} weakest of {len(evaluation.regions)}"
        table = replace(table_of(_weakest(rows)), caption=caption)
    say(f"{table.caption}:")
    cells = [[*map(fitted, row[:NAME_COLUMNS]), *row[NAME_COLUMNS:]] for row in table.rows]
    notes = [*table.notes, "summary.csv has every mean."] if is_cut else table.notes
    print_table([table.headings, *cells], left_aligned=range(NAME_COLUMNS), notes=notes)


def _weakest(rows: Sequence[StructureRow]) -> list[StructureRow]:
    """The worst first, and then the overall mean."""
    sign = 1 if rows[0].column.higher_is_better else -1
    of_regions = [row for row in rows if row.region != OVERALL]
    of_regions.sort(key=lambda row: (row.mean.value is not None, sign * (row.mean.value or 0.0)))
    return of_regions[:_WEAKEST] + [row for row in rows if row.region == OVERALL]


def print_failed_limits(pair: PairResult, regions: Sequence[RegionResult], protocol: Protocol) -> None:
    """Whether a single pair passes, and else what fails in these of its regions."""
    passes = pair_passes(pair, protocol)
    if passes is None:
        return
    say("Within all limits." if passes else "Not within the limits:")
    for region in regions:
        if failures := check_region(region, protocol).failures:
            say(f"  {fitted(structure_title(region.region))}: {failures}")
    say()


def print_passes(evaluation: Evaluation) -> None:
    """For a single team by structure, with the most failures first, and else by team."""
    if not evaluation.passes:
        return
    if len(evaluation.teams) == 1:
        _print_passes_by_structure(evaluation, evaluation.teams[0])
    else:
        _print_passes_by_team(evaluation)


def _print_passes_by_structure(evaluation: Evaluation, team: str) -> None:
    protocol = evaluation.results.protocol
    overall = evaluation.passes[team, OVERALL]
    say(f"Within all limits: {overall.passed} of {counted(overall.judged, 'case')}.")
    regions = _most_failures_first(evaluation)[team]
    rows = [["Structure", "Passes", "Limits, with the cases that fail each"]]
    for region in regions[:MOST_ROWS]:
        count = evaluation.passes[team, region]
        rows.append([fitted(structure_title(region)), _share(count), _limits(protocol, region, count)])
    notes = [f"{LIMITS_TABLE} has all {len(regions)}."] if len(regions) > MOST_ROWS else []
    print_table(rows, left_aligned={0, 2}, notes=notes)


def _print_passes_by_team(evaluation: Evaluation) -> None:
    regions_by_team = _most_failures_first(evaluation)
    rows = [["Team", "Cases within all limits", "Fails most in", "Passes there", "Mostly on"]]
    for team in evaluation.teams[:MOST_ROWS]:
        overall = evaluation.passes.get((team, OVERALL), PassCount())
        weakest = ["", "", ""]
        for region in regions_by_team[team][:1]:
            count = evaluation.passes[team, region]
            for key, _ in count.failed_by_metric.most_common(1):
                weakest = [fitted(structure_title(region)), _share(count), METRICS[key].title]
        rows.append([fitted(team), _share(overall), *weakest])
    print_table(rows, left_aligned={0, 2, 4}, notes=[f"{LIMITS_TABLE} has every team and structure."])


def _most_failures_first(evaluation: Evaluation) -> dict[str, list[str]]:
    """By team, its regions."""
    regions: dict[str, list[str]] = {team: [] for team in evaluation.teams}
    for (team, region), _ in sorted(evaluation.passes.items(), key=lambda entry: -entry[1].failed):
        if region != OVERALL:
            regions[team].append(region)
    return regions


def _share(count: PassCount) -> str:
    return f"{count.passed} of {count.judged}"


def _limits(protocol: Protocol, region: str, count: PassCount) -> str:
    limits = limits_of(protocol.limits, region)
    return "; ".join(f"{limit.words} ({count.failed_by_metric[limit.metric.key]})" for limit in limits)
