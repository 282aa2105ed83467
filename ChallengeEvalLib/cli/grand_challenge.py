"""Be the evaluation container of a grand-challenge.org phase."""

import argparse

from .options import add_protocol, add_reading_rules


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_protocol(parser)
    for option, default in (
        ("input", "/input"),
        ("ground-truth", "/opt/ml/input/data/ground_truth"),
        ("output", "/output"),
    ):
        parser.add_argument(f"--{option}", default=default, metavar="DIR", help="default: %(default)s")
    add_reading_rules(parser.add_argument)


def run(options: argparse.Namespace) -> int:
    from ..base.files import existing_path, output_folder
    from ..batch.workers import core_count
    from ..containers.grand_challenge import evaluate_submission
    from ..protocols.loading import load_protocol
    from ..report.numbers import tally
    from ..scoring.rules import ScoringRules
    from .printing import say

    paths = existing_path(options.input), existing_path(options.ground_truth), output_folder(options.output)
    rules = ScoringRules(
        protocol=load_protocol(options.protocol), threshold=options.threshold, strict=options.strict
    )
    say(tally(evaluate_submission(*paths, rules, core_count())))
    return 0  # the platform takes any other status for a failed evaluation
