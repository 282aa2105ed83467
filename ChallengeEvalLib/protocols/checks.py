"""What a well-typed protocol must also satisfy."""

import re
from collections.abc import Iterator

from ..base.errors import ChallengeEvalError, ProtocolError
from ..metrics.catalogue import METRICS, Metric, check_metric_keys
from .protocol import SCORE, Protocol


def check_protocol(protocol: Protocol, source: str) -> Protocol:
    try:
        check_metric_keys(protocol.recorded_metrics)
        check_metric_keys(key for key in protocol.ranking.by if key != SCORE)
        check_metric_keys(protocol.display.headlines)
        check_metric_keys(protocol.score.observer if protocol.score else ())
    except ChallengeEvalError as error:
        raise ProtocolError(f"{source}: {error}") from None
    for problems in (_settings, _score, _ranking):
        for problem in problems(protocol):
            raise ProtocolError(f"{source}: {problem}")
    return protocol


def _settings(protocol: Protocol) -> Iterator[str]:
    regions, failure = protocol.regions, protocol.failure
    lists = {"metrics": protocol.metrics, "ranking.by": protocol.ranking.by}
    if regions.split == "discs":
        lists["regions.levels"] = regions.levels
    for key, items in lists.items():
        if not items or len(set(items)) < len(items):
            yield f"{key!r} needs at least one entry, and each only once."
    for key, name in (("input", protocol.container.input), ("output", protocol.container.output)):
        if not re.fullmatch(r"([\w.+ -]|\{case\}|\{modality\})+\.(nii|nii\.gz|mha|mhd|nrrd)", name):
            yield f"'container.{key}' must name a NIfTI, MetaImage or NRRD file, without a folder."
    if protocol.container.seconds_per_case < 0:
        yield "'container.seconds_per_case' cannot be negative."
    if len(regions.levels) > 100:
        yield "'regions.levels' takes at most 100 names."
    if protocol.nsd_tolerance_mm < 0:
        yield "'nsd_tolerance_mm' cannot be negative."
    if protocol.display.error_scale_mm <= 0:
        yield "'display.error_scale_mm' must be above 0."
    if isinstance(failure.distance_mm, float) and failure.distance_mm <= 0:
        yield "'failure.distance_mm' must be above 0, or a failure would score as perfect."
    if not (0 <= failure.missed_below_dice <= 1 and 0 <= failure.missed_below_volume <= 1):
        yield "'failure.missed_below_dice' and 'missed_below_volume' are shares from 0 to 1."


def _score(protocol: Protocol) -> Iterator[str]:
    if protocol.score is None:
        return
    if not 0 < protocol.score.observer_score < 100:
        yield "'score.observer_score' must lie between 0 and 100."
    for key in protocol.metrics:
        metric = METRICS[key]
        if metric.perfect is None:
            yield f"{key} has no better direction and cannot be scored. Move it to 'extra_metrics'."
        for region, mean in protocol.score.observer.get(key, {}).items():
            if mean == metric.perfect:
                yield (
                    f"the second observer's mean {key} in {region!r} is perfect ({mean:g}), which leaves the "
                    "score's scale undefined. Check that the observer's masks are not the reference."
                )
            if mean < 0 or _is_better_than_perfect(mean, metric):
                yield f"the observer's mean {key} in {region!r} cannot be {mean:g}. Overlaps run from 0 to 1."


def _ranking(protocol: Protocol) -> Iterator[str]:
    if protocol.ranking.mean_over == "regions" and not protocol.stated_regions:
        yield "'ranking.mean_over' must be \"cases\" here, or withholding a file could hide spurious labels."
    for key in protocol.ranking.by:
        if key == SCORE:
            if protocol.score is None:
                yield "ranking by 'score' needs a [score] table."
        elif key not in protocol.recorded_metrics:
            yield f"'ranking.by' names {key}, which is not among 'metrics'. Add it, or set 'ranking.by'."
        elif not _can_be_ranked(METRICS[key], protocol):
            yield f"a failed case has no {key}, so withholding a file would improve a rank. Use another."


def _is_better_than_perfect(value: float, metric: Metric) -> bool:
    if metric.perfect is None:
        return False
    return value > metric.perfect if metric.higher_is_better else value < metric.perfect


def _can_be_ranked(metric: Metric, protocol: Protocol) -> bool:
    """It needs a better direction, and a value for a missing file in an image of any size."""
    penalty_mm = protocol.failure.penalty_mm(diagonal_mm=1.0)
    return metric.higher_is_better is not None and metric.failure_value(penalty_mm) is not None
