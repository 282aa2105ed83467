"""Check a submission's format against the images. It needs no reference masks."""

import argparse

from ..base.findings import Finding
from .options import add_protocol
from .status import FINISHED, FINISHED_WITH_FAILURES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("submission", metavar="SUBMISSION", help="a folder or a ZIP")
    add_protocol(parser)
    parser.add_argument("--images", required=True, metavar="DIR", help="the challenge's images")


def run(options: argparse.Namespace) -> int:
    """Prints every problem. The status says whether any is an error."""
    from ..base.names import counted
    from ..batch.validation import validate
    from ..protocols.loading import load_protocol
    from .printing import print_findings, say

    protocol = load_protocol(options.protocol)
    findings_by_case = validate(options.submission, options.images, protocol)

    all_findings = []
    failing_count = 0
    for findings in findings_by_case.values():
        all_findings += findings
        if _has_an_error(findings):
            failing_count += 1
    # A damaged ZIP is every case's problem, and is said once.
    print_findings(list(dict.fromkeys(all_findings)), most_per_code=None)

    case_count = len(findings_by_case) - 1  # one entry is about the whole submission
    say(f"{case_count - failing_count} of {counted(case_count, 'case')} in order.")
    if failing_count:
        return FINISHED_WITH_FAILURES
    return FINISHED


def _has_an_error(findings: list[Finding]) -> bool:
    return any(finding.severity == "error" for finding in findings)
