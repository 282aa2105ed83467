"""What a well-typed protocol must also satisfy."""

import re
from collections.abc import Iterator, Sequence

from ..base.errors import ChallengeEvalError, ProtocolError
from ..base.names import fold_name
from ..metrics.catalogue import METRICS, Metric, check_metric_keys
from .acceptance import limit_problems, limited_metrics
from .protocol import (
    PERFECT_SCORE,
    SCORE,
    ContainerRules,
    FailureRules,
    NamedRegion,
    Protocol,
    RegionRules,
    label_number,
)

_MOST_LEVELS = 100
_MOST_DECIMALS = 15
_CONTAINER_FILE_NAME = re.compile(r"([\w.+ -]|\{case\}|\{modality\})+\.(nii|nii\.gz|mha|mhd|nrrd)")


def check_protocol(protocol: Protocol, source: str) -> Protocol:
    """Returns the protocol, or raises a ProtocolError that names `source` and the first problem."""
    try:
        check_metric_keys(_named_metrics(protocol))
    except ChallengeEvalError as error:
        raise ProtocolError(f"{source}: {error}") from None
    problem = next(_problems(protocol), None)
    if problem:
        raise ProtocolError(f"{source}: {problem}")
    return protocol


def _named_metrics(protocol: Protocol) -> list[str]:
    keys = list(protocol.recorded_metrics)
    keys += [key for key in protocol.ranking.by if key != SCORE]
    if protocol.ranking.tie_break:
        keys.append(protocol.ranking.tie_break.metric)
    keys += protocol.display.headlines
    keys += limited_metrics(protocol.limits)
    if protocol.score:
        keys += protocol.score.observer
    return keys


def _problems(protocol: Protocol) -> Iterator[str]:
    yield from _list_problems("metrics", protocol.metrics)
    yield from _list_problems("ranking.by", protocol.ranking.by)
    if protocol.regions.split == "discs":
        yield from _list_problems("regions.levels", protocol.regions.levels)
    if protocol.regions.named:
        yield from _named_problems(protocol.regions)
    yield from _container_problems(protocol.container)
    if len(protocol.regions.levels) > _MOST_LEVELS:
        yield f"'regions.levels' takes at most {_MOST_LEVELS} names."
    if protocol.lesions:
        yield from protocol.lesions.problems()
    if protocol.added_path_tolerance_mm < 0:
        yield "'added_path_tolerance_mm' cannot be negative."
    if protocol.nsd_tolerance_mm < 0:
        yield "'nsd_tolerance_mm' cannot be negative."
    if protocol.display.error_scale_mm <= 0:
        yield "'display.error_scale_mm' must be above 0."
    yield from _failure_problems(protocol.failure)
    if protocol.failure.both_empty_is_perfect and not protocol.regions.named:
        yield (
            "'failure.both_empty' can be \"perfect\" only with [regions.named], which says what is to be "
            "found in every case."
        )
    yield from limit_problems(protocol.limits)
    yield from _score_problems(protocol)
    yield from _ranking_problems(protocol)
    yield from _tie_break_problems(protocol)
    yield from _rounding_problems(protocol)


def _list_problems(key: str, entries: Sequence[str]) -> Iterator[str]:
    has_repeats = len(set(entries)) < len(entries)
    if not entries or has_repeats:
        yield f"{key!r} needs at least one entry, and each only once."


def _named_problems(rules: RegionRules) -> Iterator[str]:
    if rules.is_one_anatomy:
        yield (
            f"this protocol divides one anatomy into {rules.split} by itself, so it takes no named regions. "
            "Choose its labels with --structures instead, or use --protocol labels."
        )
    names = [fold_name(name) for name in rules.named]
    if len(set(names)) < len(names) or not all(names):
        yield "each region needs a name of its own, in any letter case."
    if rules.structures and all(region.labels != "all" for region in rules.named.values()):
        yield (
            f"only the regions ({', '.join(rules.named)}) are scored, so the structures to score must be "
            "among them. Name regions there, or leave the structures out."
        )
    for name, region in rules.named.items():
        yield from _region_problems(name, region)


def _region_problems(name: str, region: NamedRegion) -> Iterator[str]:
    if region.tolerance_mm is not None and region.tolerance_mm < 0:
        yield f"the tolerance of the region {name!r} cannot be negative."
    if not region.labels:
        yield f"the region {name!r} needs at least one label."
    for label in () if region.labels == "all" else region.labels:
        number = label_number(label)
        if not fold_name(label) or (number is not None and number < 1):
            yield f"the region {name!r} lists {label!r}, but a label is a name or a number from 1."


def _container_problems(container: ContainerRules) -> Iterator[str]:
    file_names = {"input": container.input, "output": container.output}
    for key, name in file_names.items():
        if not _CONTAINER_FILE_NAME.fullmatch(name):
            yield f"'container.{key}' must name a NIfTI, MetaImage or NRRD file, without a folder."
    if container.seconds_per_case < 0:
        yield "'container.seconds_per_case' cannot be negative."


def _failure_problems(failure: FailureRules) -> Iterator[str]:
    if isinstance(failure.distance_mm, float) and failure.distance_mm <= 0:
        yield "'failure.distance_mm' must be above 0, or a failure would score as perfect."
    for share in (failure.missed_below_dice, failure.missed_below_volume):
        if not 0 <= share <= 1:
            yield "'failure.missed_below_dice' and 'missed_below_volume' are shares from 0 to 1."


def _score_problems(protocol: Protocol) -> Iterator[str]:
    scale = protocol.score
    if scale is None:
        return
    if not 0 < scale.observer_score < PERFECT_SCORE:
        yield "'score.observer_score' must lie between 0 and 100."
    for key in protocol.metrics:
        metric = METRICS[key]
        if metric.perfect is None:
            yield f"{key} has no better direction and cannot be scored. Move it to 'extra_metrics'."
        for region, mean in scale.observer.get(key, {}).items():
            yield from _observer_problems(metric, region, mean)


def _observer_problems(metric: Metric, region: str, mean: float) -> Iterator[str]:
    what = f"mean {metric.key} in {region!r}"
    if mean == metric.perfect:
        yield (
            f"the second observer's {what} is perfect ({mean:g}), which leaves the "
            "score's scale undefined. Check that the observer's masks are not the reference."
        )
    if _is_better_than_perfect(mean, metric):
        yield f"the observer's {what} cannot be {mean:g}, since {metric.perfect:g} is perfect."
    if metric.higher_is_better and isinstance(metric.failure, float) and mean < metric.failure:
        yield f"the observer's {what} cannot be {mean:g}, since a failure gets {metric.failure:g}."


def _ranking_problems(protocol: Protocol) -> Iterator[str]:
    if protocol.ranking.mean_over == "regions" and not protocol.stated_regions:
        yield "'ranking.mean_over' must be \"cases\" here, or withholding a file could hide spurious labels."
    for key in protocol.ranking.by:
        if key == SCORE:
            if protocol.score is None:
                yield "ranking by 'score' needs a [score] table."
        else:
            yield from _ranked_metric_problems("ranking.by", key, protocol)


def _ranked_metric_problems(setting: str, key: str, protocol: Protocol) -> Iterator[str]:
    if key not in protocol.recorded_metrics:
        yield f"{setting!r} names {key}, which is not among 'metrics'. Add it, or set {setting!r}."
    elif not _can_be_ranked(METRICS[key], protocol):
        yield f"a failed case has no {key}, so withholding a file would improve a rank. Use another."
    elif METRICS[key].failure_ranks_last and _leaves_out_empty_cases(protocol):
        yield (
            f"a small false alarm would improve the mean of {key}, where a case that is rightly empty is "
            "left out. Name the regions in [regions.named], and set 'failure.both_empty' to \"perfect\"."
        )


def _leaves_out_empty_cases(protocol: Protocol) -> bool:
    return protocol.regions.split == "labels" and not protocol.failure.both_empty_is_perfect


def _tie_break_problems(protocol: Protocol) -> Iterator[str]:
    tie_break = protocol.ranking.tie_break
    if tie_break is None:
        return
    yield from _ranked_metric_problems("ranking.tie_break", tie_break.metric, protocol)
    if tie_break.region and tie_break.region not in protocol.whole_regions:
        stated = ", ".join(protocol.whole_regions) or "none; see [regions.named]"
        yield f"'ranking.tie_break' names {tie_break.region!r}, but the protocol's regions are {stated}."


def _rounding_problems(protocol: Protocol) -> Iterator[str]:
    """The mean of the regions' means is the overall one only if all regions weigh the same in every case."""
    decimals = protocol.ranking.region_decimals
    if decimals is None:
        return
    if not 0 <= decimals <= _MOST_DECIMALS:
        yield f"'ranking.region_decimals' must be from 0 to {_MOST_DECIMALS}."
    if not protocol.failure.both_empty_is_perfect:
        yield "'ranking.region_decimals' needs 'failure.both_empty' to be \"perfect\"."
    for key in protocol.ranking.by:
        if key == SCORE or METRICS[key].when_both_empty is None:
            yield f"'ranking.region_decimals' needs metrics that every region has, and {key} is none."


def _is_better_than_perfect(value: float, metric: Metric) -> bool:
    if metric.perfect is None:
        return False
    if metric.higher_is_better:
        return value > metric.perfect
    return value < metric.perfect


def _can_be_ranked(metric: Metric, protocol: Protocol) -> bool:
    """It needs a better direction, and a missing file must get a value in any image, or rank last."""
    if metric.failure_ranks_last:
        return True
    penalty_mm = protocol.failure.penalty_mm(diagonal_mm=1.0)
    return metric.higher_is_better is not None and metric.failure_value(penalty_mm) is not None
