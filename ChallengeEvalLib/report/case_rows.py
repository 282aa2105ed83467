"""The rows of the report's table of cases: one for each pair."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from ..analysis.evaluation import Evaluation
from ..analysis.outlier_reasons import Outlier
from ..analysis.samples import counts_in_means, mean_of, whole_structures
from ..protocols.protocol import SCORE, Protocol
from ..results.acceptance import check_region, pair_passes
from ..results.record import PairResult


@dataclass(frozen=True, kw_only=True)
class CaseRow:
    number: int  # anchors are made of it, as users' names could hold anything
    pair: PairResult
    details: dict[str, str]  # of its case, such as the vendor
    means: dict[str, float | None]  # over its structures, by metric
    outliers: list[Outlier]  # of which it is the example
    passes: bool | None  # the protocol's limits, if any applies


def case_rows(evaluation: Evaluation, keys: Sequence[str]) -> dict[tuple[str, str], CaseRow]:
    """By team and case, the poorest first."""
    results = evaluation.results
    details = {case.case: case.details for case in results.cases}
    outliers = defaultdict(list)
    for outlier in evaluation.outliers:
        outliers[outlier.example.team, outlier.example.case].append(outlier)
    rows = {}
    for number, pair in sorted(enumerate(results.pairs), key=lambda entry: _order(entry[1])):
        rows[pair.team, pair.case] = CaseRow(
            number=number,
            pair=pair,
            details=details[pair.case],
            means={key: _case_mean(pair, key, results.protocol) for key in keys},
            outliers=outliers[pair.team, pair.case],
            passes=pair_passes(pair, results.protocol),
        )
    return rows


def failing_regions(pair: PairResult, protocol: Protocol) -> set[str]:
    """The names of those that break a limit."""
    return {region.region for region in pair.regions if check_region(region, protocol).passes is False}


def _order(pair: PairResult) -> tuple[bool, float]:
    dice = pair.listed_dice
    return dice is None, dice or 0.0


def _case_mean(pair: PairResult, key: str, protocol: Protocol) -> float | None:
    """None if a structure failed without a value, since a mean of the rest would flatter the pair."""
    if key == SCORE:
        return pair.score
    structures = whole_structures(pair, protocol)
    values = [one.values[key] for one in structures if counts_in_means(key, one, protocol)]
    return None if None in values else mean_of(values)
