"""Turns the paths that a user gives into a study. It reads no voxels."""

from collections.abc import Collection, Mapping
from pathlib import Path

from ..base.findings import Code, Finding
from ..formats.nnunet import Dataset
from ..results.record import TeamRecord
from .case import REFERENCE, Case, Study
from .image_cases import find_image_cases
from .inputs import FileInput, Input, NoInput
from .references import CaseFiles, CaseIndex, find_cases, some_names
from .submissions import Submission, pair_submission


def find_study(
    reference: Path,
    teams: Mapping[str, Path],
    modalities: Collection[str],
    *,
    images: Path | None = None,
    other_references: Mapping[str, Path] | None = None,
) -> Study:
    """The reference's cases, each with every team's and every other reader's mask."""
    other_references = other_references or {}
    findings: list[Finding] = []
    index = find_cases(reference, images, modalities, [*teams.values(), *other_references.values()], findings)
    return _study(index, teams, other_references, modalities, findings)


def find_study_of_images(images: Path, teams: Mapping[str, Path], modalities: Collection[str]) -> Study:
    """The images' cases, for work that has no reference or must not see it."""
    return _study(find_image_cases(images, modalities), teams, {}, modalities, [])


def _study(
    index: CaseIndex,
    teams: Mapping[str, Path],
    readers: Mapping[str, Path],
    modalities: Collection[str],
    findings: list[Finding],
) -> Study:
    submissions = [pair_submission(team, path, index, modalities) for team, path in teams.items()]
    readings = [pair_submission(reader, path, index, modalities) for reader, path in readers.items()]
    cases = []
    for files in index.cases:
        references = _masks(files, readings)
        if files.masks:
            references = {REFERENCE: _reference(files), **references}
        images: dict[str, Input] = {modality: FileInput(one.source) for modality, one in files.images.items()}
        cases.append(
            Case(id=files.case, images=images, references=references, predictions=_masks(files, submissions))
        )
    records = tuple(TeamRecord(team=one.team, findings=tuple(one.findings)) for one in submissions)
    return Study(cases=tuple(cases), teams=records, findings=tuple(findings))


def _reference(files: CaseFiles) -> Input:
    if len(files.masks) > 1:
        listed = some_names([mask.source for mask in files.masks])
        message = f"{listed}: all are references for {files.case}. Keep only one."
        return NoInput(Code.TWO_CANDIDATES.finding(message))
    return FileInput(files.masks[0].source, dataset=files.dataset)


def _masks(files: CaseFiles, submissions: list[Submission]) -> dict[str, Input]:
    masks: dict[str, Input] = {}
    for submission in submissions:
        found = submission.files[files.case]
        if isinstance(found, Finding):
            masks[submission.team] = NoInput(found)
        else:
            dataset: Dataset = submission.dataset or files.dataset
            masks[submission.team] = FileInput(found, dataset=dataset)
    return masks
