"""What a team may be told. Anything not listed here could reveal the reference."""

from ..base.findings import Code, Finding
from ..metrics.catalogue import METRICS
from ..protocols.protocol import Protocol
from ..results.record import PairResult, Results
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


def private_columns(protocol: Protocol) -> list[Column]:
    return [column(key) for key in protocol.metrics if METRICS[key].perfect is not None]


def private_findings(results: Results, team: str, pairs: list[PairResult]) -> list[tuple[str, Finding]]:
    """Case and finding, for the team's format problems."""
    [record] = [record for record in results.teams if record.team == team]
    found = [("", finding) for finding in record.findings]
    found += [(pair.case, finding) for pair in pairs for finding in pair.findings]
    allowed = {code.key for code in _AS_WRITTEN}
    reworded = {code.key: code.finding(message) for code, message in _REWORDED.items()}
    shown = [(case, reworded.get(f.code, f)) for case, f in found if f.code in allowed or f.code in reworded]
    return list(dict.fromkeys(shown))
