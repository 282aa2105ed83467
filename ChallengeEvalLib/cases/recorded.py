"""Finds a pair's inputs again, from saved results."""

from dataclasses import dataclass

from ..base.findings import Finding
from ..results.record import CaseRecord, PairResult
from .case import PairInputs
from .inputs import recorded_input


@dataclass(frozen=True, kw_only=True)
class RecordedPair(PairInputs):
    """A pair's inputs, with what the record says of them."""

    case_record: CaseRecord
    result: PairResult

    @classmethod
    def of(cls, case: CaseRecord, pair: PairResult) -> "RecordedPair":
        """Points to the files that were scored. It does not check that they are still there."""
        return cls(
            team=pair.team,
            case=pair.case,
            images={modality: recorded_input(record) for modality, record in case.images.items()},
            reference=recorded_input(case.reference) if case.reference else None,
            prediction=recorded_input(pair.prediction) if pair.prediction else None,
            case_record=case,
            result=pair,
        )

    @property
    def errors(self) -> list[Finding]:
        """Why the pair was not scored, if it was not."""
        findings = (*self.case_record.findings, *self.result.findings)
        return [finding for finding in findings if finding.severity == "error"]
