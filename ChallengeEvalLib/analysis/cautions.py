"""What a reader must know before quoting a mean or a ranking."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..base.names import counted, first_names
from ..metrics.catalogue import METRICS
from ..protocols.acceptance import unmatched_names
from ..protocols.protocol import SCORE
from ..results.record import Results
from .means import Mean
from .permutation import smallest_permutation_p
from .ranking import Analysis
from .samples import OVERALL, SampleName
from .subgroups import MOST_SUBGROUPS
from .wilcoxon import ALPHA, smallest_p

FEW_SUBJECTS = 10
_MOST_NAMED = 5
_MOST_REGIONS_NAMED = 20
_CONSEQUENCE = "say little about other patients"
_WITHOUT_PROTOCOL = (
    "This goes by each case's mean over its regions. For the protocol's own ranking, with its subjects and "
    "caps, give rank the results folder."
)


def table_cautions(analysis: Analysis) -> list[str]:
    """About the ranking of a user's own table."""
    cautions = _few_subjects(analysis) + _powerless_tests(analysis) + _columns_without_subgroups(analysis)
    if analysis.board.is_from_a_run:
        cautions.append(_WITHOUT_PROTOCOL)
    failing = [
        f"{standing.team} ({standing.failures})" for standing in analysis.standings if standing.failures
    ]
    if failing:
        cautions.append(f"Cases without a value count as the worst possible: {', '.join(failing)}.")
    if analysis.board.unused_columns:
        titles = ", ".join(analysis.board.unused_columns)
        cautions.append(f"These columns differ between the teams of a case, and make no subgroups: {titles}.")
    return cautions


def evaluation_cautions(
    results: Results, analysis: Analysis, means: Mapping[SampleName, Mean], regions: Sequence[str]
) -> list[str]:
    """About a record's means and ranking. `regions` are those of the references."""
    return [
        *_needing_a_look(results),
        *unused_limits(results, regions),
        *(_small_means(results, analysis, means) or _few_subjects(analysis)),
        *_rare_regions(analysis, means, regions),
        *_powerless_tests(analysis),
        *_columns_without_subgroups(analysis),
    ]


def cases_needing_a_look(results: Results) -> dict[str, list[str]]:
    """By team, the cases that count as invalid only because this program failed on them."""
    cases = defaultdict(list)
    for pair in results.pairs:
        if pair.status == "invalid" and pair.needs_a_look:
            cases[pair.team].append(pair.case)
    return dict(cases)


def _needing_a_look(results: Results) -> list[str]:
    cautions = []
    for team, cases in cases_needing_a_look(results).items():
        cautions.append(
            f"{team} needs a look: this program failed on {first_names(cases, _MOST_NAMED)}. That counts as "
            "invalid, perhaps through no fault of the team."
        )
    return cautions


def unused_limits(results: Results, regions: Sequence[str]) -> list[str]:
    """A misspelt label would otherwise pass by having no limit."""
    unmatched = unmatched_names(results.protocol.limits, [*regions, *results.protocol.whole_regions])
    if not unmatched:
        return []
    return [
        f"The limits for {first_names(unmatched, _MOST_NAMED)} fit no scored region of any reference, and so "
        f"hold nothing back. The regions are {first_names(regions, _MOST_REGIONS_NAMED)}."
    ]


def _columns_without_subgroups(analysis: Analysis) -> list[str]:
    if not analysis.too_varied_columns:
        return []
    return [
        f"These columns make no subgroups, as they have over {MOST_SUBGROUPS} different values that are not "
        f"all plain numbers: {', '.join(analysis.too_varied_columns)}."
    ]


def _few_subjects(analysis: Analysis) -> list[str]:
    if analysis.subjects == 1 and len(analysis.board.teams) > 1:
        return ["With one subject there are no intervals, and the ranking says little about others."]
    if 1 < analysis.subjects < FEW_SUBJECTS:
        return [f"With only {analysis.subjects} subjects, the results {_CONSEQUENCE}."]
    return []


def _small_means(results: Results, analysis: Analysis, means: Mapping[SampleName, Mean]) -> list[str]:
    """Names the overall means of few subjects, if any has fewer than the study has."""
    titles_by_size = defaultdict(list)
    for key in dict.fromkeys([SCORE, *results.protocol.metrics, *results.protocol.extra_metrics]):
        names = [SampleName(team, OVERALL, key) for team in analysis.board.teams]
        sizes = [means[name].subjects for name in names if name in means and means[name].subjects]
        if sizes and min(sizes) < FEW_SUBJECTS:
            titles_by_size[min(sizes)].append("Score" if key == SCORE else METRICS[key].title)
    if set(titles_by_size) <= {analysis.subjects}:
        return []
    groups = []
    for size, titles in sorted(titles_by_size.items()):
        groups.append(f"only {counted(size, 'subject')} for {', '.join(titles)}")
    return [f"Some means have values from few subjects, and {_CONSEQUENCE}: {'; '.join(groups)}."]


def _rare_regions(analysis: Analysis, means: Mapping[SampleName, Mean], regions: Sequence[str]) -> list[str]:
    """In a small study all are rare, and a single region's means are the overall ones."""
    if analysis.subjects < FEW_SUBJECTS or len(regions) < 2:
        return []
    of_few = {name.region for name, mean in means.items() if 0 < mean.subjects < FEW_SUBJECTS}
    rare = [region for region in regions if region in of_few]
    if not rare:
        return []
    return [
        f"Some regions have means of fewer than {FEW_SUBJECTS} subjects, which {_CONSEQUENCE}: "
        f"{first_names(rare, _MOST_NAMED)}."
    ]


def _powerless_tests(analysis: Analysis) -> list[str]:
    """Says so if the subjects are too few for any test, or for any after Holm's adjustment."""
    team_count = len(analysis.board.teams)
    if team_count < 2 or not analysis.standings:
        return []
    # Tied differences can give a p below the smallest of untied ones.
    if any((p < ALPHA).any() for p in analysis.p_holm.values()):
        return []
    has_plain_result = any((p < ALPHA).any() for p in analysis.p.values())
    needed = _subjects_needed(analysis, test_count=1)
    which = ""
    tied_schemes = ["test-then-rank", "test-then-rank-holm"]
    if analysis.subjects >= needed or has_plain_result or analysis.scheme == "test-then-rank-holm":
        needed = _subjects_needed(analysis, test_count=team_count * (team_count - 1))
        which = " after Holm's adjustment"
        tied_schemes = ["test-then-rank-holm"]
    if analysis.subjects >= needed:
        return []
    tests = "permutation" if analysis.is_tested_by_permutation else "Wilcoxon"
    caution = (
        f"With {counted(analysis.subjects, 'subject')}, no difference among {team_count} teams could be "
        f"significant{which} in the {tests} tests, even if one team won every case. "
        f"That takes {needed} subjects."
    )
    if analysis.scheme in tied_schemes and analysis.board.tie_break:
        caution += " So the tie-break alone gives the ranks."
    elif analysis.scheme in tied_schemes:
        caution += " So all teams tie at rank 1, which does not show that they are equally good."
    return [caution]


def _subjects_needed(analysis: Analysis, test_count: int) -> int:
    """The fewest with which the best of that many tests can be significant."""
    best_p = smallest_permutation_p if analysis.is_tested_by_permutation else smallest_p
    return next(size for size in itertools.count(1) if best_p(size) * test_count < ALPHA)
