"""Rank saved results, or any table of values, with intervals and significance."""

import argparse
import itertools
from pathlib import Path
from typing import get_args

from ..base.errors import ChallengeEvalError
from ..protocols.protocol import SchemeName
from .options import add_no_report, add_out
from .status import FINISHED


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="RESULTS_DIR|TABLE",
        help="a table, as CSV or .xlsx, has team, case, value, and optionally task and subject; "
        "scores.csv and regions.csv work too",
    )
    add_out(parser)
    *schemes, last_scheme = get_args(SchemeName)
    parser.add_argument(
        "--scheme",
        type=_scheme_name,
        metavar="NAME",
        help=f"{', '.join(schemes)} or {last_scheme} "
        "(default: the one in the results, and the first for a table)",
    )
    parser.add_argument(
        "--lower-is-better",
        action="store_true",
        help="for a table of distances or errors",
    )
    add_no_report(parser)


def run(options: argparse.Namespace) -> int:
    """Ranks a folder or a JSON file as saved results, and any other file as a table."""
    from ..base.files import existing_path, output_folder
    from .summary import print_written

    source = existing_path(options.source)
    out = output_folder(options.out)
    if source.is_dir() or source.suffix.lower() == ".json":
        _rank_results(source, out, options)
    else:
        _rank_table(source, out, options)
    print_written(out, wanted_html=not options.no_report)
    return FINISHED


def _scheme_name(text: str) -> str:
    return text.lower().replace("_", "-")


def _rank_results(source: Path, out: Path, options: argparse.Namespace) -> None:
    from ..api import rank_results
    from ..results.decisions import lapse_findings
    from .printing import print_findings
    from .summary import print_evaluation

    if options.lower_is_better:
        raise ChallengeEvalError(
            "--lower-is-better is for tables. Saved results know each metric's direction."
        )
    evaluation = rank_results(
        source,
        out,
        scheme=options.scheme,
        report=not options.no_report,
    )
    print_findings(lapse_findings(evaluation.results))
    print_evaluation(evaluation, with_findings=False)


def _rank_table(table: Path, out: Path, options: argparse.Namespace) -> None:
    from ..analysis.cautions import table_cautions
    from ..api import rank_table
    from ..report.numbers import table_column
    from .printing import say, warn
    from .summary import print_leaderboard

    analyses = rank_table(
        table,
        out,
        scheme=options.scheme,
        lower_is_better=options.lower_is_better,
        report=not options.no_report,
    )
    for task, analysis in analyses.items():
        if task:
            say(task)
        print_leaderboard(analysis, [table_column(analysis, title="Aggregate")])
    cautions = {task: table_cautions(analysis) for task, analysis in analyses.items()}
    for caution in dict.fromkeys(itertools.chain(*cautions.values())):
        tasks = [task for task, of_task in cautions.items() if caution in of_task]
        warn(caution if len(tasks) == len(analyses) else f"{', '.join(tasks)}: {caution}")
