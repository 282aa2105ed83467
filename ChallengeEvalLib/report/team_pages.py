"""The page that each team may be sent."""

from collections import Counter
from collections.abc import Iterator, Sequence

from ..analysis.evaluation import Evaluation
from ..base.names import natural_order
from ..protocols.protocol import Protocol
from ..results.record import PairResult
from .faults import faults_of, recurring_faults
from .private import format_problems
from .private_means import (
    ToldMean,
    drawn_regions,
    overall_means,
    private_columns,
    private_mean_columns,
    region_means,
)
from .rendering import render

_MeansByRegion = dict[str, dict[str, ToldMean]]  # and then by metric


def team_pages(evaluation: Evaluation) -> Iterator[tuple[str, str]]:
    """Yields each team's name and its page."""
    results = evaluation.results
    protocol = results.protocol
    pairs_by_team = results.pairs_by_team()
    measured = results.measured_pairs()
    for team in results.teams:
        pairs = pairs_by_team[team.team]
        measured_pairs = [measured[pair.team, pair.case] for pair in pairs]
        page = render(
            "team.html",
            team=team.team,
            results=results,
            protocol=protocol,
            pairs=pairs,
            counts=Counter(pair.status for pair in pairs),
            means=evaluation.means,
            pooled_lesions=[pooled for pooled in evaluation.lesions if pooled.team == team.team],
            regions=evaluation.regions,
            passes=evaluation.passes,
            # Single cases are told of only where the references are open.
            faults=faults_of(pairs) if protocol.feedback == "cases" else recurring_faults(pairs),
            never_drawn=_never_drawn(protocol, pairs),
            rounded_region_means=_in_the_protocols_order(
                protocol, region_means(evaluation, team.team, pairs)
            ),
            rounded_means=overall_means(evaluation, team.team, pairs),
            mean_columns=private_mean_columns(protocol),
            columns=private_columns(protocol),
            # A program that has seen the images could report on each by how it spoils its output.
            problems=format_problems(results, team, measured_pairs, may_name_cases=not team.ran_in_container),
        )
        yield team.team, page


def _never_drawn(protocol: Protocol, pairs: Sequence[PairResult]) -> list[str]:
    """The protocol's named regions that none of the team's files has, whatever the references hold."""
    scored = [pair for pair in pairs if pair.status == "ok"]
    drawn = set()
    for pair in scored:
        drawn.update(drawn_regions(pair))
        drawn.update(region.region for region in pair.regions if region.prediction_ml)  # too little to count
    return [name for name in protocol.regions.named if scored and name not in drawn]


def _in_the_protocols_order(protocol: Protocol, means: _MeansByRegion) -> _MeansByRegion:
    """Other regions follow by name. The record's order would show which the first case has."""
    stated = [region.name for region in protocol.stated_regions if region.name in means]
    return {name: means[name] for name in (*stated, *sorted(means, key=natural_order))}
