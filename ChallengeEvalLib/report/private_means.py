"""Which of its means a team may be told while the references are hidden, and to how many digits."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..analysis.evaluation import Evaluation
from ..analysis.presence import is_in_reference
from ..analysis.samples import OVERALL, SampleName
from ..metrics.catalogue import METRICS, PENALTY
from ..protocols.protocol import SCORE, Protocol
from ..results.record import CaseRecord, PairResult, Results
from .numbers import SCORE_COLUMN, Column, column, mean_column

_FEWEST_CASES = 2  # that a mean must rest on
# With more, a huge mask's volume error would spell out the reference's voxel count.
_SIGNIFICANT_DIGITS = 3
_DRAWN = ("ok", "spurious")


@dataclass(frozen=True, kw_only=True)
class ToldMean:
    column: Column  # with no more decimals than the value has
    value: float


def private_columns(protocol: Protocol) -> list[Column]:
    """The metrics that a team may see. Those that only describe the masks, as volumes do, are left out."""
    columns = []
    for key in protocol.metrics:
        if METRICS[key].perfect is not None:
            columns.append(column(key))
    return columns


def private_mean_columns(protocol: Protocol) -> list[Column]:
    """The score, if there is one, and then the metrics that a team may see."""
    columns = [mean_column(shown.key) for shown in private_columns(protocol)]
    return [SCORE_COLUMN, *columns] if protocol.score else columns


def overall_means(evaluation: Evaluation, team: str, pairs: Sequence[PairResult]) -> dict[str, ToldMean]:
    """By metric. Those that are not ranked are told only if the team drew in several cases.

    The distances of empty masks would add up the diagonals of just those images that have a structure.
    """
    protocol = evaluation.results.protocol
    counted_pairs = [pair for pair in pairs if pair.status != "excluded"]
    drawn_pairs = [pair for pair in counted_pairs if drawn_regions(pair)]
    fewest = min(_FEWEST_CASES, len(counted_pairs))
    has_drawn_enough = len(drawn_pairs) >= fewest
    told = {}
    for plain in private_mean_columns(protocol):
        name = SampleName(team, OVERALL, plain.key)
        value = _complete_mean(evaluation, name)
        if value is None or _names_cases(evaluation, name):
            continue
        if plain.key in protocol.ranking.by:
            # Unrounded, or a platform that ranks by it would make ties that the protocol does not.
            told[plain.key] = ToldMean(column=plain, value=value)
        elif has_drawn_enough and evaluation.means[name].count >= fewest:
            told[plain.key] = _to_significant_digits(plain, value)
    return told


def region_means(
    evaluation: Evaluation, team: str, pairs: Sequence[PairResult]
) -> dict[str, dict[str, ToldMean]]:
    """By region, then metric. A region must be in several references, and drawn in several cases."""
    results = evaluation.results
    cases = {case.case: case for case in results.cases}
    drawn: Counter[str] = Counter()
    in_references: Counter[str] = Counter()
    for pair in pairs:
        drawn.update(drawn_regions(pair))
        in_references.update(_reference_regions(pair, cases[pair.case]))

    told: dict[str, dict[str, ToldMean]] = {}
    for region in sorted(drawn):  # the record's order would show which the first case has
        if min(drawn[region], in_references[region]) < _FEWEST_CASES:
            continue
        for plain in private_mean_columns(results.protocol):
            name = SampleName(team, region, plain.key)
            value = _complete_mean(evaluation, name)
            if value is not None and not _names_cases(evaluation, name):
                told.setdefault(region, {})[plain.key] = _to_significant_digits(plain, value)
    return told


def has_telling_penalties(results: Results, key: str) -> bool:
    """Whether a sum of this metric's penalties would show which cases have a structure.

    That is so if each case has a penalty of its own, its image's diagonal, and only some cases may incur it.
    """
    protocol = results.protocol
    if key == SCORE or METRICS[key].failure != PENALTY:
        return False
    if protocol.regions.is_one_anatomy and not METRICS[key].needs_lesions:
        return False
    return len({case.penalty_mm for case in results.counted_cases()}) > 1


def _names_cases(evaluation: Evaluation, name: SampleName) -> bool:
    return evaluation.means[name].penalties > 0 and has_telling_penalties(evaluation.results, name.metric)


def drawn_regions(pair: PairResult) -> list[str]:
    """Those in which the team's mask has voxels."""
    return [region.region for region in pair.regions if region.status in _DRAWN]


def _reference_regions(pair: PairResult, case: CaseRecord) -> list[str]:
    return [region.region for region in pair.regions if is_in_reference(region, case)]


def _complete_mean(evaluation: Evaluation, name: SampleName) -> float | None:
    """None if it leaves out failures: a team could then choose the one case that it is taken over."""
    mean = evaluation.means.get(name)
    if mean is None or mean.failures:
        return None
    return mean.value


def _to_significant_digits(plain: Column, value: float) -> ToldMean:
    whole_digits = len(str(int(value)).strip("-").lstrip("0"))
    decimals = min(plain.decimals, _SIGNIFICANT_DIGITS - whole_digits)
    shown = replace(plain, decimals=max(decimals, 0))
    return ToldMean(column=shown, value=round(value, decimals))
