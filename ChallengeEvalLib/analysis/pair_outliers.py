"""What stands out in single pairs, whatever the other teams did."""

from collections.abc import Sequence

from ..base.findings import Code, Finding
from ..results.lesions import pieces_worst_first, worst_lesion
from ..results.record import PairResult
from ..results.wording import (
    Place,
    lesion_errors_in_words,
    place_of_pieces,
    place_of_worst_error,
    position_in_words,
    telling_place,
    volume_in_words,
)
from .consensus import audited_dice
from .outlier_reasons import REASON_OF_CODE, Outlier, most_suspicious_first
from .quartiles import FarValue, find_far_values


def find_pair_outliers(pairs: Sequence[PairResult], metric_keys: Sequence[str]) -> list[Outlier]:
    """All that stands out in one team's pairs. A pair's most telling cause comes before its others."""
    outliers = []
    for pair in pairs:
        diagnosed = [_diagnosed(pair, reason, finding) for reason, finding in diagnoses_of(pair).items()]
        outliers += most_suspicious_first([*diagnosed, *_wrong_lesion(pair)])
    for far in find_far_values(pairs, metric_keys):
        outliers.append(_beyond_iqr(far))
    return outliers


def diagnoses_of(pair: PairResult) -> dict[str, Finding]:
    """By reason, the pair's first finding that points to it."""
    findings: dict[str, Finding] = {}
    for finding in pair.findings:
        if finding.code in REASON_OF_CODE:
            findings.setdefault(REASON_OF_CODE[finding.code], finding)
    return findings


def place_of_finding(pair: PairResult, finding: Finding) -> Place | None:
    """In the region that it names, or else the pair's worst error."""
    if finding.code == Code.PIECE_MISSED.key:
        return place_of_pieces(*pieces_worst_first(pair.regions)[0])
    for region in pair.regions:
        if region.region == finding.region:
            return place_of_worst_error(region)
    return telling_place(pair.regions)


def _diagnosed(pair: PairResult, reason: str, finding: Finding) -> Outlier:
    if reason == "island":
        size = max(region.values["hd_mm"] or 0 for region in pair.regions)
    elif reason == "missed-piece":
        size = pieces_worst_first(pair.regions)[0].pieces.total_mm3
    else:
        size = 1 - audited_dice(pair)
    return Outlier(
        team=pair.team,
        case=pair.case,
        place=place_of_finding(pair, finding),
        reason=reason,
        explanation=finding.message,
        example=pair,
        size=size,
    )


def _wrong_lesion(pair: PairResult) -> list[Outlier]:
    """The largest missed lesion of a scored pair, or else its largest false one."""
    wrong = worst_lesion(pair.regions)
    if pair.status != "ok" or wrong is None:
        return []
    region, lesion = wrong
    explanation = (
        f"{lesion_errors_in_words(region)}. The largest {lesion.status} one has "
        f"{volume_in_words(lesion.volume_mm3)}, at {position_in_words(lesion.lps_mm)}."
    )
    outlier = Outlier(
        team=pair.team,
        case=pair.case,
        place=telling_place(pair.regions),
        reason=f"{lesion.status}-lesion",
        explanation=explanation,
        example=pair,
        size=lesion.volume_mm3,
    )
    return [outlier]


def _beyond_iqr(far: FarValue) -> Outlier:
    value = f"{far.value:.{far.metric.decimals}f} {far.metric.unit}".strip()
    median = f"{far.median:.{far.metric.decimals}f} {far.metric.unit}".strip()
    return Outlier(
        team=far.pair.team,
        case=far.pair.case,
        place=telling_place([far.region]),
        reason="beyond-iqr",
        explanation=f"{far.metric.title} is {value}, where this team's median is {median}.",
        example=far.pair,
        size=far.iqrs,
    )
