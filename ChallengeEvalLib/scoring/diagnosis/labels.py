"""Good structures under the wrong labels."""

from collections.abc import Sequence
from statistics import fmean

from ...base.findings import Code, Finding
from ...metrics.formulas import dice
from ..measurement import Measurement

_POOR_DICE = 0.3
_MATCHING_DICE = 0.6
_MOST_COMPARED = 64  # every poor label is tried against every other


def mislabelled(measured: Measurement, name: str, levels: Sequence[str]) -> list[Finding]:
    poor = [title for title, r in measured.structures.items() if dice(r.comparison) < _POOR_DICE]
    regions = {title: measured.regions[title] for title in poor[:_MOST_COMPARED]}
    references = {
        title: r.run_lengths(r.comparison.reference, measured.extent) for title, r in regions.items()
    }
    matches = {}
    for title in (title for title in regions if title in measured.predicted_masks):
        overlap, other = max((measured.predicted_masks[title].dice(r), t) for t, r in references.items())
        if overlap >= _MATCHING_DICE:
            matches[title] = other, overlap
    if not matches:
        return []
    evidence = f"Dice {fmean(overlap for _, overlap in matches.values()):.2f}"
    pairs = ", ".join(f"its {title} fits the reference's {other}" for title, (other, _) in matches.items())
    offsets = {levels.index(o) - levels.index(t) for t, (o, _) in matches.items() if {t, o} <= set(levels)}
    if len(offsets) == 1:
        [offset] = offsets
        first, (other, _) = next(iter(matches.items()))
        message = (
            f"{name}: {len(matches)} disc(s) lie {abs(offset)} level(s) {'above' if offset > 0 else 'below'} "
            f"their labels: its {first} is the reference's {other}. Relabelling would give them {evidence}."
        )
        return [Code.LEVELS_SHIFTED.finding(message)]
    return [Code.LABELS_SWAPPED.finding(f"{name}: {pairs}. Relabelling would give them {evidence}.")]
