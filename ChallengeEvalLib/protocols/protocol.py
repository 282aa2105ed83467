"""The protocol type. Its fields are the keys of a protocol file."""

from dataclasses import dataclass, field
from typing import Literal

FORMAT_VERSION = 1
THIRDS = ("whole", "apex", "base")
SCORE = "score"


@dataclass(frozen=True)
class Regions:
    split: Literal["labels", "discs", "thirds"] = "labels"
    levels: tuple[str, ...] = ()  # the scored discs, from the lowest up
    structures: tuple[str | int, ...] = ()  # the only names or labels to score; all if empty
    label_map: dict[str, str | int] = field(default_factory=dict)  # prediction's label to reference's

    @property
    def mapped_values(self) -> set[int]:
        return {int(key) for key in self.label_map if key.strip().isdecimal() and len(key) < 20}


@dataclass(frozen=True)
class Failure:
    distance_mm: float | Literal["diagonal", "none"] = "diagonal"
    # A region also counts as missed when its Dice and its share of the reference's volume are under these.
    missed_below_dice: float = 0.0
    missed_below_volume: float = 0.0


@dataclass(frozen=True)
class Score:
    """Maps each metric linearly: perfect is 100, the observer's mean is `observer_score`, the floor is 0."""

    observer_score: float = 85.0
    observer: dict[str, dict[str, float]] = field(default_factory=dict)  # by metric, then region


@dataclass(frozen=True)
class Ranking:
    by: tuple[str, ...] = ("dice",)  # with several, the ranks are added
    mean_over: Literal["cases", "regions"] = "cases"


@dataclass(frozen=True)
class Submission:
    """The format rules that `--strict` enforces, besides the reference's exact grid and whole labels."""

    extensions: tuple[str, ...] = ()
    voxel_type: str = ""
    values: tuple[int, ...] = ()
    flat_archive: bool = False


@dataclass(frozen=True)
class Container:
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
class Display:
    plane: Literal["acquired", "transverse", "coronal", "sagittal"] = "acquired"
    error_scale_mm: float = 5.0
    modalities: dict[str, str] = field(default_factory=dict)  # file suffix to title; the first is shown first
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
    regions: Regions = Regions()
    failure: Failure = Failure()
    score: Score | None = None
    ranking: Ranking = Ranking()
    submission: Submission = Submission()
    container: Container = Container()
    display: Display = Display()
    method: Method = Method()

    @property
    def recorded_metrics(self) -> tuple[str, ...]:
        """Always includes `hd_mm`, which the surface colours are held to."""
        return tuple(dict.fromkeys([*self.metrics, *self.extra_metrics, "hd_mm"]))

    @property
    def fixed_regions(self) -> tuple[str, ...]:
        """The regions of every case; empty where they depend on the labels."""
        return {"labels": (), "discs": self.regions.levels, "thirds": THIRDS}[self.regions.split]

    @property
    def part_regions(self) -> tuple[str, ...]:
        """The regions that are parts of another, and so stay out of a mean over structures."""
        return THIRDS[1:] if self.regions.split == "thirds" else ()

    def penalty_mm(self, diagonal_mm: float) -> float | None:
        rule = self.failure.distance_mm
        return {"diagonal": diagonal_mm, "none": None}[rule] if isinstance(rule, str) else rule
