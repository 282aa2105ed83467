"""Finds the results that deserve a look, and says what kind of fault each points to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import fmean, median

import numpy as np

from ..base.findings import Code
from ..metrics.catalogue import METRICS
from ..results.record import PairResult, Results
from ..results.wording import worst_region

REASONS = {
    "suspect-reference": "Suspect reference",
    "copy-of-reference": "Copy of the reference",
    "identical-submissions": "Identical submissions",
    "export-fault": "Bad on every case",
    "misplaced": "Flipped or moved",
    "mislabelled": "Wrong labels",
    "missed": "Missed or spurious",
    "island": "Good overlap, large distance",
    "beyond-iqr": "Beyond 1.5 IQR",
}
_DIAGNOSES = {
    **dict.fromkeys((Code.FLIPPED, Code.AXES_SWAPPED, Code.SHIFTED, Code.HEADER_MISPLACES), "misplaced"),
    **dict.fromkeys((Code.LEVELS_SHIFTED, Code.LABELS_SWAPPED), "mislabelled"),
    **dict.fromkeys((Code.STRAY_ISLANDS, Code.EXTRA_DISC), "island"),
    **dict.fromkeys((Code.STRUCTURE_MISSED, Code.STRUCTURE_SPURIOUS), "missed"),
}
_REASON_OF_CODE = {code.key: reason for code, reason in _DIAGNOSES.items()}
_MOSTLY = 0.8  # of a team's cases
_FAILING_BY = 0.08  # Dice below the team's own usual
_AGREEING_BY = 0.05  # Dice with each other, above that with the reference
_FEWEST_FOR_QUARTILES = 5


@dataclass(frozen=True)
class Outlier:
    """`team` is empty where the reference is in doubt, and `case` where it concerns several."""

    team: str
    case: str
    region: str
    reason: str
    explanation: str
    example: PairResult  # the pair to look at
    other_teams: tuple[str, ...] = ()
    size: float = 0.0  # orders outliers of one reason


def find_outliers(results: Results) -> list[Outlier]:
    """The most suspicious first. A pair is listed under its most telling cause."""
    by_team = {
        t: [p for p in pairs if p.status != "excluded"] for t, pairs in results.pairs_by_team().items()
    }
    faults = list(_export_faults(by_team))
    sound = {team: pairs for team, pairs in by_team.items() if team not in {fault.team for fault in faults}}
    references = list(_suspect_references(results, sound))
    found = [*references, *_copies(by_team), *_identical(results), *faults]
    explained = {(team, outlier.case) for outlier in references for team in outlier.other_teams}
    for pairs in sound.values():
        for outlier in (*_diagnosed(pairs), *_beyond_quartiles(pairs, results)):
            if (outlier.team, outlier.case) not in explained:
                explained.add((outlier.team, outlier.case))
                found.append(outlier)
    return most_suspicious_first(found)


def most_suspicious_first(outliers: list[Outlier]) -> list[Outlier]:
    return sorted(outliers, key=lambda outlier: (list(REASONS).index(outlier.reason), -outlier.size))


def _region(pair: PairResult) -> str:
    worst = worst_region(pair.regions)
    return worst.region if worst else ""


def _dice(pair: PairResult) -> float:
    return pair.dice if pair.dice is not None else float(pair.status == "ok")


def _causes(pair: PairResult) -> set[str]:
    return {_REASON_OF_CODE.get(finding.code, "") for finding in pair.findings}


def _export_faults(by_team: dict[str, list[PairResult]]) -> Iterator[Outlier]:
    best = [max(map(_dice, pairs)) for pairs in zip(*by_team.values(), strict=True)]
    for team, pairs in by_team.items():
        bad = [
            pair
            for pair, bar in zip(pairs, best if len(by_team) > 1 else [1.0] * len(pairs), strict=True)
            if pair.status != "ok" or _dice(pair) < bar / 2 or _causes(pair) & {"misplaced", "mislabelled"}
        ]
        if len(bad) >= max(2, _MOSTLY * len(pairs)):
            example = min(bad, key=lambda pair: (pair.status != "ok", _dice(pair)))
            causes = [
                f.message for f in example.findings if f.severity == "error" or f.code in _REASON_OF_CODE
            ]
            text = f"{len(bad)} of {len(pairs)} cases fail, which points to how the files were exported."
            size = 1 - fmean(map(_dice, pairs))
            yield Outlier(team, "", "", "export-fault", " ".join([text, *causes[:1]]), example, size=size)


def _suspect_references(results: Results, by_team: dict[str, list[PairResult]]) -> Iterator[Outlier]:
    failing: dict[tuple[str, str], PairResult] = {}
    for team, pairs in by_team.items():
        scored = [pair for pair in pairs if pair.dice is not None]
        # With few cases, a median would be dragged down by the very case in question.
        usual = (median if len(scored) > 2 else max)([_dice(pair) for pair in scored] or [0])
        failing |= {(team, p.case): p for p in scored if len(scored) == 1 or _dice(p) < usual - _FAILING_BY}
    for case in results.cases:
        agreeing: dict[str, PairResult] = {}
        overlaps = []
        for agreement in case.agreements:
            both = [failing[team, case.case] for team in agreement.teams if (team, case.case) in failing]
            if len(both) == 2 and max(map(_dice, both)) + _AGREEING_BY < agreement.dice < 1:
                agreeing |= {pair.team: pair for pair in both}
                overlaps.append(agreement.dice)
        if agreeing:
            example, against = min(agreeing.values(), key=_dice), fmean(map(_dice, agreeing.values()))
            text = (
                f"{len(agreeing)} of {len(results.teams)} teams fail here with Dice {against:.2f}, yet agree "
                f"with each other with Dice {fmean(overlaps):.2f}: {', '.join(agreeing)}."
            )
            size = (fmean(overlaps) - against) * len(agreeing)
            yield Outlier(
                "", case.case, _region(example), "suspect-reference", text, example, tuple(agreeing), size
            )


def _copies(by_team: dict[str, list[PairResult]]) -> Iterator[Outlier]:
    for team, pairs in by_team.items():
        if copies := [pair for pair in pairs if pair.dice == 1]:
            text = f"Every scored voxel equals the reference's in {_listed(copies, len(pairs))}."
            yield Outlier(
                team, _only_case(copies), "", "copy-of-reference", text, copies[0], size=len(copies)
            )


def _identical(results: Results) -> Iterator[Outlier]:
    alike = defaultdict(list)
    for pair in results.pairs:
        if pair.voxels_sha256 and pair.dice != 1:
            alike[pair.case, pair.voxels_sha256].append(pair)
    groups = defaultdict(list)
    for pairs in alike.values():
        if len(pairs) > 1:
            groups[tuple(pair.team for pair in pairs)].append(pairs[0])
    for (team, *others), pairs in groups.items():
        text = f"The same voxels as {', '.join(others)} in {_listed(pairs, len(results.cases))}."
        yield Outlier(
            team, _only_case(pairs), "", "identical-submissions", text, pairs[0], tuple(others), len(pairs)
        )


def _listed(pairs: list[PairResult], total: int) -> str:
    names = ", ".join(pair.case for pair in pairs[:5]) + ", ..." * (len(pairs) > 5)
    return f"{len(pairs)} of {total} cases ({names})"


def _only_case(pairs: list[PairResult]) -> str:
    return pairs[0].case if len(pairs) == 1 else ""


def _diagnosed(pairs: list[PairResult]) -> Iterator[Outlier]:
    for pair in pairs:
        for reason in (reason for reason in REASONS if reason in _causes(pair)):
            text = next(f.message for f in pair.findings if _REASON_OF_CODE.get(f.code) == reason)
            size = (
                max(r.values["hd_mm"] or 0 for r in pair.regions) if reason == "island" else 1 - _dice(pair)
            )
            yield Outlier(pair.team, pair.case, _region(pair), reason, text, pair, size=size)


def _beyond_quartiles(pairs: list[PairResult], results: Results) -> list[Outlier]:
    """Values on the bad side of a team's own box plot of that metric in that region."""
    samples = defaultdict(list)
    for pair in pairs:
        for region in (region for region in pair.regions if region.status == "ok"):
            for key in results.protocol.metrics:
                if METRICS[key].perfect is not None:
                    samples[region.region, key].append((pair, region.values[key] or 0.0))
    found = []
    for (name, key), sample in samples.items():
        metric = METRICS[key]
        low, middle, high = np.percentile([value for _, value in sample], (25, 50, 75))
        if len(sample) < _FEWEST_FOR_QUARTILES or np.isclose(low, high):
            continue
        for pair, value in sample:
            size = (low - value if metric.higher_is_better else value - high) / (high - low)
            if size > 1.5:
                shown, usual = (f"{number:.3g} {metric.unit}".strip() for number in (value, middle))
                text = f"{metric.title} is {shown}, where this team's median is {usual}."
                found.append(Outlier(pair.team, pair.case, name, "beyond-iqr", text, pair, size=float(size)))
    return sorted(found, key=lambda outlier: -outlier.size)
