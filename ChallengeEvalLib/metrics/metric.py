"""What the program knows of a metric, and the usual kinds of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final, Literal

from .comparison import Comparison
from .lesions.formulas import PenalisedMean

PENALTY: Final = "penalty"  # as a failure value: the distance that the protocol gives a failure


@dataclass(frozen=True, kw_only=True)
class Metric:
    key: str
    title: str
    definition: str  # for the methods paragraph
    measure: Callable[[Comparison], float | PenalisedMean | None]  # for None, the failure value is taken

    # Both are None where neither direction is better, as for a volume.
    higher_is_better: bool | None
    perfect: float | None

    # What a missing or invalid file gets. Without one the metric cannot be ranked, as withholding would pay.
    failure: float | Literal["penalty"] | None
    failure_ranks_last: bool = False  # it has no worst value, and a failure ranks below every value
    when_both_empty: float | None = None  # under rules by which two empty masks are a perfect result

    needs_both_masks: bool = False  # then a missed or spurious region gets the failure value too
    needs_distances: bool = False  # those between boundary voxels, which need both masks
    needs_prediction: bool = False  # then a missed region gets the failure value, or an empty mask would pay
    needs_reference: bool = False  # then a spurious region has no value, as there was nothing to find
    needs_lesions: bool = False  # it follows the lesion rules

    is_count: bool = False  # then its mean is titled "per case", so as not to pass for a total
    lowest: float = 0.0  # of all possible values
    unit: str = ""
    decimals: int = 3

    def failure_value(self, penalty_mm: float | None) -> float | None:
        """The failure value in a case whose protocol gives failures the distance `penalty_mm`."""
        if self.failure == PENALTY:
            return penalty_mm
        return self.failure


def share(
    key: str,
    title: str,
    definition: str,
    measure: Callable[[Comparison], float],
    *,
    needs_distances: bool = False,
    needs_prediction: bool = False,
    needs_reference: bool = False,
    needs_lesions: bool = False,
) -> Metric:
    """A metric that runs from 0, which is a failure, to 1."""
    return Metric(
        key=key,
        title=title,
        definition=definition,
        measure=measure,
        higher_is_better=True,
        perfect=1.0,
        failure=0.0,
        when_both_empty=None if needs_reference else 1.0,  # an empty reference counts for all teams or none
        needs_distances=needs_distances,
        needs_prediction=needs_prediction,
        needs_reference=needs_reference,
        needs_lesions=needs_lesions,
    )


def distance(
    key: str,
    title: str,
    definition: str,
    measure: Callable[[Comparison], float],
    *,
    needs_distances: bool = True,
) -> Metric:
    """A metric in millimetres, for which a failure gets the protocol's penalty."""
    return Metric(
        key=key,
        title=title,
        definition=definition,
        measure=measure,
        higher_is_better=False,
        perfect=0.0,
        failure=PENALTY,
        when_both_empty=0.0,
        needs_both_masks=True,
        needs_distances=needs_distances,
        unit="mm",
        decimals=2,
    )


def description(
    key: str, title: str, definition: str, measure: Callable[[Comparison], float], *, unit: str
) -> Metric:
    """A metric that describes the masks, with no better direction."""
    return Metric(
        key=key,
        title=title,
        definition=definition,
        measure=measure,
        higher_is_better=None,
        perfect=None,
        failure=None,
        when_both_empty=0.0,
        unit=unit,
        decimals=1,
    )


def lesion_error_count(
    key: str, title: str, definition: str, measure: Callable[[Comparison], float]
) -> Metric:
    """A number of lesions that should be 0, and has no worst."""
    return Metric(
        key=key,
        title=title,
        definition=definition,
        measure=measure,
        higher_is_better=False,
        perfect=0.0,
        failure=None,
        failure_ranks_last=True,
        when_both_empty=0.0,
        needs_lesions=True,
        is_count=True,
        decimals=1,
    )
