"""Check a submission's format against the images. It needs no reference masks."""

import argparse

from .options import add_protocol


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("submission", metavar="SUBMISSION", help="a folder or a ZIP")
    add_protocol(parser)
    parser.add_argument("--images", required=True, metavar="DIR", help="the challenge's images")


def run(options: argparse.Namespace) -> int:
    from ..base.names import counted
    from ..batch.validation import validate
    from ..protocols.loading import load_protocol
    from .printing import print_findings, say

    problems = validate(options.submission, options.images, load_protocol(options.protocol))
    # A damaged ZIP is every case's problem, and is said once.
    once = {finding: case for case, findings in problems.items() for finding in findings}
    print_findings([("", finding) for finding in once], most_per_code=None)
    failing = [case for case, findings in problems.items() if any(f.severity == "error" for f in findings)]
    total = len(problems) - 1
    say(f"{total - len(failing)} of {counted(total, 'case')} in order.")
    return 1 if failing else 0
