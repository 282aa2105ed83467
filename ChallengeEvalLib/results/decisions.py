"""The organiser's decisions, and all that follows from them: the cases that count, and so the scores."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime

from ..base.errors import ChallengeEvalError
from ..base.findings import Code, Finding
from ..protocols.protocol import Protocol
from .record import Action, CaseRecord, Decision, PairResult, RegionResult, Results
from .scores import add_scores, remove_scores, scale_to_observer


def add_decision(results: Results, case: str, action: Action, reason: str) -> Results:
    """Records a decision on a case, and applies it."""
    if not reason.strip():
        raise ChallengeEvalError("A decision needs a reason, which the report will show.")
    record = results.case(case)
    decision = Decision(
        case=record.case,
        action=action,
        reason=reason.strip(),
        time=datetime.now(UTC).isoformat(timespec="seconds"),
        reference_sha256=_reference_hash(record),
    )
    return apply_decisions(replace(results, decisions=(*results.decisions, decision)))


def merge_decisions(results: Results, others: Sequence[Decision]) -> Results:
    """Adds the decisions of another record of the same run, in the order in which all were made."""
    new = [decision for decision in others if decision not in results.decisions]
    if not new:
        return results
    decisions = sorted([*results.decisions, *new], key=lambda decision: decision.time)
    return apply_decisions(replace(results, decisions=tuple(decisions)))


def standing_decisions(results: Results) -> dict[str, Decision]:
    """By case, the latest decision that was made on the reference which the case has now."""
    hashes = {case.case: _reference_hash(case) for case in results.cases}
    standing = {}
    for decision in results.decisions:
        if hashes.get(decision.case) == decision.reference_sha256:
            standing[decision.case] = decision
    return standing


def apply_decisions(results: Results) -> Results:
    """Sets the excluded cases' pairs aside, and scores the others.

    It starts from the pairs as they were measured, so a later decision can undo an earlier one.
    """
    decisions = standing_decisions(results).values()
    excluded = {decision.case for decision in decisions if decision.action == "exclude"}
    pairs = _as_measured(results.pairs, results.set_aside)
    observer = _as_measured(results.observer, results.set_aside)
    counted_observer = [pair for pair in observer if pair.case not in excluded]
    protocol = scale_to_observer(results.protocol, counted_observer)
    findings = [finding for finding in results.findings if finding.code != Code.OBSERVER_INCOMPLETE.key]
    return replace(
        results,
        protocol=protocol,
        pairs=_scored_or_excluded(pairs, excluded, protocol),
        observer=_scored_or_excluded(observer, excluded, protocol),
        findings=(*findings, *_gaps_of_observer(counted_observer)),
        set_aside=tuple(remove_scores(pair) for pair in (*pairs, *observer) if pair.case in excluded),
    )


def excluded_pair(team: str, case: str, protocol: Protocol) -> PairResult:
    """A team's rows, without values, in a case that counts for nobody."""
    names = [region.name for region in protocol.stated_regions] or ["all"]
    regions = []
    for name in names:
        regions.append(
            RegionResult(region=name, status="excluded", values=dict.fromkeys(protocol.recorded_metrics))
        )
    return PairResult(team=team, case=case, status="excluded", regions=tuple(regions))


def _reference_hash(case: CaseRecord) -> str:
    return case.reference.sha256 if case.reference else ""


def _as_measured(pairs: Sequence[PairResult], set_aside: Sequence[PairResult]) -> list[PairResult]:
    measured = {(pair.team, pair.case): pair for pair in set_aside}
    return [measured.get((pair.team, pair.case), pair) for pair in pairs]


def _scored_or_excluded(
    pairs: Sequence[PairResult], excluded: set[str], protocol: Protocol
) -> tuple[PairResult, ...]:
    final = []
    for pair in pairs:
        if pair.case in excluded:
            final.append(excluded_pair(pair.team, pair.case, protocol))
        else:
            final.append(add_scores(pair, protocol))
    return tuple(final)


def _gaps_of_observer(observer: Sequence[PairResult]) -> list[Finding]:
    lacking = [pair.case for pair in observer if pair.status == "missing"]
    if not lacking:
        return []
    message = f"The second observer's means leave out {', '.join(lacking):.400}, for lack of a mask."
    return [Code.OBSERVER_INCOMPLETE.finding(message)]
