"""Finds the results that deserve a look, and says what kind of fault each points to."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean

from ..results.record import PairResult, Results
from ..results.wording import telling_place
from .consensus import Consensus, audited_dice, find_consensus
from .outlier_reasons import REASON_OF_CODE, Outlier, most_suspicious_first
from .pair_outliers import diagnoses_of, find_pair_outliers, place_of_finding

_FAULTY_SHARE = 0.8  # of a team's cases, for an export fault
_FEWEST_FAULTY_CASES = 2
_MOST_CASES_NAMED = 5

_PairsByTeam = dict[str, list[PairResult]]


def find_outliers(results: Results) -> list[Outlier]:
    """The outliers of the cases that count, the most suspicious first.

    A pair is listed under its most telling cause. So a team with an export fault is not listed again for
    each case, nor a team for a case whose reference is in doubt.
    """
    counted = {}
    for team, pairs in results.pairs_by_team().items():
        counted[team] = [pair for pair in pairs if pair.status != "excluded"]
    export_faults = _export_faults(counted)
    sound = dict(counted)
    for fault in export_faults:
        del sound[fault.team]

    found = []
    explained = set()
    for consensus in find_consensus(results.cases, sound):
        found.append(_suspect_reference(consensus, team_count=len(results.teams)))
        for pair in consensus.pairs:
            explained.add((pair.team, pair.case))
    found += _copies_of_reference(counted)
    found += _identical_submissions(results)
    found += export_faults
    for pairs in sound.values():
        for outlier in find_pair_outliers(pairs, results.protocol.metrics):
            if (outlier.team, outlier.case) not in explained:
                explained.add((outlier.team, outlier.case))
                found.append(outlier)
    return most_suspicious_first(found)


def _suspect_reference(consensus: Consensus, team_count: int) -> Outlier:
    teams = tuple(pair.team for pair in consensus.pairs)
    example = min(consensus.pairs, key=audited_dice)
    explanation = (
        f"{len(teams)} of {team_count} teams fail here with Dice {consensus.dice_with_reference:.2f}, yet "
        f"agree with each other with Dice {consensus.dice_with_each_other:.2f}: {', '.join(teams)}."
    )
    return Outlier(
        case=consensus.case,
        place=telling_place(example.regions),
        reason="suspect-reference",
        explanation=explanation,
        example=example,
        other_teams=teams,
        size=(consensus.dice_with_each_other - consensus.dice_with_reference) * len(teams),
    )


def _copies_of_reference(pairs_by_team: _PairsByTeam) -> list[Outlier]:
    outliers = []
    for team, pairs in pairs_by_team.items():
        copies = [pair for pair in pairs if pair.dice == 1]
        if not copies:
            continue
        outlier = Outlier(
            team=team,
            case=_only_case(copies),
            reason="copy-of-reference",
            explanation=f"Every scored voxel equals the reference's in {_list_cases(copies, len(pairs))}.",
            example=copies[0],
            place=telling_place(copies[0].regions),
            size=len(copies),
        )
        outliers.append(outlier)
    return outliers


def _identical_submissions(results: Results) -> list[Outlier]:
    """One for each set of teams that share a prediction, unless that is a copy of the reference."""
    by_content = defaultdict(list)
    for pair in results.pairs:
        if pair.voxels_sha256 and pair.dice != 1:
            by_content[pair.case, pair.voxels_sha256].append(pair)
    shared_by_teams = defaultdict(list)
    for alike in by_content.values():
        if len(alike) > 1:
            teams = tuple(pair.team for pair in alike)
            shared_by_teams[teams].append(alike[0])

    outliers = []
    for (team, *others), pairs in shared_by_teams.items():
        cases = _list_cases(pairs, len(results.cases))
        outlier = Outlier(
            team=team,
            case=_only_case(pairs),
            reason="identical-submissions",
            explanation=f"The same voxels as {', '.join(others)} in {cases}.",
            example=pairs[0],
            place=telling_place(pairs[0].regions),
            other_teams=tuple(others),
            size=len(pairs),
        )
        outliers.append(outlier)
    return outliers


def _export_faults(pairs_by_team: _PairsByTeam) -> list[Outlier]:
    """One for each team that fails nearly every case."""
    attainable = _attainable_dice(pairs_by_team)
    outliers = []
    for pairs in pairs_by_team.values():
        failed = [pair for pair in pairs if _has_failed(pair, attainable[pair.case])]
        if len(failed) >= max(_FEWEST_FAULTY_CASES, _FAULTY_SHARE * len(pairs)):
            outliers.append(_export_fault(pairs, failed))
    return outliers


def _attainable_dice(pairs_by_team: _PairsByTeam) -> dict[str, float]:
    """By case, the best Dice of any team. A team without rivals is held to 1."""
    least = 1.0 if len(pairs_by_team) == 1 else 0.0
    best: dict[str, float] = {}
    for pairs in pairs_by_team.values():
        for pair in pairs:
            best[pair.case] = max(best.get(pair.case, least), audited_dice(pair))
    return best


def _has_failed(pair: PairResult, attainable_dice: float) -> bool:
    if pair.status != "ok" or audited_dice(pair) < attainable_dice / 2:
        return True
    diagnoses = diagnoses_of(pair)
    return "misplaced" in diagnoses or "mislabelled" in diagnoses


def _export_fault(pairs: Sequence[PairResult], failed: Sequence[PairResult]) -> Outlier:
    viewable = [pair for pair in failed if pair.status == "ok"]
    example = min(viewable or failed, key=audited_dice)
    explanation = f"{len(failed)} of {len(pairs)} cases fail, which points to how the files were exported."
    place = telling_place(example.regions)
    for finding in example.findings:
        if finding.severity == "error" or finding.code in REASON_OF_CODE:
            explanation += f" {finding.message}"
            place = place_of_finding(example, finding)
            break
    return Outlier(
        team=example.team,
        reason="export-fault",
        explanation=explanation,
        example=example,
        place=place,
        size=1 - fmean(map(audited_dice, pairs)),
    )


def _list_cases(pairs: Sequence[PairResult], total: int) -> str:
    """As in "2 of 9 cases (c1, c4)"."""
    names = [pair.case for pair in pairs[:_MOST_CASES_NAMED]]
    if len(pairs) > _MOST_CASES_NAMED:
        names.append("...")
    return f"{len(pairs)} of {total} cases ({', '.join(names)})"


def _only_case(pairs: Sequence[PairResult]) -> str:
    return pairs[0].case if len(pairs) == 1 else ""
