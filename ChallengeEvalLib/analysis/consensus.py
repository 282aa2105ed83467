"""Finds the cases in which teams agree with each other, but not with the reference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from ..results.record import CaseRecord, PairResult

_FAILING_BY = 0.08  # Dice below the team's own usual
_AGREEING_BY = 0.05  # Dice with each other, above that with the reference
_FEWEST_SHARE = 0.1  # of the teams. Among very many, a few agree by chance


@dataclass(frozen=True, kw_only=True)
class Consensus:
    """Several teams that fail one case in the same way."""

    case: str
    pairs: tuple[PairResult, ...]
    dice_with_reference: float  # both are means
    dice_with_each_other: float


def find_consensus(
    cases: Sequence[CaseRecord], pairs_by_team: Mapping[str, Sequence[PairResult]]
) -> list[Consensus]:
    """One for each case in which enough of these teams do worse than they usually do, and agree."""
    failing: dict[str, dict[str, PairResult]] = {case.case: {} for case in cases}
    for team, pairs in pairs_by_team.items():
        for pair in _worse_than_usual(pairs):
            failing[pair.case][team] = pair
    found = []
    for case in cases:
        consensus = _consensus(case, failing[case.case])
        if consensus and len(consensus.pairs) >= _FEWEST_SHARE * len(pairs_by_team):
            found.append(consensus)
    return found


def audited_dice(pair: PairResult) -> float:
    """The pair's Dice. Two empty masks have 1, and a missing or invalid prediction has 0."""
    if pair.dice is not None:
        return pair.dice
    return 1.0 if pair.status == "ok" else 0.0


def _worse_than_usual(pairs: Sequence[PairResult]) -> list[PairResult]:
    """Among one team's pairs. A single one has nothing to be held against, and so always counts."""
    measured = [pair for pair in pairs if pair.dice is not None]
    if len(measured) <= 1:
        return measured
    dices = [audited_dice(pair) for pair in measured]
    # Of two cases, the median would be dragged down by the very one in question.
    usual = median(dices) if len(dices) > 2 else max(dices)
    return [pair for pair in measured if audited_dice(pair) < usual - _FAILING_BY]


def _consensus(case: CaseRecord, failing_by_team: Mapping[str, PairResult]) -> Consensus | None:
    agreeing = {}
    mutual_dices = []
    for agreement in case.agreements:
        both = [failing_by_team[team] for team in agreement.teams if team in failing_by_team]
        if len(both) != 2:
            continue
        better_dice = max(map(audited_dice, both))
        # Identical predictions are one opinion, not two.
        if better_dice + _AGREEING_BY < agreement.dice < 1:
            mutual_dices.append(agreement.dice)
            for pair in both:
                agreeing[pair.team] = pair
    if not agreeing:
        return None
    return Consensus(
        case=case.case,
        pairs=tuple(agreeing.values()),
        dice_with_reference=fmean(map(audited_dice, agreeing.values())),
        dice_with_each_other=fmean(mutual_dices),
    )
