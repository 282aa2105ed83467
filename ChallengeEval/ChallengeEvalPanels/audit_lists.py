"""The Audit tab's three tables: outliers, every case and team, and the leaderboard."""

from collections.abc import Sequence
from typing import Any

from ChallengeEvalLib.analysis.cautions import cases_needing_a_look
from ChallengeEvalLib.analysis.evaluation import Evaluation
from ChallengeEvalLib.analysis.outlier_reasons import REASONS, Outlier
from ChallengeEvalLib.analysis.samples import OVERALL
from ChallengeEvalLib.analysis.standings import Standing
from ChallengeEvalLib.base.names import counted
from ChallengeEvalLib.base.palette import team_hex
from ChallengeEvalLib.protocols.protocol import Protocol
from ChallengeEvalLib.report.numbers import Column, rank_range, ranked_columns
from ChallengeEvalLib.results.acceptance import OUTCOMES, pair_passes
from ChallengeEvalLib.results.decisions import standing_decisions
from ChallengeEvalLib.results.record import PairResult, Results
from ChallengeEvalLib.review.auditing import decision_in_words

from .tables import WIDEST_COLUMN_PX, fill_table, fit_columns, swatch

FIRST_TEAM_COLUMN = 1  # in the table of cases
_REASON_COLUMN = 2  # in the table of outliers
_TEAM_COLUMN = 1  # in the leaderboard
_DECISION_MARKS = {"exclude": "✗", "keep": "✓"}


def list_outliers(table: Any, outliers: list[Outlier], results: Results) -> None:
    """Lists the outliers in the given order, each with the decision on its case."""
    decisions = standing_decisions(results)
    rows = []
    for outlier in outliers:
        decision = decision_in_words(decisions.get(outlier.case))
        team = outlier.team or counted(len(outlier.other_teams), "team")
        case = outlier.case or "several"
        rows.append([case, team, REASONS[outlier.reason], decision])
    fill_table(table, ["Case", "Team", "Outlier", "Decision"], rows)
    table.resizeColumnToContents(_REASON_COLUMN)


def list_cases(table: Any, results: Results) -> None:
    """Lists each pair's Dice as it was measured, also in an excluded case.

    The cases' names are the rows' headers, so that they never scroll away.
    """
    decisions = standing_decisions(results)
    pairs = results.measured_pairs()
    teams = [team.team for team in results.teams]
    rows = []
    names = []
    for case in results.cases:
        decision = decisions.get(case.case)
        cells = [_pair_text(pairs[team, case.case], results.protocol) for team in teams]
        rows.append([decision_in_words(decision), *cells])
        name = case.case
        if decision:
            name += f" {_DECISION_MARKS[decision.action]}"
        names.append(name)
    fill_table(table, ["Decision", *teams], rows)
    table.setVerticalHeaderLabels(names)
    table.verticalHeader().setMaximumWidth(WIDEST_COLUMN_PX)
    table.verticalHeader().setVisible(True)


def list_standings(table: Any, evaluation: Evaluation, earlier_ranks: dict[str, int]) -> None:
    """Lists the leaderboard. A team whose rank differs from its earlier one shows both."""
    columns = ranked_columns(evaluation.results.protocol)
    needing_a_look = cases_needing_a_look(evaluation.results)
    rows = []
    for standing in evaluation.analysis.standings:
        rank = str(standing.rank)
        earlier_rank = earlier_ranks.get(standing.team, standing.rank)
        if earlier_rank != standing.rank:
            rank += f" (was {earlier_rank})"
        values = [column.text(standing.aggregates[column.key]) for column in columns]
        notes = _notes(standing, columns, needs_a_look=standing.team in needing_a_look)
        if count := evaluation.passes.get((standing.team, OVERALL)):
            notes = f"{count.passed} of {count.judged} pass the limits. {notes}"
        rows.append([rank, standing.team, *values, rank_range(standing.rank_interval), notes])
    headings = [column.heading for column in columns]
    fill_table(table, ["Rank", "Team", *headings, "Rank, 95 %", "Notes"], rows)
    colours = team_colours(evaluation.results)
    for row, standing in enumerate(evaluation.analysis.standings):
        table.item(row, _TEAM_COLUMN).setIcon(swatch(colours[standing.team]))
    fit_columns(table)


def team_colours(results: Results) -> dict[str, str]:
    """Each team's colour as "#rrggbb", the same in the plot, the lists and the outlines."""
    return {team.team: team_hex(position) for position, team in enumerate(results.teams)}


def _notes(standing: Standing, columns: Sequence[Column], *, needs_a_look: bool) -> str:
    """As in "n = 10. HD95: 1 penalty; 2.98 without". Counts that differ follow the order of the columns."""
    counts = [str(standing.bases[column.key].count) for column in columns]
    notes = ["Needs a look"] if needs_a_look else []
    notes.append(f"n = {counts[0] if len(set(counts)) == 1 else ', '.join(counts)}")
    for column in columns:
        basis = standing.bases[column.key]
        if basis.penalties:
            notes.append(f"{column.title}: {column.penalties_text(basis)}")
    return ". ".join(notes)


def _pair_text(pair: PairResult, protocol: Protocol) -> str:
    if pair.status != "ok":
        return pair.status
    if pair.dice is None:
        return "both empty"
    return f"{pair.dice:.3f} {OUTCOMES[pair_passes(pair, protocol)] or ''}".rstrip()
