"""Scores two images, in memory or in files, each with its own geometry."""

import os
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..base.errors import ChallengeEvalError, InputError
from ..base.files import PathLike, existing_path
from ..cases.case import Case
from ..cases.case_images import CaseImages
from ..cases.inputs import Input, NodeInput
from ..cases.study import find_study
from ..formats.in_memory import read_in_memory
from ..geometry.alignment import grid_for_contours
from ..metrics.values import Values
from ..protocols.loading import protocol_for_run
from ..protocols.protocol import Protocol, label_number
from .labels.matching import known_segments
from .labels.structures import select_structures, unknown_structures
from .measurement import Measurement
from .pair import score_pair
from .reference import prepare_reference
from .rules import ScoringRules
from .score_table import ScoreTable

_REFERENCE = "reference"
_PREDICTION = "prediction"


def score_images(
    reference: object,
    prediction: object,
    protocol: PathLike | Protocol = "labels",
    metrics: Sequence[str] = (),
    *,
    structures: Sequence[str] = (),
    label_map: Mapping[str, str | int] | None = None,
    regions: Mapping[str, Sequence[str | int]] | None = None,
    binary: bool = False,
    threshold: float | None = None,
) -> dict[str, Values]:
    """The values that `evaluate` gives each region, for SimpleITK images, NiBabel images or paths.

    `metrics` are by default the protocol's. Raises ChallengeEvalError with the cause if either is unusable.
    """
    keys = [metrics] if isinstance(metrics, str) else list(metrics)
    protocol = protocol_for_run(
        protocol, metrics=keys, structures=structures, label_map=label_map, regions=regions, binary=binary
    )
    keys = keys or [*protocol.metrics, *protocol.extra_metrics]

    case = _as_case(reference, prediction, protocol)
    measurement = _measure(case, ScoringRules(protocol=protocol, threshold=threshold))
    scores: ScoreTable[str] = ScoreTable()
    for result in measurement.results:
        scores[result.region] = {key: result.values[key] for key in keys}
    for structure in () if protocol.regions.named else _found_in_neither(structures, measurement):
        scores[structure] = dict.fromkeys(keys)
    return scores


def _as_case(reference: object, prediction: object, protocol: Protocol) -> Case:
    """Files are found as `evaluate` finds them, with the image and the labels' names that lie beside them."""
    reference_path = _path_of(reference)
    prediction_path = _path_of(prediction)
    if reference_path and prediction_path:
        return _only_case(reference_path, {_PREDICTION: prediction_path}, protocol)
    if reference_path:
        case = _only_case(reference_path, {}, protocol)
    else:
        case = Case(id=_REFERENCE, references={_REFERENCE: NodeInput(read_in_memory(_REFERENCE, reference))})
    assert case.reference
    predicted: Input | None
    if prediction_path:
        predicted = _only_case(prediction_path, {}, protocol).reference
    else:
        predicted = NodeInput(read_in_memory(_PREDICTION, prediction))
    assert predicted
    return replace(case, predictions={_PREDICTION: replace(predicted, dataset=case.reference.dataset)})


def _path_of(mask: object) -> Path | None:
    return existing_path(os.fspath(mask)) if isinstance(mask, str | os.PathLike) else None


def _only_case(path: Path, teams: Mapping[str, Path], protocol: Protocol) -> Case:
    has_label_map = bool(protocol.regions.label_map)
    cases = find_study(
        path, teams, protocol.modalities, is_challenge=False, has_label_map=has_label_map
    ).cases
    if len(cases) > 1:
        raise ChallengeEvalError(f"{path.name} holds {len(cases)} cases. Give one file, or use evaluate.")
    return cases[0]


def _measure(case: Case, rules: ScoringRules) -> Measurement:
    assert case.reference
    images = CaseImages(case.images)
    reference = prepare_reference(case.reference.read(images.grid), rules, images.grid)
    stored = case.predictions[_PREDICTION].read(
        lambda: grid_for_contours(images.grid(), reference.stored_grid)
    )
    scored = score_pair(reference, stored, rules)
    if scored.measurement is None:
        raise InputError.of(scored.findings[-1])
    if rules.protocol.regions.named:
        assert scored.prediction
        predicted_titles = {segment.title for segment in known_segments(scored.prediction)}
        _warn_of_unknown_names(rules.protocol, reference.titles | predicted_titles)
    return scored.measurement


def _warn_of_unknown_names(protocol: Protocol, titles: frozenset[str]) -> None:
    """A misspelt name would just shrink its region. That one case lacks a number is ordinary."""
    names = [label for label in protocol.regions.asked_for if label_number(label) is None]
    unknown = unknown_structures(names, titles)
    if unknown:
        warnings.warn(f"Neither mask has the structure {', '.join(unknown)}.", stacklevel=4)


def _found_in_neither(structures: Sequence[str], measurement: Measurement) -> list[str]:
    """These get an entry without values, so that a misspelt name does not vanish."""
    masks = measurement.split.reference, measurement.split.prediction
    lacking = []
    for structure in map(str, structures):
        selections = [select_structures(mask, [structure]) for mask in masks]
        if not any(selection.segments or selection.legend for selection in selections):
            lacking.append(structure)
    return lacking
