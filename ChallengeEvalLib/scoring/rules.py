"""All that scoring a pair goes by, besides its two masks."""

from dataclasses import dataclass

from ..base.limits import MAX_LABELS
from ..metrics.lesions.matched import MAX_LESIONS
from ..protocols.protocol import Protocol
from .labels.values import Expectation
from .lesions import lesion_rules


@dataclass(frozen=True, kw_only=True)
class ScoringRules:
    protocol: Protocol
    threshold: float | None = None  # a soft map's foreground is every value above it
    strict: bool = False  # whether the protocol's format rules are enforced
    backend: str = "cpu"
    pair_count: int = 1  # in the whole run, which tells whether worker processes are worth starting

    @property
    def expectation(self) -> Expectation:
        """How any mask's values are read. It owes nothing to the other mask."""
        regions = self.protocol.regions
        may_number_lesions = regions.unites_all_labels and lesion_rules(self.protocol) is not None
        return Expectation(
            threshold=self.threshold,
            known_labels=regions.stated_values,
            negative_labels=regions.negative_labels,
            one_structure=regions.unites_all_labels,
            most_labels=MAX_LESIONS if may_number_lesions else MAX_LABELS,
        )
