"""The result in words, for a report's first screen: who won, how sure that is, and what decided it."""

from collections import defaultdict
from collections.abc import Sequence

from ..analysis.evaluation import Evaluation
from ..analysis.presence import unknown_regions
from ..analysis.ranking import Analysis
from ..analysis.samples import OVERALL, SampleName
from ..analysis.setbacks import Setback, spoiling_reason
from ..base.names import counted, first_names, joined, natural_order, ordinal
from ..protocols.protocol import Protocol
from ..results.acceptance import pair_passes
from ..results.record import PairResult
from ..results.wording import headline, region_in_words
from .case_rows import failing_regions
from .faults import recurring_faults
from .numbers import column, criterion_columns, headline_columns
from .ranking_words import Conclusion, ranking_conclusion
from .shortening import shortened

_MOST_NAMED = 3
_MOST_MEANS = 3
_SUSPICIONS = {
    "suspect-reference": "A reference is in doubt",
    "copy-of-reference": "Some masks equal the reference",
    "identical-submissions": "Teams sent identical masks",
}
_SPOILT_IN_WORDS = {
    "inverted": "an inverted mask",
    "misplaced": "a flipped or moved mask",
    "mislabelled": "wrong labels",
}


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
    causes += _suspicions_in_words(evaluation)
    causes += _faults_in_words(evaluation)[:_MOST_NAMED] + _unknown_labels_in_words(evaluation)
    return Conclusion(
        lead=ranked.lead, sentences=ranked.sentences + _passes_in_words(evaluation), causes=causes
    )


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


def _setback_in_words(setback: Setback, analysis: Analysis) -> str:
    is_last = setback.rank == len(analysis.standings)
    others = len(analysis.board.cases) - len(setback.pairs)
    place = f"{setback.team} is {'last' if is_last else ordinal(setback.rank)}"
    accidents = accidents_in_words(setback.pairs)
    without = ordinal(setback.rank_without)
    if any(pair.status == "ok" for pair in setback.pairs):  # such a case can be poor in other ways too
        return f"{place}, and would be {without} without {accidents}."
    return f"{place} because of {accidents}. On the other {counted(others, 'case')} it ranks {without}."


def _faults_in_words(evaluation: Evaluation) -> list[str]:
    """For each team, the first fault that runs through most of its cases."""
    pairs_by_team = evaluation.results.pairs_by_team()
    sentences = []
    for team in evaluation.teams:
        for fault in recurring_faults(pairs_by_team[team])[:1]:
            sentences.append(f"In {len(fault.cases)} of {fault.of_cases} cases from {team}, {fault.words}.")
    return sentences


def _suspicions_in_words(evaluation: Evaluation) -> list[str]:
    """What an organiser must look at before announcing a winner."""
    names: dict[str, list[str]] = defaultdict(list)
    for outlier in evaluation.outliers:
        if outlier.reason == "identical-submissions":
            names[outlier.reason].append(first_names([outlier.team, *outlier.other_teams], _MOST_NAMED))
        else:
            names[outlier.reason].append(outlier.team or outlier.case)
    sentences = []
    for reason, words in _SUSPICIONS.items():
        if found := names[reason]:
            further = f", which have {len(found) - 1} more like this" if found[1:] else ""
            sentences.append(f"{words}: {found[0]}. See the outliers{further}.")
    return sentences


def _unknown_labels_in_words(evaluation: Evaluation) -> list[str]:
    """Such a label spoils every overall mean, and the remedy is one option."""
    teams = [team for team in unknown_regions(evaluation.results) if team in evaluation.teams]
    if not teams:
        return []
    return [
        f"Structures that no reference has count against {first_names(teams, _MOST_NAMED)}. "
        "If they should not, score again with --label-map, --structures or --binary."
    ]


def _passes_in_words(evaluation: Evaluation) -> list[str]:
    """Of the best team."""
    team = evaluation.teams[0]
    count = evaluation.passes.get((team, OVERALL))
    if count is None:
        return []
    whose = f" from {team}" if len(evaluation.teams) > 1 else ""
    return [f"Every limit is met in {count.passed} of {counted(count.judged, 'case')}{whose}."]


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
    causes = _faults_in_words(evaluation) + _unknown_labels_in_words(evaluation)
    return Conclusion(lead=lead, sentences=sentences, causes=causes)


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
