"""Rank saved results, or any table of values, with intervals and significance."""

import argparse

from ..base.errors import ChallengeEvalError
from .options import add_no_report, add_out


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "source",
        metavar="RESULTS_DIR|TABLE.csv",
        help="a table has team, case, value, and optionally task and subject",
    )
    add_out(parser)
    add(
        "--scheme",
        type=lambda name: name.lower().replace("_", "-"),
        metavar="NAME",
        help="mean-then-rank, median-then-rank, rank-then-mean, rank-then-median, test-then-rank "
        "or test-then-rank-holm (default: the one in the results, and the first for a table)",
    )
    add("--lower-is-better", action="store_true", help="for a table of distances or errors")
    add_no_report(parser)


def run(options: argparse.Namespace) -> int:
    from ..api import rank_results, rank_table
    from ..base.files import existing_path, output_folder
    from ..report.numbers import Column
    from .printing import print_evaluation, print_standings, print_written, say

    source, out, report = existing_path(options.source), output_folder(options.out), not options.no_report
    if source.is_dir() or source.suffix.lower() == ".json":
        if options.lower_is_better:
            raise ChallengeEvalError(
                "--lower-is-better is for tables. Saved results know each metric's direction."
            )
        print_evaluation(rank_results(source, out, options.scheme, report), out, report, with_findings=False)
        return 0
    for task, analysis in rank_table(source, out, options.scheme, options.lower_is_better, report).items():
        if task:
            say(task)
        print_standings(analysis, [Column("value", "Aggregate", decimals=4)])
    print_written(out, report)
    return 0
