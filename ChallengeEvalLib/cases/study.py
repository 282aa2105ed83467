"""Turns the paths that a user gives into a study. It reads no voxels."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ..results.record import TeamRecord
from .case import REFERENCE, Case, Study
from .case_index import FoundCase, FoundCases
from .inputs import Input
from .layouts.image_folder import find_image_cases
from .layouts.reference import find_reference_cases
from .layouts.submission import Submission, pair_submission


def find_study(
    reference: Path,
    teams: Mapping[str, Path],
    modalities: Collection[str],
    *,
    images: Path | None = None,
    other_references: Mapping[str, Path] | None = None,
) -> Study:
    """The reference's cases, each with every team's and every other reader's mask."""
    readers = other_references or {}
    other_masks = [*teams.values(), *readers.values()]
    found = find_reference_cases(reference, images=images, modalities=modalities, other_masks=other_masks)
    return _study(found, teams=teams, readers=readers, modalities=modalities)


def find_study_of_images(images: Path, teams: Mapping[str, Path], modalities: Collection[str]) -> Study:
    """The images' cases, for work that has no reference or must not see it."""
    found = find_image_cases(images, modalities)
    return _study(found, teams=teams, readers={}, modalities=modalities)


def _study(
    found: FoundCases, *, teams: Mapping[str, Path], readers: Mapping[str, Path], modalities: Collection[str]
) -> Study:
    of_teams = {}
    records = []
    for team, path in teams.items():
        submission = pair_submission(path, found.index, modalities)
        of_teams[team] = submission
        records.append(TeamRecord(team=team, findings=submission.findings))
    of_readers = {}
    for reader, path in readers.items():
        of_readers[reader] = pair_submission(path, found.index, modalities)
    cases = [_case(case, of_teams, of_readers) for case in found.index.cases]
    return Study(cases=tuple(cases), teams=tuple(records), findings=found.findings)


def _case(case: FoundCase, of_teams: Mapping[str, Submission], of_readers: Mapping[str, Submission]) -> Case:
    references: dict[str, Input] = {}
    if case.mask:
        references[REFERENCE] = case.mask
    for reader, submission in of_readers.items():
        references[reader] = submission.masks[case.id]
    predictions = {team: submission.masks[case.id] for team, submission in of_teams.items()}
    return Case(id=case.id, images=case.images, references=references, predictions=predictions)
