"""The Audit tab's three tables: outliers, every case and team, and the leaderboard."""

from typing import Any

from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.outliers import REASONS, Outlier
from ChallengeEvalLib.base.names import counted
from ChallengeEvalLib.base.palette import team_hex
from ChallengeEvalLib.report.numbers import rank_range, ranked_columns
from ChallengeEvalLib.results.decisions import standing_decisions
from ChallengeEvalLib.results.record import PairResult, Results
from ChallengeEvalLib.review.auditing import decision_in_words

from .tables import WIDEST_COLUMN_PX, fill_table, fit_columns, swatch

FIRST_TEAM_COLUMN = 1  # in the table of cases
_DECISION_MARKS = {"exclude": "✗", "keep": "✓"}


def list_outliers(table: Any, outliers: list[Outlier], results: Results) -> None:
    decisions = standing_decisions(results)
    rows = []
    for outlier in outliers:
        decision = decision_in_words(decisions.get(outlier.case))
        team = outlier.team or counted(len(outlier.other_teams), "team")
        rows.append([outlier.case or "several", team, REASONS[outlier.reason], decision])
    fill_table(table, ["Case", "Team", "Outlier", "Decision"], rows)
    table.resizeColumnToContents(2)


def list_cases(table: Any, results: Results) -> None:
    """Each pair's Dice as it was measured, also in an excluded case. The cases' names never scroll away."""
    decisions = standing_decisions(results)
    pairs = {(pair.team, pair.case): pair for pair in (*results.pairs, *results.set_aside)}
    teams = [team.team for team in results.teams]
    rows, names = [], []
    for case in results.cases:
        decision = decisions.get(case.case)
        cells = [_dice_text(pairs[team, case.case]) for team in teams]
        rows.append([decision_in_words(decision), *cells])
        names.append(f"{case.case} {_DECISION_MARKS[decision.action]}" if decision else case.case)
    fill_table(table, ["Decision", *teams], rows)
    table.setVerticalHeaderLabels(names)
    table.verticalHeader().setMaximumWidth(WIDEST_COLUMN_PX)
    table.verticalHeader().setVisible(True)


def list_standings(table: Any, evaluation: Evaluation, earlier_ranks: dict[str, int]) -> None:
    protocol = evaluation.results.protocol
    columns = ranked_columns(protocol)
    rows = []
    for standing in evaluation.analysis.standings:
        earlier = earlier_ranks.get(standing.team, standing.rank)
        rank = str(standing.rank) if earlier == standing.rank else f"{standing.rank} (was {earlier})"
        values = [column.text(standing.aggregates[column.key]) for column in columns]
        rows.append([rank, standing.team, *values, rank_range(standing.rank_interval)])
    fill_table(table, ["Rank", "Team", *(column.heading for column in columns), "Rank, 95 %"], rows)
    colours = team_colours(evaluation.results)
    for row, standing in enumerate(evaluation.analysis.standings):
        table.item(row, 1).setIcon(swatch(colours[standing.team]))
    fit_columns(table)


def team_colours(results: Results) -> dict[str, str]:
    """The same in the plot, the lists and the outlines."""
    return {team.team: team_hex(position) for position, team in enumerate(results.teams)}


def _dice_text(pair: PairResult) -> str:
    if pair.status != "ok":
        return pair.status
    return "both empty" if pair.dice is None else f"{pair.dice:.3f}"
