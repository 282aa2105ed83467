"""What an outlier is, and the reasons for being one."""

from dataclasses import dataclass

from ..base.findings import Code
from ..results.record import PairResult
from ..results.wording import Place

# The title of each reason, from the most suspicious down.
REASONS = {
    "suspect-reference": "Suspect reference",
    "copy-of-reference": "Copy of the reference",
    "identical-submissions": "Identical submissions",
    "export-fault": "Bad on every case",
    "inverted": "Inverted",
    "misplaced": "Flipped or moved",
    "mislabelled": "Wrong labels",
    "missed": "Missed or spurious",
    "missed-lesion": "Missed lesion",
    "false-lesion": "False lesion",
    "missed-piece": "Missed piece",
    "island": "Good overlap, large distance",
    "beyond-iqr": "Far from the team's usual",
}
REASON_OF_CODE = {
    Code.INVERTED.key: "inverted",
    Code.FLIPPED.key: "misplaced",
    Code.AXES_SWAPPED.key: "misplaced",
    Code.SHIFTED.key: "misplaced",
    Code.HEADER_MISPLACES.key: "misplaced",
    Code.LEVELS_SHIFTED.key: "mislabelled",
    Code.LABELS_SWAPPED.key: "mislabelled",
    Code.STRUCTURE_MISSED.key: "missed",
    Code.STRUCTURE_SPURIOUS.key: "missed",
    Code.PIECE_MISSED.key: "missed-piece",
    Code.STRAY_ISLANDS.key: "island",
    Code.EXTRA_DISC.key: "island",
}


@dataclass(frozen=True, kw_only=True)
class Outlier:
    """A result that deserves a look."""

    team: str = ""  # empty where the reference is in doubt
    case: str = ""  # empty where it concerns several
    place: Place | None = None  # of the error in `example` that the explanation is about
    reason: str  # a key of REASONS
    explanation: str
    example: PairResult  # the pair to look at
    other_teams: tuple[str, ...] = ()
    size: float  # orders the outliers of one reason

    @property
    def region(self) -> str:
        """Empty where it concerns several cases."""
        return self.place.region if self.place and self.case else ""


def most_suspicious_first(outliers: list[Outlier]) -> list[Outlier]:
    """Sorts by reason, and then from the largest down."""
    reasons = list(REASONS)
    return sorted(outliers, key=lambda outlier: (reasons.index(outlier.reason), -outlier.size))
