"""What the methods paragraph says of one run's own choices, and of what befell its files."""

from collections import Counter

from ..base.findings import Code
from ..base.names import counted, first_names
from ..protocols.acceptance import ALL_REGIONS, limits_of
from ..protocols.protocol import Protocol, RegionRules
from ..results.decisions import standing_decisions
from ..results.record import Results

_MOST_LISTED = 30
_MOST_REASONS = 10
_CONSENSUS_RULES = {
    "vote": "a majority vote, in which a region needed more than half of the votes",
    "staple": "STAPLE (Warfield et al. 2004), with its prior from the whole image and a probability over 0.5",
}
_ALIGNMENT = (
    "A mask on another grid than the reference's was resampled to it by nearest neighbour, unless "
    "reordering, cropping or padding sufficed."
)
_THIRDS = (
    "All labels were united, and measured as a whole and in its caudal (apex) and cranial (base) thirds, by "
    "the reference's slices. Overall means of metrics are those of the whole."
)
_ADJUSTMENTS = {
    Code.GRID_RESAMPLED: "resampled",
    Code.HEADER_ADOPTED: "compared voxel by voxel for lack of a header",
    Code.HEADER_MISSING: "taken to have voxels of 1 mm for lack of a header",
    Code.THRESHOLDED: "thresholded",
    Code.NAN_AS_BACKGROUND: "read with NaN as background",
    Code.SLICES_INFERRED: "placed on slices that were inferred without the images",
    Code.TWO_DIMENSIONAL: "measured in 2D, being a single slice",
}


def choice_of_cases(results: Results) -> list[str]:
    """What was scored against, and how many cases were not. It names no case and no reader."""
    sentences = []
    if results.options.consensus:
        sentences.append(f"The reference was formed by {_CONSENSUS_RULES[results.options.consensus]}.")
    if results.left_out:
        sentences.append(f"By choice, {counted(len(results.left_out), 'case')} took no part.")
    decided = len(results.dropped_cases())
    if decided:
        sentences.append(f"After scoring, a recorded decision excluded {counted(decided, 'case')}.")
    unusable = len(results.cases) - len(results.counted_cases()) - decided
    if unusable:
        sentences.append(f"An unusable reference excluded {counted(unusable, 'case')}.")
    return sentences


def choice_of_regions(rules: RegionRules) -> list[str]:
    """How a file's labels became the regions, in the order of those steps."""
    sentences = []
    if rules.label_map:
        renamings = [f"{label} to {target}" for label, target in rules.label_map.items()]
        sentences.append(f"Labels were first mapped: {first_names(renamings, _MOST_LISTED)}.")
    sentences.append(_ALIGNMENT)
    if rules.named:
        sentences.append(_named_regions(rules))
    elif rules.structures:
        structures = first_names(list(map(str, rules.structures)), _MOST_LISTED)
        sentences.append(f"Only these labels were scored: {structures}.")
    if rules.split == "thirds":
        sentences.append(_THIRDS)
    if rules.split == "discs":
        sentences.append(f"The masks were divided into discs, from the lowest up: {', '.join(rules.levels)}.")
    return sentences


def limits(protocol: Protocol) -> str:
    stated = []
    for name in protocol.limits:
        words = ", ".join(limit.words for limit in limits_of(protocol.limits, name)) or "none"
        if name.casefold() != ALL_REGIONS:
            stated.append(f"{words} for {name}")
        else:
            stated.append(f"{words} for every region{' not named here' if len(protocol.limits) > 1 else ''}")
    return (
        f"The limits for passing were {'; '.join(stated)}. A missed or spurious region, a penalty and a "
        "missing or unusable file never passed."
    )


def course_of_the_run(results: Results) -> list[str]:
    """For the organiser alone: it names cases, and counts the files of all teams."""
    sentences = []
    excluding = [
        decision for decision in standing_decisions(results).values() if decision.action == "exclude"
    ]
    if excluding:
        reasons = [f"{decision.case} ({decision.reason})" for decision in excluding]
        sentences.append(f"Excluded by decision: {first_names(reasons, _MOST_REASONS)}.")
    counts = results.counts
    if counts["missing"] or counts["invalid"]:
        expected = counted(len(results.pairs) - counts["excluded"], "prediction")
        sentences.append(
            f"The {expected} include {counts['missing']} missing and {counts['invalid']} unusable."
        )
    adjusted = _count_adjusted_pairs(results)
    for code, words in _ADJUSTMENTS.items():
        if adjusted[code.key]:
            sentences.append(f"In {counted(adjusted[code.key], 'comparison')}, a mask was {words}.")
    return sentences


def _count_adjusted_pairs(results: Results) -> Counter[str]:
    """By the code of a finding on either mask."""
    of_cases = {case.case: case.findings for case in results.cases}
    counts: Counter[str] = Counter()
    for pair in results.pairs:
        if pair.status == "ok":
            counts.update({finding.code for finding in (*pair.findings, *of_cases[pair.case])})
    return counts


def _named_regions(rules: RegionRules) -> str:
    definitions = []
    for name in rules.named:
        labels = " + ".join(map(str, rules.labels_of(name)))
        definitions.append(f"{name} ({labels or 'every non-zero label'})")
    return f"In both masks, these regions were formed from the labels and scored: {'; '.join(definitions)}."
