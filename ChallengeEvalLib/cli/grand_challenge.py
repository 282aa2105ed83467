"""Be the evaluation container of a grand-challenge.org phase."""

import argparse

from .options import add_folder, add_protocol, add_reading_rules
from .status import FINISHED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_protocol(parser)
    add_folder(parser, "--input", default="/input")
    add_folder(parser, "--ground-truth", default="/opt/ml/input/data/ground_truth")
    add_folder(parser, "--output", default="/output")
    add_reading_rules(parser)


def run(options: argparse.Namespace) -> int:
    """Scores one submission. Missing files leave the status at 0: any other fails the whole evaluation."""
    from ..base.files import existing_path, output_folder
    from ..batch.workers import core_count
    from ..containers.grand_challenge import evaluate_submission
    from ..protocols.loading import load_protocol
    from ..report.numbers import tally
    from ..scoring.rules import ScoringRules
    from .printing import say

    submission = existing_path(options.input)
    ground_truth = existing_path(options.ground_truth)
    out = output_folder(options.output)
    rules = ScoringRules(
        protocol=load_protocol(options.protocol),
        threshold=options.threshold,
        strict=options.strict,
    )
    results = evaluate_submission(submission, ground_truth, out, rules, jobs=core_count())
    say(tally(results))
    return FINISHED
