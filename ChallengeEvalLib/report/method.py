"""A methods paragraph, worded from the protocol and the run."""

from ..analysis.bootstrap import DRAWS
from ..analysis.ranking import Analysis
from ..analysis.schemes import SCHEMES
from ..base.names import counted
from ..metrics.catalogue import METRICS
from ..protocols.protocol import PERFECT_SCORE, SCORE, Protocol, ScoreScale
from ..results.record import Results

_NEIGHBOURS = {
    "volume": "one of their six face neighbours",
    "in-slice": "one of their four neighbours in the transverse slice",
}
_MEANS = {
    "regions": "Means were taken over all regions of all cases.",
    "cases": "Means were taken within each case, then over cases.",
}
_TESTS = (
    "Pairs of teams were compared by one-sided Wilcoxon signed-rank tests over cases (normal "
    "approximation with continuity correction), with and without Holm's adjustment over all "
    "ordered pairs."
)
_INTERVALS = (
    f"Intervals are the central 95 % of {DRAWS:,} seeded bootstrap draws of subjects, the same for "
    "every team."
)


def measuring(results: Results) -> str:
    """Says how each pair's values were measured. It names no team and no case, so any team may read it."""
    protocol = results.protocol
    sentences = [
        "Segmentations were compared with the reference in patient space by ChallengeEval "
        f"{results.program_version}, under the protocol '{protocol.name}'.",
        _metrics(protocol),
    ]
    if "nsd" in protocol.metrics:
        sentences.append(f"The surface tolerance was {protocol.nsd_tolerance_mm:g} mm, inclusive.")
    sentences.append(_boundaries(protocol))
    sentences.append(_failures(protocol))
    threshold = results.options.threshold
    if threshold is not None:
        sentences.append(f"Soft maps were thresholded, with values above {threshold:g} as foreground.")
    if results.options.strict:
        sentences.append("A file that broke the protocol's format rules counted as unusable.")
    if protocol.score:
        sentences.append(_score_scale(protocol.score, has_observer=bool(results.observer)))
    return " ".join(sentences)


def ranking(analysis: Analysis, protocol: Protocol | None = None) -> str:
    """Says how the values were averaged, ranked and tested. A user's own table has no protocol."""
    cases = counted(len(analysis.board.cases), "case")
    subjects = counted(analysis.subjects, "subject")
    sentences = [f"{cases} of {subjects} counted."]
    if protocol:
        sentences.append(_MEANS[protocol.ranking.mean_over])
    if len(analysis.board.teams) > 1:
        sentences.append(_scheme(analysis, protocol))
        sentences.append(_TESTS)
    if analysis.drawn_ranks is not None:
        sentences.append(_INTERVALS)
    return " ".join(sentences)


def _metrics(protocol: Protocol) -> str:
    definitions = []
    for key in protocol.metrics:
        metric = METRICS[key]
        definitions.append(f"{metric.title}, {metric.definition}")
    return f"The metrics were: {'; '.join(definitions)}."


def _boundaries(protocol: Protocol) -> str:
    return (
        f"Boundary voxels were those with background at {_NEIGHBOURS[protocol.boundary]}. Distances were "
        "exact, in 3D and between voxel centres, and percentiles were interpolated linearly."
    )


def _failures(protocol: Protocol) -> str:
    penalty = protocol.failure.distance_mm
    if penalty == "diagonal":
        given = "the image's diagonal as its distances"
    elif penalty == "none":
        given = "no distances"
    else:
        given = f"{penalty} mm as its distances"
    return f"A missed or spurious region was given {given}, and a missing or unusable file the worst values."


def _score_scale(scale: ScoreScale, *, has_observer: bool) -> str:
    origin = "in this data set" if has_observer else "as given in the protocol"
    return (
        f"Each value was mapped linearly to a score of at least 0, on which perfect is {PERFECT_SCORE:g} "
        f"and the second observer's mean, {origin}, is {scale.observer_score:g}."
    )


def _scheme(analysis: Analysis, protocol: Protocol | None) -> str:
    criteria = "the values"
    if protocol:
        criteria = ", ".join(_criterion_title(key) for key in protocol.ranking.by)
    how = SCHEMES[analysis.scheme].description
    if len(analysis.board.criteria) > 1:
        how += ", and the ranks were added"
    return f"Teams were ranked on {criteria} by {how}; tied teams share the better rank."


def _criterion_title(key: str) -> str:
    if key == SCORE:
        return "the score"
    return METRICS[key].title
