"""Keeps long names, and very many regions, lesions or columns, from flooding an output."""

import math
from collections.abc import Collection, Sequence
from typing import TypeVar

from ..analysis.presence import MOST_UNKNOWN_REGIONS
from ..results.lesions import MOST_SHOWN
from ..results.record import PairResult, RegionResult, Results
from ..results.wording import structure_title, worst_first

Item = TypeVar("Item")

LONGEST_NAME = 60
LONGEST_MESSAGE = 1000
MOST_TEAMS_SHOWN = 30  # in plots, and in tables by region or subgroup
_MOST_LESION_ROWS = 20_000  # on a page
_MOST_REGION_CELLS = 100_000


def shortened(text: str, longest: int = LONGEST_NAME) -> str:
    if len(text) <= longest:
        return text
    return text[: longest - 1] + "…"


def most_listed_lesions(results: Results) -> int:
    """How many of each pair's lesions the report lists. It is fewer where there are very many pairs."""
    return min(max(_MOST_LESION_ROWS // len(results.pairs), 1), MOST_SHOWN)


def region_title(region: str) -> str:
    return shortened(structure_title(region))


def lesion_title(pair: PairResult, region: str, number: int) -> str:
    """As in "Lesion 2", or "ET, lesion 2" where the pair has several regions."""
    if len(pair.regions) == 1:
        return f"Lesion {number}"
    return f"{region_title(region)}, lesion {number}"


def most_listed_regions(results: Results) -> int:
    """How many of each pair's regions the report lists. It is fewer where there are very many pairs."""
    return max(_MOST_REGION_CELLS // (len(results.pairs) * len(results.protocol.recorded_metrics)), 1)


def listed_regions(
    regions: Sequence[RegionResult], most: int | None = None, first: Collection[str] = ()
) -> list[RegionResult]:
    """A pair's worst regions in their own order, with only some of the spurious ones.

    Those named in `first` count as the worst.
    """
    spurious = [region.region for region in regions if region.status == "spurious"]
    unlisted = set(spurious[MOST_UNKNOWN_REGIONS:])
    candidates = [region for region in regions if region.region not in unlisted]
    ordered = sorted(worst_first(candidates), key=lambda region: region.region not in first)
    worst = {region.region for region in ordered[:most]}
    return [region for region in candidates if region.region in worst]


def in_even_groups(items: Sequence[Item], most: int) -> list[Sequence[Item]]:
    """Divides a table's columns among several tables, so that each fits on a sheet of A4."""
    if not items:
        return []
    size = math.ceil(len(items) / math.ceil(len(items) / most))
    return [items[first : first + size] for first in range(0, len(items), size)]
