"""The one way from two masks in memory to their measurement.

The batch, the Slicer panel, `score_images`, `validate` and the verification of containers all go through it.
"""

from dataclasses import dataclass

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code, Finding
from ..geometry.alignment import align, standardised
from ..geometry.grid import LazyGrid, no_grid
from ..geometry.segmentation import Segmentation
from ..geometry.stored import StoredImage
from ..geometry.unplaced import check_placed
from ..results.wording import region_in_words
from .diagnosis import diagnose
from .format_rules import find_breaches
from .labels.ignored import cut_away, without_label
from .labels.matching import apply_label_map
from .labels.values import interpret
from .measurement import Measurement, measure_regions
from .missed_pieces import note_missed_pieces
from .reference import Reference
from .regions import splitter_class
from .regions.split import Split
from .rules import ScoringRules


@dataclass(frozen=True, eq=False, kw_only=True)
class ScoredPair:
    """What became of a prediction. If it is unusable, an error among the findings says why."""

    findings: tuple[Finding, ...]
    prediction: Segmentation | None = None  # on its own grid and under its own labels, if they could be read
    measurement: Measurement | None = None  # none if it is unusable, or there is no reference


def score_pair(
    reference: Reference | None, prediction: StoredImage, rules: ScoringRules, image_grid: LazyGrid = no_grid
) -> ScoredPair:
    """Measures a prediction against a reference. It reads no file, and a bad prediction raises nothing.

    Without a reference it makes every check that needs none, and `image_grid` is the grid to hold it to.
    """
    if reference is None:
        return _check_alone(prediction, rules, image_grid)
    if rules.strict:
        breaches = find_breaches(prediction, reference.stored_grid, rules.protocol.submission)
        if breaches:
            return ScoredPair(findings=tuple(breaches))
    try:
        return _measure(reference, prediction, rules)
    except InputError as error:
        return ScoredPair(findings=error.findings)


def _measure(reference: Reference, stored: StoredImage, rules: ScoringRules) -> ScoredPair:
    """Each step returns the prediction with its own findings added to the earlier ones."""
    protocol = rules.protocol
    own = interpret(stored, rules.expectation)
    renamed = apply_label_map(own, protocol.regions.label_map)
    renamed = without_label(renamed, stored.ignore_label)
    aligned = align(renamed, reference.stored_grid)
    if reference.ignored:
        aligned = cut_away(aligned, reference.ignored)
    split = reference.splitter.split(aligned)
    check_placed(split.prediction)
    _check_regions(split, reference)
    measurement = measure_regions(split, reference, rules)
    findings = (
        *split.prediction.findings,
        *diagnose(measurement, renamed, reference.stored_grid, protocol),
        *_one_sided_regions(measurement, stored.name),
        *note_missed_pieces(measurement.results, stored.name),
        *_gpu_failures(measurement, stored.name),
    )
    return ScoredPair(findings=findings, prediction=own, measurement=measurement)


def _check_regions(split: Split, reference: Reference) -> None:
    """A prediction adds a row to every output for each structure that it makes up."""
    name = split.prediction.name
    made_up = set(split.names) - set(reference.splitter.names) - reference.titles
    most = max(limits.MAX_SPURIOUS_REGIONS, len(reference.titles))
    limits.check_count(name, len(made_up), most, "structures that the reference lacks")
    longest = max(map(len, made_up), default=0)
    limits.check_count(name, longest, limits.MAX_NAME_LENGTH, "characters in a segment's name")


def _check_alone(stored: StoredImage, rules: ScoringRules, image_grid: LazyGrid) -> ScoredPair:
    """Goes on after a breach of the format, so that a team learns of all its problems at once."""
    protocol = rules.protocol
    breaches = []
    if rules.strict:
        breaches = find_breaches(stored, image_grid() or stored.extent, protocol.submission)
    own = None
    try:
        own = interpret(stored, rules.expectation)
        renamed = apply_label_map(own, protocol.regions.label_map)
        splitter_class(protocol).check_alone(standardised(renamed), protocol.regions)
        findings = own.findings
    except InputError as error:
        findings = error.findings
    return ScoredPair(findings=(*breaches, *findings), prediction=own)


def _gpu_failures(measurement: Measurement, file_name: str) -> list[Finding]:
    for region in measurement.regions.values():
        cause = region.comparison.gpu_failure
        if cause:
            message = f"{file_name}: the GPU failed ({cause:.200}), so the CPU measured it."
            return [Code.GPU_FAILED.finding(message)]
    return []


def _one_sided_regions(measurement: Measurement, file_name: str) -> list[Finding]:
    findings = []
    too_small = {result.region for result in measurement.results if result.is_too_small_to_count}
    missed = [name for name in measurement.names_with_status("missed") if name not in too_small]
    if missed:
        message = f"{file_name}: missed {', '.join(map(region_in_words, missed)):.400}."
        findings.append(Code.STRUCTURE_MISSED.finding(message, region=missed[0]))
    spurious = measurement.names_with_status("spurious")
    if spurious:
        message = f"{file_name}: the reference has no {', '.join(map(region_in_words, spurious)):.400}."
        findings.append(Code.STRUCTURE_SPURIOUS.finding(message, region=spurious[0]))
    return findings
