"""Says which of the reference's structures each predicted segment stands for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from ...base.errors import ChallengeEvalError
from ...base.findings import Code
from ...base.names import first_names, fold_name
from ...geometry.segmentation import Segment, Segmentation
from .values import FULL_SCALE_VALUES

_SLICER_DEFAULT_NAME = re.compile(r"segment[_ ]\d+")


def listed(segments: Iterable[Segment], most: int = 20) -> str:
    titles = list(dict.fromkeys(segment.title for segment in segments))
    return first_names(titles, most)


def parse_label_map(text: str) -> dict[str, str | int]:
    """From text such as "2=1, Prostate_DL=Prostata"."""
    pairs = [[side.strip() for side in item.split("=")] for item in text.split(",") if item.strip()]
    if any(len(pair) != 2 or not all(pair) for pair in pairs) or len({fold_name(p[0]) for p in pairs}) < len(
        pairs
    ):
        raise ChallengeEvalError(f"The label map {text!r} must read FROM=TO,FROM=TO, with no FROM twice.")
    return {pair[0]: pair[1] for pair in pairs}


def apply_label_map(prediction: Segmentation, label_map: Mapping[str, str | int]) -> Segmentation:
    """The prediction with its segments renamed by the user's map. A target of 0 drops a segment."""
    targets = {fold_name(source): str(target).strip() for source, target in label_map.items()}
    changes = {
        segment: target
        for segment in prediction.segments
        if (target := targets.get(fold_name(segment.title), targets.get(str(segment.value)))) is not None
    }
    if not changes:
        return prediction
    taken = {fold_name(target) for target in changes.values()}
    for segment in prediction.segments:
        if segment not in changes and fold_name(segment.title) in taken:
            raise prediction.refusal(
                Code.LABELS_AMBIGUOUS,
                f"the label map leads to {segment.title}, which this file already has. "
                f"Add '{segment.title}={segment.title}' to merge them, or '{segment.title}=0' to drop it.",
            )
    text = ", ".join(f"{s.title} to {'background' if t == '0' else t}" for s, t in changes.items())
    prediction = prediction.noting(Code.LABELS_MAPPED, f"mapped {text}.")
    return prediction.with_segments(
        replace(segment, name=changes.get(segment, segment.name))
        for segment in prediction.segments
        if changes.get(segment) != "0"
    )


def select_structures(segmentation: Segmentation, structures: Sequence[str | int]) -> Segmentation:
    """Only the segments that `structures` names or numbers; all of them if it is empty."""
    if not structures:
        return segmentation
    wanted = {fold_name(structure) for structure in structures}

    def keep(segments: Iterable[Segment]) -> tuple[Segment, ...]:
        return tuple(s for s in segments if fold_name(s.title) in wanted or str(s.number) in wanted)

    return replace(segmentation, segments=keep(segmentation.segments), legend=keep(segmentation.legend))


def as_binary(segmentation: Segmentation, other: Sequence[Segment]) -> Segmentation:
    """A mask of 0 and 255 as label 1, unless the other side uses 255 as one label among several."""
    if len(segmentation.segments) != 1:
        return segmentation
    [only] = segmentation.segments
    is_a_label = len(other) > 1 and any(segment.number == only.value for segment in other)
    if only.name or only.value not in FULL_SCALE_VALUES or is_a_label:
        return segmentation
    segmentation = segmentation.noting(Code.BINARY_VALUE, f"its one value, {only.value}, is read as 1.")
    return segmentation.with_segments([replace(only, name="1")])


def match_segments(prediction: Segmentation, reference: Segmentation) -> Segmentation:
    """The prediction under the reference's titles: by name where both have names, else by number."""
    theirs = list(dict.fromkeys([*reference.segments, *reference.legend]))
    titles = {fold_name(segment.title): segment.title for segment in theirs}
    by_name = _has_comparable_names(prediction.segments, theirs)
    renamed, by_number = [], []
    for segment in prediction.segments:
        title = titles.get(fold_name(segment.title))
        if title is None and not (segment.is_named and by_name):
            title = _by_number(segment, prediction, reference, theirs)
            if title is not None:
                by_number.append(f"{segment.title} as {title}")
        renamed.append(replace(segment, name=title or segment.title))
    if by_number:
        words = f"with no names to match on, it is scored with {', '.join(by_number)}."
        prediction = prediction.noting(Code.LABELS_MAPPED, words)
    return prediction.with_segments(renamed)


def by_title(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    groups = defaultdict(list)
    for segment in segments:
        groups[segment.title].append(segment)
    return dict(groups)


def _has_comparable_names(*sides: Sequence[Segment]) -> bool:
    names = [{fold_name(segment.title) for segment in side if segment.is_named} for side in sides]
    are_chosen = [any(not _SLICER_DEFAULT_NAME.fullmatch(name) for name in side) for side in names]
    return all(are_chosen) or bool(names[0] & names[1])


def _by_number(
    segment: Segment, prediction: Segmentation, reference: Segmentation, theirs: list[Segment]
) -> str | None:
    is_lone_pair = len(prediction.segments) == len(theirs) == 1 and len(prediction.legend) <= 1
    if is_lone_pair and any(not side.is_named and side.number == 1 for side in (segment, theirs[0])):
        return theirs[0].title if segment.is_named or theirs[0].is_named else None
    candidates = {other.title for other in theirs if other.number == segment.number}
    rivals = {other.title for other in prediction.segments if other.number == segment.number}
    # The numbers in a structure set are arbitrary, and layers reuse label values.
    is_arbitrary = reference.is_collection or (prediction.is_collection and segment.is_named)
    if is_arbitrary or (candidates and max(len(candidates), len(rivals)) > 1):
        raise prediction.refusal(
            Code.LABELS_AMBIGUOUS,
            f"it is unclear which of the reference's structures ({listed(theirs)}) "
            f"its {segment.title} stands for. Say so with --label-map '{segment.title}=NAME'.",
        )
    return next(iter(candidates), None)
