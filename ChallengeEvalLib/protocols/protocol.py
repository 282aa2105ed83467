"""The protocol type. Its fields are the keys of a protocol file."""

from dataclasses import dataclass, field
from typing import Final, Literal

from ..metrics.lesions.rules import LesionRules

FORMAT_VERSION = 2
SCORE = "score"  # ranked and reported like a metric
MEAN_RANK = "mean_rank"  # a team's ranks within one case, averaged over regions and metrics
TIE_BREAK = "tie_break"
PERFECT_SCORE = 100.0
_MOST_DIGITS = 19  # of a label. A longer number is a name, such as a UID
_HIGHEST_TARGET = 65535  # of a negative value, which a signed type made of at most this
FOREGROUND = "foreground"  # the one region under --binary
WHOLE, APEX, BASE = "whole", "apex", "base"

SchemeName = Literal[
    "mean-then-rank",
    "median-then-rank",
    "rank-then-mean",
    "rank-then-median",
    "test-then-rank",
    "test-then-rank-holm",
]
MEAN_THEN_RANK: Final = "mean-then-rank"
Feedback = Literal["summary", "cases"]


def label_number(label: str | int) -> int | None:
    """The number that a label in a rule or an option is. None if it is a name."""
    text = str(label).strip()
    digits = text.removeprefix("-")
    is_number = digits.isascii() and digits.isdecimal() and len(digits) <= _MOST_DIGITS
    return int(text) if is_number else None


@dataclass(frozen=True, kw_only=True)
class Region:
    """What one row of a pair's results is about, and how it is judged."""

    name: str
    tolerance_mm: float  # of the surface Dice
    part_of: str = ""  # the region that it is cut from. A part stays out of means over structures


@dataclass(frozen=True)
class NamedRegion:
    """A label, or a union of labels, that is scored under a name."""

    labels: tuple[str | int, ...] | Literal["all"]  # values or segments' names; or every non-zero label
    tolerance_mm: float | None = None  # if not the protocol's


@dataclass(frozen=True)
class RegionRules:
    """How a case is divided into regions."""

    split: Literal["labels", "discs", "thirds"] = "labels"
    levels: tuple[str, ...] = ()  # the scored discs, from the lowest up
    structures: tuple[str | int, ...] = ()  # the only names or labels to score; all if empty
    named: dict[str, NamedRegion] = field(default_factory=dict)  # given any, only these are scored
    label_map: dict[str, str | int] = field(default_factory=dict)  # prediction's label to reference's

    @property
    def disc_levels(self) -> tuple[str, ...]:
        """The levels, if cases are divided into discs."""
        return self.levels if self.split == "discs" else ()

    @property
    def is_one_anatomy(self) -> bool:
        """Whether a mask is divided by its shape, so that a single label can fill every region."""
        return self.split != "labels"

    @property
    def unites_all_labels(self) -> bool:
        """Whether some region takes in any label, whatever its number."""
        return self.split == "thirds" or not all(map(self.labels_of, self.named))

    @property
    def asked_for(self) -> tuple[str, ...]:
        """Every name and label that is chosen or is in a region, each once."""
        labels = list(self.structures)
        for name in self.named:
            labels += self.labels_of(name)
        return tuple(dict.fromkeys(map(str, labels)))

    @property
    def stated_values(self) -> set[int]:
        """The values that the label map or a region names."""
        labels: list[str | int] = list(self.label_map)
        for name in self.named:
            labels += self.labels_of(name)
        return {number for number in map(label_number, labels) if number is not None}

    @property
    def negative_labels(self) -> dict[int, int]:
        """The label that the label map gives to each negative value, in the reference too."""
        labels = {}
        for written, written_target in self.label_map.items():
            value = label_number(written)
            target = label_number(written_target)
            if value is not None and target is not None and value < 0 <= target <= _HIGHEST_TARGET:
                labels[value] = target
        return labels

    def labels_of(self, region: str) -> tuple[str | int, ...]:
        """What a named region lists. For "all" that is `structures`, and nothing stands for everything."""
        labels = self.named[region].labels
        return self.structures if labels == "all" else labels


@dataclass(frozen=True)
class FailureRules:
    distance_mm: float | Literal["diagonal", "none"] = "diagonal"
    # A region also counts as missed when its Dice and its share of the reference's volume are under these.
    missed_below_dice: float = 0.0
    missed_below_volume: float = 0.0
    both_empty: Literal["left-out", "perfect"] = "left-out"  # a region that neither mask has

    @property
    def both_empty_is_perfect(self) -> bool:
        return self.both_empty == "perfect"

    def penalty_mm(self, diagonal_mm: float) -> float | None:
        """What a failure's distances count as, in an image with this diagonal."""
        if self.distance_mm == "diagonal":
            return diagonal_mm
        if self.distance_mm == "none":
            return None
        return self.distance_mm


@dataclass(frozen=True)
class Bounds:
    at_least: float | None = None
    at_most: float | None = None


# A bare number is the worst value that passes. "none" lifts the limit of all regions from one.
StatedLimit = Bounds | float | Literal["none"]
StatedLimits = dict[str, dict[str, StatedLimit]]  # by region, then metric


@dataclass(frozen=True)
class ScoreScale:
    """Maps each metric linearly: perfect is 100, the observer's mean is `observer_score`, the floor is 0."""

    observer_score: float = 85.0
    observer: dict[str, dict[str, float]] = field(default_factory=dict)  # by metric, then region


@dataclass(frozen=True)
class TieBreak:
    """The mean that decides between teams of equal rank."""

    metric: str
    region: str = ""  # or else the overall mean


@dataclass(frozen=True)
class RankingRules:
    by: tuple[str, ...] = ("dice",)  # with several, the ranks are added
    mean_over: Literal["cases", "regions"] = "cases"
    scheme: SchemeName = MEAN_THEN_RANK
    # Under the schemes that rank within each case: whether each metric leads to a ranking of its own, or a
    # case's ranks in all regions and metrics are averaged first.
    case_ranks: Literal["separate", "averaged"] = "separate"
    region_decimals: int | None = None  # each region's mean is rounded to these, before they are averaged
    tie_break: TieBreak | None = None

    @property
    def averages_case_ranks(self) -> bool:
        return self.case_ranks == "averaged" and self.scheme in ("rank-then-mean", "rank-then-median")


@dataclass(frozen=True)
class FormatRules:
    """What `--strict` enforces, besides the reference's exact grid and whole labels."""

    extensions: tuple[str, ...] = ()
    voxel_type: str = ""
    values: tuple[int, ...] = ()
    flat_archive: bool = False


@dataclass(frozen=True)
class ContainerRules:
    """The file names in an entrant's /input and /output."""

    input: str = "{modality}.nii.gz"
    output: str = "result.nii.gz"
    seconds_per_case: float = 0.0  # times the number of cases, the limit for the whole set; 0 for none


@dataclass(frozen=True)
class Headline:
    """A challenge's own name for the mean of a metric."""

    title: str
    percent: bool = False


@dataclass(frozen=True)
class DisplaySettings:
    """How results are shown. Nothing here changes a value."""

    plane: Literal["acquired", "transverse", "coronal", "sagittal"] = "acquired"
    error_scale_mm: float = 5.0
    headlines: dict[str, Headline] = field(default_factory=dict)


@dataclass(frozen=True)
class Method:
    """Prose for reports: what the organisers stated, apart from the points that they left open."""

    stated: tuple[str, ...] = ()
    ours: tuple[str, ...] = ()
    citation: str = ""


@dataclass(frozen=True)
class Protocol:
    name: str
    title: str = ""
    format_version: int = FORMAT_VERSION
    metrics: tuple[str, ...] = ("dice", "hd95_mm", "assd_mm", "nsd")
    extra_metrics: tuple[str, ...] = ()  # recorded, but never scored
    boundary: Literal["volume", "in-slice"] = "volume"
    nsd_tolerance_mm: float = 1.0
    added_path_tolerance_mm: float = 3.0
    modalities: dict[str, str] = field(default_factory=dict)  # file suffix to title; the first is shown first
    regions: RegionRules = RegionRules()
    lesions: LesionRules | None = None  # with any, each lesion is recorded
    failure: FailureRules = FailureRules()
    limits: StatedLimits = field(default_factory=dict)  # within which a region passes
    score: ScoreScale | None = None
    ranking: RankingRules = RankingRules()
    submission: FormatRules = FormatRules()
    feedback: Feedback = "summary"  # what entrants are told: means over cases, or each case too
    container: ContainerRules = ContainerRules()
    display: DisplaySettings = DisplaySettings()
    method: Method = Method()

    @property
    def recorded_metrics(self) -> tuple[str, ...]:
        """The keys of every value in the record. `hd_mm` is always one, as colours are held to it."""
        return tuple(dict.fromkeys([*self.metrics, *self.extra_metrics, "hd_mm"]))

    @property
    def stated_regions(self) -> tuple[Region, ...]:
        """The regions that every case has. There are none where a case's own labels are its regions."""
        tolerance_mm = self.nsd_tolerance_mm
        if self.regions.split == "thirds":
            return (
                Region(name=WHOLE, tolerance_mm=tolerance_mm),
                Region(name=APEX, tolerance_mm=tolerance_mm, part_of=WHOLE),
                Region(name=BASE, tolerance_mm=tolerance_mm, part_of=WHOLE),
            )
        if self.regions.named:
            return tuple(self._named_region(name) for name in self.regions.named)
        return tuple(Region(name=level, tolerance_mm=tolerance_mm) for level in self.regions.disc_levels)

    @property
    def part_regions(self) -> tuple[str, ...]:
        """The names of the regions that are parts of another."""
        return tuple(region.name for region in self.stated_regions if region.part_of)

    @property
    def whole_regions(self) -> tuple[str, ...]:
        """The names of the stated regions that are no part of another."""
        return tuple(region.name for region in self.stated_regions if not region.part_of)

    def region(self, name: str) -> Region:
        """The stated region of that name, or else that of a label which a case has."""
        for region in self.stated_regions:
            if region.name == name:
                return region
        return Region(name=name, tolerance_mm=self.nsd_tolerance_mm)

    def _named_region(self, name: str) -> Region:
        own_mm = self.regions.named[name].tolerance_mm
        return Region(name=name, tolerance_mm=self.nsd_tolerance_mm if own_mm is None else own_mm)
