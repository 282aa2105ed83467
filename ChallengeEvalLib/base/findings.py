"""What the program noticed about a file, under codes that stay the same from release to release."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

Severity = Literal["note", "warning", "error"]


class Code(Enum):
    """Each code has one severity. `docs/findings.md` gives its remedy."""

    # A file that cannot be used
    ARCHIVE_DAMAGED = "archive-damaged", "error"
    DATA_FILE_MISSING = "data-file-missing", "error"
    DATA_FILE_SHARED = "data-file-shared", "error"
    DATA_SIZE_MISMATCH = "data-size-mismatch", "error"
    DISC_COUNT = "disc-count", "error"
    FILE_DAMAGED = "file-damaged", "error"
    FILE_NOT_FOUND = "file-not-found", "error"
    FORMAT_RULE = "format-rule", "error"
    FORMAT_UNSUPPORTED = "format-unsupported", "error"
    GRIDS_UNRELATED = "grids-unrelated", "error"
    IMAGE_NEEDED = "image-needed", "error"
    INTERNAL_ERROR = "internal-error", "error"
    LABELS_AMBIGUOUS = "labels-ambiguous", "error"
    LABELS_NEVER_MEET = "labels-never-meet", "error"
    LIMIT_EXCEEDED = "limit-exceeded", "error"
    OUTSIDE_SUBMISSION = "outside-submission", "error"
    PREDICTION_MISSING = "prediction-missing", "error"
    READERS_UNUSABLE = "readers-unusable", "error"
    REFERENCE_EMPTY = "reference-empty", "error"
    SOFT_MAP = "soft-map", "error"
    TWO_CANDIDATES = "two-candidates", "error"

    # An adjustment, or something left aside
    ARCHIVE_NESTED = "archive-nested", "note"
    BEYOND_REFERENCE_GRID = "beyond-reference-grid", "warning"
    BINARY_VALUE = "binary-value", "note"
    CONTOURS_CUT = "contours-cut", "warning"
    CONTOURS_UNPLACED = "contours-unplaced", "warning"
    DECISION_LAPSED = "decision-lapsed", "warning"
    DISCS_NOT_SCORED = "discs-not-scored", "note"
    FILE_CHANGED = "file-changed", "warning"
    FILE_IGNORED = "file-ignored", "warning"
    GPU_FAILED = "gpu-failed", "warning"
    CHANNEL_FIRST = "channel-first", "warning"
    GRID_PLACED = "grid-placed", "note"
    GRID_REORIENTED = "grid-reoriented", "note"
    GRID_RESAMPLED = "grid-resampled", "warning"
    HEADER_ADOPTED = "header-adopted", "warning"
    HEADER_MISSING = "header-missing", "warning"
    IMAGE_UNUSABLE = "image-unusable", "warning"
    LABELS_LEFT_ASIDE = "labels-left-aside", "note"
    LABELS_MAPPED = "labels-mapped", "note"
    LABELS_MERGED = "labels-merged", "note"
    NAN_AS_BACKGROUND = "nan-as-background", "warning"
    NO_MAJORITY = "no-majority", "warning"
    NUMBERING_DIFFERS = "numbering-differs", "warning"
    OBSERVER_INCOMPLETE = "observer-incomplete", "warning"
    PAIRED_BY_PATTERN = "paired-by-pattern", "note"
    READER_LEFT_OUT = "reader-left-out", "warning"
    REGION_MIXED = "region-mixed", "warning"
    PIECE_MISSED = "piece-missed", "warning"
    SCHEME_CHANGED = "scheme-changed", "warning"
    SFORM_QFORM_DIFFER = "sform-qform-differ", "warning"
    SLICES_INFERRED = "slices-inferred", "warning"
    SLICES_UNEVEN = "slices-uneven", "warning"
    SPECK_JOINED = "speck-joined", "note"
    STRUCTURE_MISSED = "structure-missed", "warning"
    STRUCTURE_SPURIOUS = "structure-spurious", "warning"
    STRUCTURE_UNKNOWN = "structure-unknown", "warning"
    TABLE_MISMATCH = "table-mismatch", "warning"
    THRESHOLD_EMPTIED = "threshold-emptied", "warning"
    THRESHOLDED = "thresholded", "note"
    TWO_DIMENSIONAL = "two-dimensional", "note"
    VALUES_ROUNDED = "values-rounded", "note"
    VOXELS_IGNORED = "voxels-ignored", "warning"

    # A likely cause of a poor, or too good, score
    AXES_SWAPPED = "axes-swapped", "warning"
    COPY_OF_REFERENCE = "copy-of-reference", "warning"
    EXTRA_DISC = "extra-disc", "warning"
    FLIPPED = "flipped", "warning"
    HEADER_MISPLACES = "header-misplaces", "warning"
    INVERTED = "inverted", "warning"
    LABELS_SWAPPED = "labels-swapped", "warning"
    LEVELS_SHIFTED = "levels-shifted", "warning"
    SHIFTED = "shifted", "warning"
    STRAY_ISLANDS = "stray-islands", "warning"

    def __init__(self, key: str, severity: Severity) -> None:
        self.key = key
        self.severity = severity

    def finding(self, message: str, *, region: str = "", fault: str = "") -> "Finding":
        return Finding(severity=self.severity, code=self.key, message=message, region=region, fault=fault)


@dataclass(frozen=True)
class Finding:
    """One thing that was noticed, as the record holds it."""

    severity: Severity
    code: str  # the key of a Code
    message: str
    region: str = ""  # the first that the message names, if a picture should show that one
    fault: str = ""  # a diagnosis in words that hold nothing of one case, and that a team may be told
