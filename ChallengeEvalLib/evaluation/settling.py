"""What depends on all cases at once: the organiser's decisions, the observer's means, and the scores."""

from collections import defaultdict
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean
from typing import Literal

from ..errors import ChallengeEvalError
from ..findings import Code
from ..protocols.checks import check_protocol
from ..protocols.protocol import Protocol
from ..protocols.scoring import region_scores
from ..results import CaseRecord, Decision, PairResult, Results
from .case_job import excluded_pair


def decide(results: Results, case: str, action: Literal["exclude", "keep"], reason: str) -> Results:
    if not reason.strip():
        raise ChallengeEvalError("A decision needs a reason, which the report will show.")
    record = results.case(case)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    decision = Decision(record.case, action, reason.strip(), now, _reference_hash(record))
    return settled(replace(results, decisions=(*results.decisions, decision)))


def standing_decisions(results: Results) -> dict[str, Decision]:
    hashes = {case.case: _reference_hash(case) for case in results.cases}
    return {d.case: d for d in results.decisions if hashes.get(d.case) == d.reference_sha256}


def settled(results: Results) -> Results:
    dropped = {case for case, decision in standing_decisions(results).items() if decision.action == "exclude"}
    set_aside = {(pair.team, pair.case): pair for pair in results.set_aside}
    pairs, observer = (
        [set_aside.get((pair.team, pair.case), pair) for pair in side]
        for side in (results.pairs, results.observer)
    )
    kept = [pair for pair in observer if pair.case not in dropped]
    protocol = _with_observer(results.protocol, kept)

    def final(side: list[PairResult]) -> tuple[PairResult, ...]:
        return tuple(
            excluded_pair(pair.team, pair.case, protocol) if pair.case in dropped else scored(pair, protocol)
            for pair in side
        )

    findings = [finding for finding in results.findings if finding.code != Code.OBSERVER_INCOMPLETE.key]
    if lacking := [pair.case for pair in kept if pair.status == "missing"]:
        message = f"The second observer's means leave out {', '.join(lacking):.400}, for lack of a mask."
        findings.append(Code.OBSERVER_INCOMPLETE.finding(message))
    return replace(
        results,
        protocol=protocol,
        pairs=final(pairs),
        observer=final(observer),
        findings=tuple(findings),
        set_aside=tuple(_unscored(pair) for pair in (*pairs, *observer) if pair.case in dropped),
    )


def _reference_hash(case: CaseRecord) -> str:
    return case.reference.sha256 if case.reference else ""


def _with_observer(protocol: Protocol, observer: list[PairResult]) -> Protocol:
    if protocol.score is None or all(pair.status == "excluded" for pair in observer):
        return protocol
    for pair in observer:
        if pair.status == "invalid":
            raise ChallengeEvalError(
                f"The second observer's mask cannot be used. {pair.findings[-1].message}"
            )
    if not any(pair.status == "ok" for pair in observer):
        raise ChallengeEvalError("--second-observer: none of its files' names starts with a case id.")
    values: dict[str, dict[str, list[float]]] = {key: defaultdict(list) for key in protocol.metrics}
    for region in (region for pair in observer if pair.status == "ok" for region in pair.regions):
        for key in protocol.metrics:
            if (value := region.values[key]) is not None:
                values[key][region.region].append(value)
    means = {key: {name: fmean(found) for name, found in regions.items()} for key, regions in values.items()}
    return check_protocol(
        replace(protocol, score=replace(protocol.score, observer=means)), "--second-observer"
    )


def _unscored(pair: PairResult) -> PairResult:
    return replace(pair, score=None, regions=tuple(replace(region, scores={}) for region in pair.regions))


def scored(pair: PairResult, protocol: Protocol) -> PairResult:
    if protocol.score is None or pair.status == "excluded":
        return pair
    regions = []
    for region in pair.regions:
        scores = {} if region.status == "absent" else dict.fromkeys(protocol.metrics, 0.0)
        if region.status in ("ok", "missed"):
            scores = region_scores(protocol, region.region, region.values)
        regions.append(replace(region, scores=scores))
    every = [score for region in regions for score in region.scores.values()]
    return replace(pair, regions=tuple(regions), score=fmean(every) if every else None)
