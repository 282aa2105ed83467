"""The result in words, for a report's first screen: who won, how sure that is, and what decided it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from ..analysis.evaluation import Evaluation
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL, SampleName
from ..analysis.setbacks import Setback, spoiling_reason
from ..analysis.standings import Standing
from ..base.names import counted, first_names, joined, natural_order, ordinal
from ..protocols.protocol import MEAN_RANK, SCORE, Protocol
from ..results.acceptance import pair_passes
from ..results.record import PairResult
from ..results.wording import headline, region_in_words
from .case_rows import failing_regions
from .faults import recurring_faults
from .numbers import Column, column, criterion_columns, headline_columns
from .shortening import shortened

_MOST_NAMED = 3
_MOST_MEANS = 3
_SPOILT_IN_WORDS = {
    "inverted": "an inverted mask",
    "misplaced": "a flipped or moved mask",
    "mislabelled": "wrong labels",
}


@dataclass(frozen=True, kw_only=True)
class Conclusion:
    lead: str
    sentences: list[str] = field(default_factory=list)
    causes: list[str] = field(default_factory=list)  # each about one team


def conclusion_of(evaluation: Evaluation, setbacks: Sequence[Setback]) -> Conclusion:
    results = evaluation.results
    if not evaluation.analysis.standings:
        return Conclusion(
            lead="Every case is excluded.", sentences=["There is nothing to summarise. The findings say why."]
        )
    if len(results.pairs) == 1:
        [pair] = results.pairs
        lead = f"{pair.case}: {shortened(headline(pair), longest=120)}."
        return Conclusion(lead=lead, sentences=_limits_of_one_pair(pair, results.protocol))
    if len(results.teams) == 1:
        return _of_one_team(evaluation)
    ranked = ranking_conclusion(evaluation.analysis, criterion_columns(results.protocol))
    causes = [_setback_in_words(setback, evaluation.analysis) for setback in setbacks[:_MOST_NAMED]]
    causes += _faults_in_words(evaluation)[:_MOST_NAMED]
    return Conclusion(
        lead=ranked.lead, sentences=ranked.sentences + _passes_in_words(evaluation), causes=causes
    )


def ranking_conclusion(analysis: Analysis, columns: Sequence[Column]) -> Conclusion:
    """`columns` are those of the criteria."""
    standings = analysis.standings
    winners = [standing.team for standing in standings if standing.rank == 1]
    if len(standings) == 1:
        return Conclusion(lead=f"{winners[0]} has {_aggregates(standings[0], columns)}.")
    if len(winners) == len(standings):
        return Conclusion(lead=f"No team ranks first alone: all {len(winners)} tie.")
    if len(winners) > 1:
        names = joined(winners) if len(winners) <= _MOST_NAMED else first_names(winners, _MOST_NAMED)
        sentences = [f"{standings[len(winners)].team} comes next.", *_decisive_cases(analysis)]
        return Conclusion(lead=f"{names} share first place.", sentences=sentences)
    first, second = standings[:2]
    sentences = [f"It has {_aggregates(first, columns)}."]
    sentences.append(f"{second.team} follows with {_aggregates(second, columns)}.")
    if first.rank_sum == second.rank_sum:
        sentences.append("Only the tie-break sets them apart.")
    sentences += _certainty(analysis, columns[0])
    sentences += _decisive_cases(analysis)
    return Conclusion(lead=f"{first.team} ranks first of {len(standings)} teams.", sentences=sentences)


def accidents_in_words(pairs: Sequence[PairResult]) -> str:
    """As in "one missing file (c7)" or "c4 (wrong labels)"."""
    parts = []
    for status, adjective in (("missing", "missing"), ("invalid", "unusable")):
        cases = [pair.case for pair in pairs if pair.status == status]
        if cases:
            files = f"one {adjective} file" if len(cases) == 1 else f"{len(cases)} {adjective} files"
            parts.append(f"{files} ({first_names(cases, _MOST_NAMED)})")
    for pair in pairs:
        if pair.status == "ok":
            words = _SPOILT_IN_WORDS.get(spoiling_reason(pair)) or shortened(headline(pair))
            parts.append(f"{pair.case} ({words})")
    return joined(parts)


def _aggregates(standing: Standing, columns: Sequence[Column]) -> str:
    parts = []
    for shown in columns:
        quantity, _, aggregate = shown.title.partition(", ")
        if shown.key in (MEAN_RANK, SCORE):  # which are no names
            quantity = quantity.lower()
        value = standing.aggregates[shown.key]
        text = f"no {quantity}" if value is None else f"{quantity} {shown.text_with_unit(value)}"
        parts.append(f"{text} ({aggregate})" if aggregate else text)
    return joined(parts)


def _certainty(analysis: Analysis, first_column: Column) -> list[str]:
    first, second = analysis.standings[:2]
    if analysis.drawn_ranks is None or first.rank_interval is None:
        return ["With one subject, nothing shows whether that would hold for others."]
    board = analysis.board
    own = board.teams.index(first.team)
    merit = board.criteria[0].merit
    cases_won = int((merit[own] > merit[board.teams.index(second.team)]).sum())
    # Rounded down, so that 100 % means every draw.
    share_pct = math.floor(100 * (analysis.drawn_ranks[:, own] == 1).mean())
    quantity = f" on {first_column.title.partition(', ')[0]}" if len(board.criteria) > 1 else ""
    evidence = (
        f"{first.team} is ahead of {second.team}{quantity} in {cases_won} of {len(board.cases)} cases, "
        f"and comes first in {share_pct} % of the bootstrap's draws."
    )
    _, worst_rank = first.rank_interval
    if worst_rank == 1:
        return [evidence, "The lead is clear: the 95 % interval of its rank holds no other."]
    doubt = (
        f"That is not enough to be sure of the lead: with {analysis.subjects} subjects, the 95 % interval of "
        f"its rank runs from 1 to {worst_rank:g}."
    )
    return [evidence, doubt]


def _decisive_cases(analysis: Analysis) -> list[str]:
    if not analysis.decisive_cases:
        return []
    case, winners = next(iter(analysis.decisive_cases.items()))
    sentences = [f"Without {case}, {first_names(winners, _MOST_NAMED)} would rank first."]
    if further := len(analysis.decisive_cases) - 1:
        sentences.append(f"Dropping any one of {counted(further, 'other case')} would change the winner too.")
    return sentences


def _setback_in_words(setback: Setback, analysis: Analysis) -> str:
    is_last = setback.rank == len(analysis.standings)
    others = len(analysis.board.cases) - len(setback.pairs)
    return (
        f"{setback.team} is {'last' if is_last else ordinal(setback.rank)} because of "
        f"{accidents_in_words(setback.pairs)}. On the other {counted(others, 'case')} it ranks "
        f"{ordinal(setback.rank_without)}."
    )


def _faults_in_words(evaluation: Evaluation) -> list[str]:
    """For each team, the first fault that runs through most of its cases."""
    pairs_by_team = evaluation.results.pairs_by_team()
    sentences = []
    for team in evaluation.teams:
        for fault in recurring_faults(pairs_by_team[team])[:1]:
            sentences.append(f"In {len(fault.cases)} of {fault.of_cases} cases from {team}, {fault.words}.")
    return sentences


def _passes_in_words(evaluation: Evaluation) -> list[str]:
    """Of the best teams."""
    parts = []
    for team in evaluation.teams[:_MOST_NAMED]:
        if count := evaluation.passes.get((team, OVERALL)):
            whose = f" from {team}" if len(evaluation.teams) > 1 else ""
            parts.append(f"{count.passed} of {counted(count.judged, 'case')}{whose}")
    return [f"Every limit is met in {joined(parts)}."] if parts else []


def _limits_of_one_pair(pair: PairResult, protocol: Protocol) -> list[str]:
    passes = pair_passes(pair, protocol)
    if passes is None:
        return []
    if passes:
        return ["It meets every limit."]
    failing = sorted(failing_regions(pair, protocol), key=natural_order)
    names = first_names([shortened(region_in_words(region)) for region in failing], _MOST_NAMED)
    return [f"It fails the limits in {names}." if names else "It fails the limits."]


def _of_one_team(evaluation: Evaluation) -> Conclusion:
    [team] = evaluation.teams
    pairs = [pair for pair in evaluation.results.pairs if pair.status != "excluded"]
    means = []
    for shown in headline_columns(evaluation.results.protocol)[:_MOST_MEANS]:
        mean = evaluation.means.get(SampleName(team, OVERALL, shown.key))
        if mean and mean.value is not None:
            means.append(f"{shown.title} {shown.text_with_unit(mean.value)}")
    cases = counted(len(pairs), "case")
    lead = f"No mean could be taken on {cases}."
    if means:
        lead = f"On {cases}, the {'means are' if len(means) > 1 else 'mean is'} {joined(means)}."
    sentences = _passes_in_words(evaluation) + _regions_in_words(evaluation, team)
    scored = [pair for pair in pairs if pair.dice is not None]
    if len(scored) > 1:
        poorest = min(scored, key=lambda pair: pair.dice or 0)
        sentences.append(
            f"The poorest scored case is {poorest.case}, with Dice {column('dice').text(poorest.dice)}: "
            f"{shortened(headline(poorest), longest=120)}."
        )
    if failed := [pair for pair in pairs if pair.status != "ok"]:
        sentences.append(f"The team is penalised for {accidents_in_words(failed)}.")
    return Conclusion(lead=lead, sentences=sentences, causes=_faults_in_words(evaluation))


def _regions_in_words(evaluation: Evaluation, team: str) -> list[str]:
    """The range of the first metric that has a better direction."""
    columns = map(column, evaluation.results.protocol.metrics)
    shown = next((one for one in columns if one.higher_is_better is not None), None)
    if shown is None:
        return []
    values = {}
    for region in evaluation.regions:
        mean = evaluation.means.get(SampleName(team, region, shown.key))
        if mean and mean.value is not None:
            values[region] = mean.value
    if len(set(map(shown.text, values.values()))) < 2:
        return []
    poorest, *_, best = sorted(values, key=values.__getitem__, reverse=not shown.higher_is_better)
    ends = [f"{region_in_words(end)} ({shown.text_with_unit(values[end])})" for end in (poorest, best)]
    return [f"Mean {shown.title} is poorest in {ends[0]} and best in {ends[1]}."]
