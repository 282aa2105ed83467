"""Which plots a page gets, and the values that go into them."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from ...analysis.evaluation import Evaluation
from ...analysis.ranking import Analysis
from ...analysis.samples import counts_in_means, regions_with_values, whole_structures
from ...analysis.scoreboard import Scoreboard
from ...geometry.grid import Array
from ...metrics.catalogue import METRICS
from ...protocols.protocol import SCORE, Protocol
from ...results.record import PairResult
from ...results.wording import structure_title
from ..file_names import (
    BOX_PLOT_PREFIX,
    HEAT_MAP,
    RANK_STABILITY,
    REGION_PLOT_PREFIX,
    SIGNIFICANCE_PREFIX,
    volume_plot,
)
from ..numbers import Column, column, criterion_columns, summary_columns
from ..shortening import MOST_TEAMS_SHOWN
from .boxes import SERIES_COLOURS, box_plot
from .certainty import rank_stability, significance
from .drawing import Plot
from .heat_map import heat_map
from .labels import tick_labels
from .volumes import bland_altman

_MOST_BOXES = 120  # in a plot by region
_MOST_VOLUME_PLOTS = 30
_FEW_VOLUME_PLOTS = 9


def evaluation_figures(evaluation: Evaluation) -> dict[str, Plot]:
    """The report's plots, by name. With fewer than two pairs that count there are none."""
    analysis = evaluation.analysis
    board = analysis.board
    teams = evaluation.teams[:MOST_TEAMS_SHOWN]
    if len(board.cases) * len(teams) < 2:
        return {}
    figures = _team_plots(evaluation, teams)
    if len(evaluation.regions) > 1 or (evaluation.regions and len(teams) == 1):
        figures |= _region_plots(evaluation)
    figures |= _volume_plots(evaluation, teams)
    if len(teams) > 1 and len(board.cases) > 1:
        values = np.array([_ranked_values(board, team) for team in teams])
        figures[HEAT_MAP] = heat_map(column(board.criteria[0].key), values, teams=teams, cases=board.cases)
    return figures | _certainty_plots(analysis, criterion_columns(evaluation.results.protocol))


def table_figures(analysis: Analysis, value_column: Column) -> dict[str, Plot]:
    """The plots of one task in a user's own table, by name."""
    teams = [standing.team for standing in analysis.standings[:MOST_TEAMS_SHOWN]]
    samples = []
    for team in teams:
        values = _ranked_values(analysis.board, team)
        samples.append(np.where(np.isfinite(values), values, np.nan))
    figures = {BOX_PLOT_PREFIX + value_column.key: box_plot(value_column, teams, {"": samples})}
    return figures | _certainty_plots(analysis, [value_column])


def teams_plotted_by_region(evaluation: Evaluation) -> list[str]:
    """The best, for as long as their colours can be told apart and the plot fits on a page."""
    fitting = max(_MOST_BOXES // max(len(evaluation.regions), 1), 1)
    return evaluation.teams[: min(fitting, len(SERIES_COLOURS))]


def _team_plots(evaluation: Evaluation, teams: Sequence[str]) -> dict[str, Plot]:
    protocol = evaluation.results.protocol
    pairs_by_team = evaluation.results.pairs_by_team()
    figures = {}
    for plotted in summary_columns(protocol):
        if len(teams) == 1 and plotted.key != SCORE:  # its plots by region say more
            continue
        samples = [_points(pairs_by_team[team], plotted.key, protocol) for team in teams]
        figures[BOX_PLOT_PREFIX + plotted.key] = box_plot(plotted, teams, {"": samples})
    return figures


def _region_plots(evaluation: Evaluation) -> dict[str, Plot]:
    protocol = evaluation.results.protocol
    pairs_by_team = evaluation.results.pairs_by_team()
    regions = evaluation.regions[:_MOST_BOXES]
    figures = {}
    for plotted in summary_columns(protocol):
        if plotted.key == SCORE or METRICS[plotted.key].is_count:  # the table of lesions says more
            continue
        series = {}
        for team in teams_plotted_by_region(evaluation):
            points = _points_by_region(pairs_by_team[team], plotted.key, protocol)
            series[team] = [np.array(points[region], float) for region in regions]
        figures[REGION_PLOT_PREFIX + plotted.key] = box_plot(
            plotted, list(map(structure_title, regions)), series
        )
    return figures


def _volume_plots(evaluation: Evaluation, teams: Sequence[str]) -> dict[str, Plot]:
    """The winner's structures, and those of further teams for as long as the plots are few."""
    parts = evaluation.results.protocol.part_regions
    regions = [region for region in evaluation.regions if region not in parts][:_MOST_VOLUME_PLOTS]
    team_count = max(_FEW_VOLUME_PLOTS // max(len(regions), 1), 1)
    figures = {}
    for team, label in zip(teams[:team_count], tick_labels(teams), strict=False):
        for region in regions:
            agreement = evaluation.volumes.get((team, region))
            if agreement and agreement.limits_ml:
                figures[volume_plot(team, region)] = bland_altman(agreement, label, region)
    return figures


def _points(pairs: Sequence[PairResult], key: str, protocol: Protocol) -> Array:
    """Each case's score, or each structure's value of a metric. A structure without a value has NaN."""
    points: list[float | None] = []
    for pair in pairs:
        if key != SCORE:
            structures = whole_structures(pair, protocol)
            points += [one.values[key] for one in structures if counts_in_means(key, one, protocol)]
        elif pair.score is not None:
            points.append(pair.score)
    return np.array(points, float)


def _points_by_region(
    pairs: Sequence[PairResult], key: str, protocol: Protocol
) -> dict[str, list[float | None]]:
    points = defaultdict(list)
    for pair in pairs:
        for region in regions_with_values(pair, protocol):
            if counts_in_means(key, region, protocol):
                points[region.region].append(region.values[key])
    return points


def _ranked_values(board: Scoreboard, team: str) -> Array:
    """A team's value in each case, as the first criterion counts it. A failure's is infinite."""
    criterion = board.criteria[0]
    return criterion.merit[board.teams.index(team)] * criterion.sign


def _certainty_plots(analysis: Analysis, columns: Sequence[Column]) -> dict[str, Plot]:
    if len(analysis.board.teams) < 2 or analysis.drawn_ranks is None:
        return {}
    standings = analysis.standings[:MOST_TEAMS_SHOWN]
    figures = {RANK_STABILITY: rank_stability(analysis, standings, analysis.drawn_ranks)}
    for tested in columns:
        figures[SIGNIFICANCE_PREFIX + tested.key] = significance(analysis, standings, tested)
    return figures
