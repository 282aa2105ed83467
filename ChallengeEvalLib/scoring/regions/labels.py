"""One region per segment name, or per label value where there are no names."""

from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

from ...base.names import fold_name
from ...geometry.segmentation import Segment, Segmentation
from ..labels.matching import as_binary, by_title, match_segments, select_structures
from .split import LabelPair, Split, Splitter, box_around


class LabelSplitter(Splitter):
    def _prepare(self, unselected: Segmentation) -> None:
        self._unselected = unselected
        reference = select_structures(as_binary(unselected, ()), self.rules.structures)
        self.reference = replace(self.reference, findings=reference.findings)
        self.names = tuple(by_title(reference.segments)) or self._names(reference, ())

    def split(self, prediction: Segmentation) -> Split:
        everything = as_binary(self._unselected, prediction.segments)
        reference = select_structures(everything, self.rules.structures)
        prediction = as_binary(prediction, self._unselected.segments)
        is_mask = (
            len(prediction.segments) == 1 and not prediction.legend and prediction.segments[0].number == 1
        )
        is_one_structure = len(self.rules.structures) == 1 and bool(everything.legend)
        prediction = match_segments(prediction, reference if is_mask and is_one_structure else everything)
        if self.rules.structures:
            wanted = {fold_name(name) for name in (*self.rules.structures, *self._names(reference, ()))}
            prediction = prediction.with_segments(
                s for s in prediction.segments if fold_name(s.title) in wanted
            )
        names = self._names(reference, prediction.segments)
        label_pairs = _label_pairs(names, reference, prediction)
        return Split(
            names=names, scored=label_pairs, outlined=label_pairs, reference=reference, prediction=prediction
        )

    def _names(self, reference: Segmentation, predicted: tuple[Segment, ...]) -> tuple[str, ...]:
        segments = [*reference.legend, *reference.segments, *predicted]
        named = [segment.title for segment in segments if segment.is_named]
        numbered = [s.title for s in sorted(segments, key=lambda s: s.number) if not s.is_named]
        # Two empty files still get a row, so that the case is seen to be `absent`.
        placeholders = tuple(map(str, self.rules.structures)) or ("1",)
        return tuple(dict.fromkeys(named + numbered)) or placeholders


def _label_pairs(
    names: tuple[str, ...], reference: Segmentation, prediction: Segmentation
) -> tuple[LabelPair, ...]:
    """Regions from the same two layers share a label pair, and so are measured in one pass."""
    sides = [by_title(reference.segments), by_title(prediction.segments)]
    groups: dict[Hashable, list[str]] = defaultdict(list)
    used: set[tuple[int, int, int]] = set()
    for name in names:
        places = {(side, s.layer, s.value) for side in (0, 1) for s in sides[side].get(name, ())}
        layers = frozenset(place[:2] for place in places)
        could_overlap = bool(places & used) or len(layers) > len({side for side, _ in layers})
        groups[name if could_overlap else layers].append(name)
        used |= places
    label_pairs = []
    for group in groups.values():
        labels = [
            {s: label for label, name in enumerate(group, 1) for s in side.get(name, ())} for side in sides
        ]
        grid = box_around(reference.with_segments(labels[0]), prediction.with_segments(labels[1]))
        painted = reference.painted(grid, labels[0]), prediction.painted(grid, labels[1])
        label_pairs.append(LabelPair(grid, *painted, dict(enumerate(group, 1))))
    return tuple(label_pairs)
