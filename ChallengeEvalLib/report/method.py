"""A methods paragraph, worded from the protocol and the run."""

from ..analysis.bootstrap import DRAWS
from ..analysis.ranking import Analysis
from ..analysis.schemes import SCHEMES
from ..base.names import counted
from ..metrics.catalogue import METRICS
from ..protocols.protocol import SCORE
from ..results.record import Results
from .numbers import column

_BOUNDARIES = {
    "volume": "one of their six face neighbours",
    "in-slice": "one of their four neighbours in the transverse slice",
}


def measuring(results: Results) -> str:
    protocol, threshold = results.protocol, results.options.threshold
    metrics = "; ".join(f"{METRICS[key].title}, {METRICS[key].definition}" for key in protocol.metrics)
    penalty = protocol.failure.distance_mm
    failure = {"diagonal": "the image's diagonal as its distances", "none": "no distances"}.get(str(penalty))
    sentences = [
        f"Segmentations were compared with the reference in patient space by ChallengeEval "
        f"{results.program_version}, under the protocol '{protocol.name}'.",
        f"The metrics were: {metrics}.",
        f"The surface tolerance was {protocol.nsd_tolerance_mm:g} mm, inclusive."
        * ("nsd" in protocol.metrics),
        f"Boundary voxels were those with background at {_BOUNDARIES[protocol.boundary]}. Distances were "
        "exact, in 3D and between voxel centres, and percentiles were interpolated linearly.",
        f"A missed or spurious region was given {failure or f'{penalty} mm as its distances'}, and a missing "
        "or unusable file the worst values.",
        ""
        if threshold is None
        else f"Soft maps were thresholded, with values above {threshold:g} as foreground.",
        "A file that broke the protocol's format rules counted as unusable." * results.options.strict,
    ]
    if protocol.score:
        source = "in this data set" if results.observer else "as given in the protocol"
        sentences.append(
            f"Each value was mapped linearly to a score of at least 0, on which perfect is 100 and the "
            f"second observer's mean, {source}, is {protocol.score.observer_score:g}."
        )
    return " ".join(filter(None, sentences))


def ranking(analysis: Analysis, results: Results | None = None) -> str:
    keys = [criterion.key for criterion in analysis.board.criteria]
    sentences = [
        f"{counted(len(analysis.board.cases), 'case')} of {counted(analysis.subjects, 'subject')} counted."
    ]
    titles = "the values"
    if results:
        titles = ", ".join("the score" if key == SCORE else column(key).title for key in keys)
        over_regions = results.protocol.ranking.mean_over == "regions"
        how = "over all regions of all cases" if over_regions else "within each case, then over cases"
        sentences.append(f"Means were taken {how}.")
    if len(analysis.board.teams) > 1:
        sentences += [
            f"Teams were ranked on {titles} by {SCHEMES[analysis.scheme].description}"
            f"{', and the ranks were added' * (len(keys) > 1)}; tied teams share the better rank.",
            "Pairs of teams were compared by one-sided Wilcoxon signed-rank tests over cases (normal "
            "approximation with continuity correction), with and without Holm's adjustment over all "
            "ordered pairs.",
        ]
    if analysis.drawn_ranks is not None:
        sentences.append(
            f"Intervals are the central 95 % of {DRAWS:,} seeded bootstrap draws of subjects, the same for "
            "every team."
        )
    return " ".join(sentences)
