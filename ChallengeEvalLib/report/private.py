"""What a team may be told. Anything not listed here could reveal the reference."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.findings import Code, Finding
from ..metrics.catalogue import METRICS
from ..protocols.protocol import Protocol
from ..results.record import PairResult, TeamRecord
from .numbers import Column, column

# Their messages speak of the team's own file alone.
_AS_WRITTEN = (
    Code.ARCHIVE_DAMAGED,
    Code.ARCHIVE_NESTED,
    Code.BINARY_VALUE,
    Code.DATA_FILE_MISSING,
    Code.DATA_FILE_SHARED,
    Code.DATA_SIZE_MISMATCH,
    Code.FILE_DAMAGED,
    Code.FILE_IGNORED,
    Code.FORMAT_UNSUPPORTED,
    Code.HEADER_ADOPTED,
    Code.IMAGE_NEEDED,
    Code.LABELS_MERGED,
    Code.NAN_AS_BACKGROUND,
    Code.OUTSIDE_SUBMISSION,
    Code.PREDICTION_MISSING,
    Code.SFORM_QFORM_DIFFER,
    Code.SOFT_MAP,
    Code.THRESHOLD_EMPTIED,
    Code.THRESHOLDED,
    Code.TWO_CANDIDATES,
    Code.VALUES_ROUNDED,
)
# Their messages describe the reference's grid or structures, and a cropped grid shows where those are.
_REWORDED = {
    Code.FORMAT_RULE: "The file breaks a format rule. 'challenge-eval validate' lists each one.",
    Code.GRID_RESAMPLED: "The file is not on the image's grid, and was resampled by nearest neighbour.",
    Code.GRIDS_UNRELATED: "The file's grid does not fit the case. Save it with the image's size and header.",
    Code.LABELS_AMBIGUOUS: "It is unclear what the file's labels stand for. Use the challenge's labels.",
    Code.LIMIT_EXCEEDED: "The file is past a limit on size. Check its header.",
}


@dataclass(frozen=True, kw_only=True)
class FormatProblem:
    case: str  # empty if it concerns the whole submission
    finding: Finding


def private_columns(protocol: Protocol) -> list[Column]:
    """The metrics that a team may see. Those that only describe the masks, as volumes do, are left out."""
    columns = []
    for key in protocol.metrics:
        if METRICS[key].perfect is not None:
            columns.append(column(key))
    return columns


def format_problems(team: TeamRecord, pairs: Sequence[PairResult]) -> list[FormatProblem]:
    """The findings on a team and its pairs that it may see, each once."""
    problems = _problems("", team.findings)
    for pair in pairs:
        problems += _problems(pair.case, pair.findings)
    return list(dict.fromkeys(problems))


def _problems(case: str, findings: Sequence[Finding]) -> list[FormatProblem]:
    problems = []
    for finding in findings:
        told = _as_told_to_the_team(finding)
        if told:
            problems.append(FormatProblem(case=case, finding=told))
    return problems


def _as_told_to_the_team(finding: Finding) -> Finding | None:
    for code in _AS_WRITTEN:
        if finding.code == code.key:
            return finding
    for code, message in _REWORDED.items():
        if finding.code == code.key:
            return code.finding(message)
    return None
