"""A methods paragraph, worded from the protocol and the run."""

from ..analysis.bootstrap import DRAWS
from ..analysis.differences import MOST_TEAMS_WITH_ALL_PAIRS, NEIGHBOURS
from ..analysis.evaluation import Evaluation
from ..analysis.intervals import FEWEST_WITHOUT_BOUNDS, WEIGHTED_DRAWS
from ..analysis.permutation import PERMUTATIONS
from ..analysis.ranking import Analysis
from ..analysis.schemes import SCHEMES
from ..base.findings import Code
from ..base.names import counted, joined
from ..metrics.catalogue import METRICS, PENALTY
from ..metrics.lesions.rules import LesionRules
from ..protocols.protocol import (
    MEAN_THEN_RANK,
    PERFECT_SCORE,
    SCORE,
    FailureRules,
    Protocol,
    ScoreScale,
    TieBreak,
)
from ..results.record import Results
from . import run_method
from .lesion_method import POOLED_LESIONS
from .readers import readers_method

FIRST_WORDS = "Segmentations were compared with the reference in patient space by ChallengeEval"
_NEIGHBOURS = {
    "volume": "one of their six face neighbours",
    "in-slice": "one of their four neighbours in the transverse slice",
}
_MEANS = {
    "regions": "Means were taken over all regions of all cases.",
    "cases": "Means were taken within each case, then over cases.",
}
_TESTS = (
    "Pairs of teams were compared by one-sided Wilcoxon signed-rank tests over subjects, each with the mean "
    "of its cases (normal approximation with continuity correction), with and without Holm's adjustment "
    "over all ordered pairs."
)
_PERMUTATION_TESTS = (
    f"Pairs of teams were compared by one-sided tests with {PERMUTATIONS:,} seeded permutations, which "
    "swapped the two teams' mean ranks in all cases of a subject, with and without Holm's adjustment over "
    "all ordered pairs."
)
_DIFFERENCES = (
    "Mean differences between teams were paired by case, with two-sided t tests and unadjusted 95 % "
    "intervals by subject. Their p-values were adjusted by Holm's method over all pairs of teams in all "
    "regions of a metric, and apart from those for its overall means. Where only one team raised a false "
    "alarm, the other counted as perfect."
)
_BY_SUBJECT = "Every case weighed the same, but intervals and tests took a subject's cases together."
_VOXEL_NSD = (
    "Voxel NSD counts boundary voxels, and so differs from the area-weighted surface Dice of DeepMind's "
    "surface-distance package (Nikolov et al. 2021)."
)
_LESION_KINDS = {
    "components": "a 26-connected piece of a region",
    "value-components": "a 26-connected piece of one stored value",
    "instances": "all of a region's voxels with one stored value",
}
_MEAN_INTERVALS = (
    "The 95 % interval of a mean is that of Learned-Miller and Thomas (2019) in its mid-p form: "
    f"{WEIGHTED_DRAWS:,} seeded Bayesian bootstrap draws of the subjects and of one more, who has the lowest "
    "possible value in half of them and the highest in the others."
)
_WITHOUT_BOUNDS = (
    "For a quantity without bounds, such as a distance, those values lay one range of the subjects' means "
    f"beyond them, and an interval took {FEWEST_WITHOUT_BOUNDS} subjects."
)
_WITHOUT_PENALTIES = "If such a mean holds no penalty, its interval is that of the mean without penalties."
_MEDIAN_INTERVALS = "The 95 % interval of a median is that of the sign test over subjects."
_RANK_INTERVALS = (
    "The 95 % interval of a rank counts the teams that are significantly better and worse (after Mogstad et "
    f"al. 2023), by Student's t with Bonferroni's adjustment and standard errors from {DRAWS:,} seeded "
    "bootstrap draws of subjects."
)
_UNSEEN_FAILURES = "A lead in a bounded mean also had to withstand failures too rare to have been seen."
_IGNORED = (
    "Voxels with the reference's ignore label were left out of both masks, and where that cut a structure, "
    "the cut counted as its boundary."
)
_SURFACES = (
    "Area-weighted metrics went instead by the surface elements between voxels, in 3D, and their percentiles "
    "were not interpolated."
)
_CAP = "For ranking, a case that measured worse than a missing file was given its penalty instead."


def paragraphs(evaluation: Evaluation) -> list[str]:
    """All that an author must state, for the organiser alone. The protocol's own prose is not among it."""
    results = evaluation.results
    protocol = results.protocol
    paragraphs = [
        " ".join([measuring(results), *run_method.course_of_the_run(results)]),
        ranking(evaluation.analysis, protocol),
    ]
    if results.has_readers:
        paragraphs.append(readers_method(results))
    if evaluation.lesions:
        paragraphs.append(POOLED_LESIONS)
    return paragraphs


def measuring(results: Results, *, with_extra_metrics: bool = True) -> str:
    """Says how each pair's values were measured. It names no team and no case, so any team may read it."""
    protocol = results.protocol
    sentences = [
        f"{FIRST_WORDS} {results.program_version}, under the protocol '{protocol.name}'.",
        *run_method.choice_of_cases(results),
        *run_method.choice_of_regions(protocol.regions),
        _metrics(protocol, with_extra_metrics),
    ]
    if "nsd" in protocol.recorded_metrics:
        sentences.append(_VOXEL_NSD)
    if {"nsd", "surface_dice"} & set(protocol.recorded_metrics):
        sentences.append(f"The surface tolerance was {_tolerances(protocol)}, inclusive.")
    if "added_path_mm" in protocol.recorded_metrics:
        sentences.append(f"The tolerance of the added path was {protocol.added_path_tolerance_mm:g} mm.")
    sentences.append(_boundaries(protocol))
    if any(key.startswith("surface_") or key == "lesion_hd95_mm" for key in protocol.recorded_metrics):
        sentences.append(_SURFACES)
    if any(finding.code == Code.VOXELS_IGNORED.key for case in results.cases for finding in case.findings):
        sentences.append(_IGNORED)
    if protocol.lesions or any(METRICS[key].needs_lesions for key in protocol.recorded_metrics):
        sentences.append(_lesions(protocol.lesions or LesionRules()))
    if protocol.failure.missed_below_dice and protocol.failure.missed_below_volume:
        sentences.append(_nearly_missed(protocol.failure))
    sentences.append(_failures(protocol))
    threshold = results.options.threshold
    if threshold is not None:
        sentences.append(f"Soft maps were thresholded, with values above {threshold:g} as foreground.")
    if results.options.strict:
        sentences.append("A file that broke the protocol's format rules counted as unusable.")
    if protocol.score:
        sentences.append(_score_scale(protocol.score, has_observer=bool(results.observer)))
    if protocol.limits:
        sentences.append(run_method.limits(protocol))
    return " ".join(sentences)


def ranking(analysis: Analysis, protocol: Protocol | None = None) -> str:
    """Says how the values were averaged, ranked and tested. A user's own table has no protocol."""
    cases = counted(len(analysis.board.cases), "case")
    subjects = counted(analysis.subjects, "subject")
    sentences = [f"{cases} of {subjects} counted."]
    if analysis.subjects < len(analysis.board.cases):
        sentences.append(_BY_SUBJECT)
    if protocol:
        sentences.append(_MEANS[protocol.ranking.mean_over])
    if len(analysis.board.teams) > 1:
        sentences.append(ranked_by(analysis, protocol))
        if protocol:
            sentences += _ranking_details(protocol)
        sentences.append(_PERMUTATION_TESTS if analysis.is_tested_by_permutation else _TESTS)
        if protocol:
            sentences.append(_differences(len(analysis.board.teams)))
    if analysis.drawn_ranks is not None:
        sentences += _intervals(analysis, protocol)
    return " ".join(sentences)


def ranked_by(analysis: Analysis, protocol: Protocol | None) -> str:
    """Says what gives a team its rank."""
    scheme = SCHEMES[analysis.scheme]
    criteria = joined([_criterion_title(key) for key in protocol.ranking.by]) if protocol else "the values"
    if protocol and protocol.ranking.averages_case_ranks:
        place = "each case and region" if len(protocol.whole_regions) > 1 else "each case"
        how = (
            f"In {place}, teams were ranked on {criteria}. A team's ranks in a case were averaged, and the "
            f"lowest {scheme.statistic} over the cases wins"
        )
    else:
        how = f"Teams were ranked on {criteria} by {scheme.description}"
    if len(analysis.board.criteria) > 1:
        how += ", and the ranks were added"
    if protocol and protocol.ranking.tie_break:
        return f"{how}. {_tie_break(protocol.ranking.tie_break)}"
    return f"{how}; tied teams share the better rank."


def _differences(team_count: int) -> str:
    if team_count <= MOST_TEAMS_WITH_ALL_PAIRS:
        return _DIFFERENCES
    return f"{_DIFFERENCES} Each team was listed only against the winner and the next {NEIGHBOURS}."


def _tie_break(tie_break: TieBreak) -> str:
    place = f" in {tie_break.region}" if tie_break.region else ""
    return (
        f"The better mean {METRICS[tie_break.metric].title}{place} breaks a tie, and teams that are still "
        "tied share the better rank."
    )


def _ranking_details(protocol: Protocol) -> list[str]:
    rules = protocol.ranking
    metrics = [METRICS[key] for key in rules.by if key != SCORE]
    sentences = []
    if rules.region_decimals is not None and rules.scheme == MEAN_THEN_RANK:
        sentences.append(f"Each region's mean was first rounded to {rules.region_decimals} decimals.")
    if any(metric.failure == PENALTY for metric in metrics):
        sentences.append(_CAP)
    without_worst = [metric.title for metric in metrics if metric.failure_ranks_last]
    if without_worst:
        sentences.append(f"On {', '.join(without_worst)}, a missing or unusable file ranked below any value.")
    return sentences


def _intervals(analysis: Analysis, protocol: Protocol | None) -> list[str]:
    scheme = SCHEMES[analysis.scheme]
    sentences = []
    if protocol:
        sentences += [_MEAN_INTERVALS, _WITHOUT_BOUNDS, _WITHOUT_PENALTIES]
    elif scheme.statistic == "mean":
        scale = scheme.aggregated(analysis.board.criteria[0]).scale
        bounds = f"Those were taken to be {scale.lowest:g} and {scale.highest:g}."
        sentences += [_MEAN_INTERVALS, bounds if scale.is_bounded else _WITHOUT_BOUNDS]
    if scheme.statistic == "median":
        sentences.append(_MEDIAN_INTERVALS)
    if len(analysis.board.teams) > 1:
        sentences.append(_RANK_INTERVALS)
        if scheme.statistic == "mean":
            sentences.append(_UNSEEN_FAILURES)
    return sentences


def _metrics(protocol: Protocol, with_extra_metrics: bool) -> str:
    extra_metrics = protocol.extra_metrics if with_extra_metrics else ()
    definitions = []
    for key in dict.fromkeys([*protocol.metrics, *extra_metrics]):
        metric = METRICS[key]
        definitions.append(f"{metric.title}, {metric.definition}")
    return f"The metrics were: {'; '.join(definitions)}."


def _tolerances(protocol: Protocol) -> str:
    regions = protocol.stated_regions
    if all(region.tolerance_mm == protocol.nsd_tolerance_mm for region in regions):
        return f"{protocol.nsd_tolerance_mm:g} mm"
    return ", ".join(f"{region.tolerance_mm:g} mm for {region.name}" for region in regions)


def _boundaries(protocol: Protocol) -> str:
    return (
        f"Boundary voxels were those with background at {_NEIGHBOURS[protocol.boundary]}. Distances were "
        "exact, in 3D and between voxel centres, and percentiles were interpolated linearly."
    )


def _lesions(rules: LesionRules) -> str:
    matches = {
        "overlap": "every predicted one that shares a voxel with it",
        "dilated": f"every predicted one within {counted(rules.dilation_steps, 'step')} of dilation by the "
        "18 face and edge neighbours",
        "iou": f"at most one predicted one, taken by falling IoU down to {rules.iou_threshold:g}",
    }
    text = (
        f"A lesion was {_LESION_KINDS[rules.kind]}. A reference lesion's match was {matches[rules.matching]}."
    )
    if rules.matching == "dilated" and rules.kind == "components":
        text += " Reference pieces whose dilations touch were one lesion."
    if rules.drop_up_to_mm3:
        text += f" Reference lesions of up to {rules.drop_up_to_mm3:g} mm³ were dropped after matching."
    return text


def _nearly_missed(failure: FailureRules) -> str:
    return (
        f"A region also counted as missed with a Dice under {failure.missed_below_dice:g} and under "
        f"{100 * failure.missed_below_volume:g} % of the reference's volume."
    )


def _failures(protocol: Protocol) -> str:
    penalty = protocol.failure.distance_mm
    if penalty == "diagonal":
        given = "the image's diagonal as its distances"
    elif penalty == "none":
        given = "no distances"
    else:
        given = f"{penalty} mm as its distances"
    return (
        f"A missed or spurious region was given {given}, and a missing or unusable file the worst values. "
        f"Such values count as penalties. {_empty_regions(protocol)}"
    )


def _empty_regions(protocol: Protocol) -> str:
    if not protocol.failure.both_empty_is_perfect:
        return (
            "A region that neither mask has was left out, as was a spurious one from metrics that divide by "
            "the reference's volume."
        )
    metrics = [METRICS[key] for key in protocol.recorded_metrics]
    undefined = [metric.title for metric in metrics if metric.when_both_empty is None]
    exception = f", but was left out of {', '.join(undefined)}" if undefined else ""
    return f"A region that neither mask has counted as perfect{exception}."


def _score_scale(scale: ScoreScale, *, has_observer: bool) -> str:
    origin = "in this data set" if has_observer else "as given in the protocol"
    return (
        f"Each value was mapped linearly to a score of at least 0, on which perfect is {PERFECT_SCORE:g} "
        f"and the second observer's mean, {origin}, is {scale.observer_score:g}."
    )


def _criterion_title(key: str) -> str:
    if key == SCORE:
        return "the score"
    return METRICS[key].title
