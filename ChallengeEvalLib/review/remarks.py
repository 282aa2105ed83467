"""What a reviewer is told of a worklist as a whole. If it is blinded, no file and no team is named."""

from collections.abc import Sequence

from ..base.findings import Code
from ..cases.case import Study
from ..cases.inputs import NoInput
from ..results.record import TeamRecord
from .worklist import Worklist

_MANY_MISSING = 0.25  # of the cases
_WAY_OUT = "Or fill in the table that --dry-run writes, for --files."
_TO_APPLY = "Then press Open."
_NAMELESS_AMBIGUITY = "It is not clear which cases some files are of. Name each file after its case."
_NAMELESS_LABELS = "Some predictions' labels never meet the references'. Check --binary and --label-map."


def alarm(worklist: Worklist, is_blind: bool) -> str:
    """What makes its numbers misleading until it is put right, if anything does."""
    if worklist.study and worklist.study.ambiguities:
        first, *_ = worklist.study.ambiguities.values()
        cause = _NAMELESS_AMBIGUITY if is_blind else first.message
        return f"{cause} {_WAY_OUT}"
    apart = _messages_by_team(worklist.scored_teams, Code.LABELS_NEVER_MEET)
    if not worklist.is_scored:
        return ""
    if not apart:
        return "" if is_blind else " ".join(worklist.unused_limits)  # a blinded review shows no limits
    if is_blind:
        return f"{_NAMELESS_LABELS} {_TO_APPLY}"
    first_message, *_ = apart.values()
    return f"{', '.join(apart)}: {first_message} {_TO_APPLY}"


def pairing_remarks(worklist: Worklist, is_blind: bool) -> list[str]:
    """The first rule that paired files of other names, and whether many cases have no prediction."""
    study = worklist.study
    if study is None:
        return []
    remarks = []
    rules = _messages_by_team(study.teams, Code.PAIRED_BY_PATTERN)
    if rules and not is_blind:
        remarks.append(next(iter(rules.values())))
    missing_count = _count_without_prediction(study)
    if missing_count >= _MANY_MISSING * len(study.cases):
        remarks.append(
            f"No prediction for {missing_count} of {len(study.cases)} cases, which would count as failures. "
            "To leave them out, see --dry-run."
        )
    return remarks


def _messages_by_team(teams: Sequence[TeamRecord], code: Code) -> dict[str, str]:
    messages = {}
    for team in teams:
        for finding in team.findings:
            if finding.code == code.key:
                messages[team.team] = finding.message
    return messages


def _count_without_prediction(study: Study) -> int:
    count = 0
    for case in study.cases:
        masks = case.predictions.values()
        if all(isinstance(mask, NoInput) and not mask.candidates for mask in masks):
            count += 1
    return count
