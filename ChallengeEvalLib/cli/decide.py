"""Exclude a case for every team, or keep it, and record why."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS_DIR")
    choice = parser.add_mutually_exclusive_group(required=True)
    choice.add_argument("--exclude", metavar="CASE")
    choice.add_argument("--keep", metavar="CASE", help="this also undoes an exclusion")
    parser.add_argument("--reason", required=True, metavar="TEXT", help="shown in the report")


def run(options: argparse.Namespace) -> int:
    from ..api import decide
    from ..results.storage import results_folder
    from .printing import print_evaluation

    is_kept = options.exclude is None
    evaluation = decide(
        options.results,
        options.keep if is_kept else options.exclude,
        "keep" if is_kept else "exclude",
        options.reason,
    )
    print_evaluation(evaluation, results_folder(options.results), True, with_findings=False)
    return 0
