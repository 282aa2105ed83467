"""A ranking in words: who won, and how sure that is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..analysis.ranking import Analysis
from ..analysis.schemes import SCHEMES
from ..analysis.standings import Standing
from ..analysis.wilcoxon import ALPHA
from ..base.names import counted, first_names, joined
from ..metrics.catalogue import METRICS
from ..protocols.protocol import MEAN_RANK, MEAN_THEN_RANK, SCORE
from .numbers import Column

_MOST_NAMED = 3


@dataclass(frozen=True, kw_only=True)
class Conclusion:
    lead: str
    sentences: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # of single teams' results


def ranking_conclusion(analysis: Analysis, columns: Sequence[Column]) -> Conclusion:
    """`columns` are those of the criteria."""
    standings = analysis.standings
    first = standings[0]
    if len(standings) == 1:
        return Conclusion(lead=f"{first.team} has {_aggregates(analysis, first, columns)}.")
    winners = _teams_at(analysis, rank=1)
    if len(winners) == len(standings):
        return Conclusion(lead=f"No team ranks first alone: all {len(winners)} tie.")
    second = standings[len(winners)]
    followers = _teams_at(analysis, second.rank)
    following = f"{second.team} follows, and has {_aggregates(analysis, second, columns)}."
    if len(followers) > 1:
        following = f"{_names(followers)} share the next place."
    sentences = [f"It has {_aggregates(analysis, first, columns)}.", following]
    if len(winners) > 1:
        lead = f"{_names(winners)} share first place."
        return Conclusion(lead=lead, sentences=[following, *_decisive_cases(analysis)])
    if first.rank_sum == second.rank_sum:
        sentences.append("Only the tie-break sets them apart.")
    if analysis.drawn_ranks is None:
        sentences.append("With one subject, nothing shows whether that would hold for others.")
    else:
        if len(followers) == 1:
            sentences.append(_cases_won(analysis, columns[0]))
        sentences += _certainty(analysis)
    lead = f"{first.team} ranks first of {len(standings)} teams."
    return Conclusion(lead=lead, sentences=sentences + _decisive_cases(analysis))


def _teams_at(analysis: Analysis, rank: int) -> list[str]:
    return [standing.team for standing in analysis.standings if standing.rank == rank]


def _names(teams: Sequence[str]) -> str:
    return joined(teams) if len(teams) <= _MOST_NAMED else first_names(teams, _MOST_NAMED)


def _quantity(shown: Column) -> str:
    """What is ranked, without what the scheme makes of it."""
    title, _, _ = shown.title.partition(", ")
    return title if shown.key in METRICS else title.lower()


def _aggregates(analysis: Analysis, standing: Standing, columns: Sequence[Column]) -> str:
    scheme = SCHEMES[analysis.scheme]
    parts = []
    for shown in columns:
        value = standing.aggregates[shown.key]
        text = shown.text_with_unit(value)
        quantity = _quantity(shown)
        # A user's own table does not say what its values are.
        about = f" on {quantity}" if shown.key in (*METRICS, SCORE) else ""
        if value is None:
            parts.append(f"no {scheme.aggregate_title}{about}")
        elif shown.key == MEAN_RANK or (about and analysis.scheme == MEAN_THEN_RANK):
            parts.append(f"{quantity} {text}")
        elif scheme.aggregate_is == "share":
            parts.append(f"beaten {100 * value:.0f} % of its opponents{about}")
        else:
            parts.append(f"a {scheme.aggregate_title} of {text}{about}")
    return joined(parts)


def _cases_won(analysis: Analysis, first_column: Column) -> str:
    board = analysis.board
    first, second = (standing.team for standing in analysis.standings[:2])
    own, others = (board.criteria[0].merit[board.teams.index(team)] for team in (first, second))
    about = f" on {_quantity(first_column)}" if len(board.criteria) > 1 else ""
    tie_count = int((own == others).sum())
    ties = f", and level in {tie_count}" if tie_count else ""
    return f"{first} is ahead of {second}{about} in {(own > others).sum()} of {len(board.cases)} cases{ties}."


def _certainty(analysis: Analysis) -> list[str]:
    first = analysis.standings[0]
    assert analysis.drawn_ranks is not None and first.rank_interval
    own = analysis.board.teams.index(first.team)
    # Rounded down, so that 100 % means every draw.
    share_pct = math.floor(100 * (analysis.drawn_ranks[:, own] == 1).mean())
    evidence = f"{first.team} comes first in {share_pct} % of the bootstrap's draws"
    beats_all = all((np.delete(p[own], own) < ALPHA).all() for p in analysis.p_holm.values())
    if beats_all:
        evidence += ", and beats every other team in the tests, also after Holm's adjustment"
    _, worst_rank = first.rank_interval
    interval = f"the 95 % interval of its rank runs from 1 to {worst_rank:g}"
    if worst_rank == 1:
        doubt = "The lead is clear: the 95 % interval of its rank holds no other."
    elif not beats_all:
        doubt = f"That is not enough to be sure of the lead: with {analysis.subjects} subjects, {interval}."
    elif _allows_for_unseen_failures(analysis):
        doubt = (
            f"Failures too rare to show in {analysis.subjects} subjects could still undo it, so {interval}."
        )
    else:
        doubt = f"By a stricter measure, {interval}."
    return [f"{evidence}.", doubt]


def _allows_for_unseen_failures(analysis: Analysis) -> bool:
    scheme = SCHEMES[analysis.scheme]
    is_bounded = any(scheme.aggregated(criterion).scale.is_bounded for criterion in analysis.board.criteria)
    return scheme.statistic == "mean" and is_bounded


def _decisive_cases(analysis: Analysis) -> list[str]:
    if not analysis.decisive_cases:
        return []
    case, winners = next(iter(analysis.decisive_cases.items()))
    sentences = [f"Without {case}, {first_names(winners, _MOST_NAMED)} would rank first."]
    if further := len(analysis.decisive_cases) - 1:
        sentences.append(f"Dropping any one of {counted(further, 'other case')} would change the winner too.")
    return sentences
