"""Checks a submission's format against the images alone, so that a team can do it before submitting."""

from ..base.errors import InputError
from ..base.files import PathLike, existing_path
from ..base.findings import Finding
from ..cases.case import Case
from ..cases.case_images import CaseImages
from ..cases.study import find_study_of_images
from ..protocols.protocol import Protocol
from ..scoring.pair import score_pair
from ..scoring.rules import ScoringRules

_TEAM = "submission"


def validate(submission: PathLike, images: PathLike, protocol: Protocol) -> dict[str, list[Finding]]:
    """Every problem, by case. Those of the whole submission are under the empty name."""
    study = find_study_of_images(
        existing_path(images), {_TEAM: existing_path(submission)}, protocol.modalities
    )
    rules = ScoringRules(protocol=protocol, strict=True)
    problems = {"": list(study.teams[0].findings)}
    for case in study.cases:
        problems[case.id] = _problems(case, rules)
    return problems


def _problems(case: Case, rules: ScoringRules) -> list[Finding]:
    images = CaseImages(case.images)
    try:
        prediction = case.predictions[_TEAM].read_as_stored(images.grid)
        findings = score_pair(None, prediction, rules, images.grid).findings
    except InputError as error:
        findings = error.findings
    return [*images.findings, *findings]
