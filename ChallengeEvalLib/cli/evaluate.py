"""Score predictions against references, and write the tables and reports."""

import argparse
import os
from pathlib import Path

from ..base.errors import ChallengeEvalError
from .options import (
    add_feedback,
    add_no_report,
    add_out,
    add_protocol,
    add_reading_rules,
    case_list,
    comma_list,
    named_path,
)
from .region_options import add_region_options, regions_of
from .status import FINISHED, FINISHED_WITH_FAILURES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A PATH is a file, a folder or a ZIP. A run into the same --out recomputes only what changed."
    )
    parser.add_argument(
        "--reference",
        action="append",
        default=[],
        type=named_path,
        metavar="[NAME=]PATH",
        help="the true segmentations; repeat it for several readers, whose consensus is scored against",
    )
    parser.add_argument(
        "--prediction",
        action="append",
        default=[],
        type=named_path,
        metavar="[TEAM=]PATH",
        help="one team's; may be repeated",
    )
    parser.add_argument(
        "--submissions",
        metavar="DIR",
        help="a folder with a folder or ZIP for each team",
    )
    add_out(parser)
    add_protocol(parser)
    _add_pairing_group(parser)
    _add_reading_group(parser)
    _add_scoring_group(parser)
    add_no_report(parser)
    _add_running_group(parser)


def run(options: argparse.Namespace) -> int:
    """Scores every pair. The status says whether any could not be scored."""
    # Before NumPy loads. Cases are the unit of parallel work, and idle BLAS threads only spin on other cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from ..api import evaluate
    from ..base.files import output_folder
    from ..batch.workers import core_count
    from ..report.evaluation_tables import FINDINGS_TABLE
    from ..scoring.labels.matching import parse_label_map
    from . import dry_run
    from .printing import say
    from .progress import showing_progress
    from .summary import print_advice_on_missing, print_evaluation, print_written

    if options.dry_run:
        return dry_run.run(options)
    jobs = core_count() if options.jobs is None else options.jobs
    wants_html = not options.no_report
    with showing_progress(options.watch) as progress:
        evaluation = evaluate(
            options.reference,
            options.prediction,
            out=options.out,
            protocol=options.protocol,
            metrics=options.metrics,
            structures=options.structures,
            label_map=parse_label_map(options.label_map),
            regions=regions_of(options.region),
            binary=options.binary,
            threshold=options.threshold,
            strict=options.strict,
            submissions=options.submissions,
            second_observer=options.second_observer,
            consensus=options.consensus,
            images=options.images,
            files=options.files,
            only=options.only,
            cases=options.cases,
            teams=options.teams,
            feedback=options.feedback,
            jobs=jobs,
            backend=options.backend,
            scheduler=options.scheduler,
            report=wants_html,
            progress=progress.case_finished,
        )
    if options.watch:  # the panel reads only the lines of JSON, and takes any other status for a failure
        return FINISHED
    if progress.reused_pairs:
        say(f"Unchanged since the last run, and not scored again: {progress.reused_pairs}.")
    print_evaluation(evaluation, with_findings=True)
    print_advice_on_missing(evaluation.results)
    print_written(output_folder(options.out), wanted_html=wants_html)
    if not evaluation.results.has_values:
        raise ChallengeEvalError(
            f"Nothing could be measured: each pair is missing, excluded or empty. See {FINDINGS_TABLE}."
        )
    if evaluation.results.is_complete:
        return FINISHED
    return FINISHED_WITH_FAILURES


def _add_pairing_group(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("pairing")
    group.add_argument(
        "--only",
        type=case_list,
        default=[],
        metavar="CASE,...",
        help="score only these cases, such as one fold",
    )
    group.add_argument(
        "--dry-run",
        action="store_true",
        help="print which file is what, write that as files.csv in --out, and score nothing",
    )
    group.add_argument(
        "--files",
        metavar="TABLE",
        help="columns: case, role, path, and optionally structure; in place of all other paths",
    )


def _add_reading_group(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--images",
        metavar="PATH",
        help="the images, if they do not lie beside the references",
    )
    add_reading_rules(group)
    add_region_options(group)
    group.add_argument(
        "--label-map",
        default="",
        metavar="FROM=TO,...",
        help="rename or renumber predicted labels; 0 drops one",
    )
    group.add_argument(
        "--structures",
        type=comma_list,
        default=[],
        metavar="NAME,...",
        help="score only these names or labels",
    )


def _add_scoring_group(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("scoring and reporting")
    group.add_argument(
        "--metrics",
        type=comma_list,
        default=[],
        metavar="KEY,...",
        help="metrics to add to the protocol's",
    )
    group.add_argument(
        "--second-observer",
        metavar="PATH",
        help="a second reader's masks, which set the score's scale",
    )
    group.add_argument(
        "--consensus",
        choices=("vote", "staple"),
        help="how several readers' masks become the reference (default: vote)",
    )
    group.add_argument(
        "--cases",
        metavar="FILE.csv",
        help="columns: case, and optionally subject and any subgroups",
    )
    group.add_argument(
        "--teams",
        metavar="FILE.csv",
        help="columns: team, and any to show on the leaderboard",
    )
    add_feedback(group)


def _add_running_group(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("running")
    group.add_argument(
        "--jobs",
        type=int,
        metavar="N",
        help="cases to score at once (default: one per core)",
    )
    group.add_argument(
        "--backend",
        choices=("auto", "cpu", "cupy"),
        default="auto",
        help="where distances are computed; auto is the CPU",
    )
    group.add_argument(
        "--scheduler",
        metavar="ADDRESS",
        help="run on this Dask cluster, which must share the files",
    )
    # How the Slicer panel follows and stops a run.
    group.add_argument("--watch", type=Path, help=argparse.SUPPRESS)
