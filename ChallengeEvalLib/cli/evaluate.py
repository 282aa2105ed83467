"""Score predictions against references, and write the tables and reports."""

import argparse
import json
from pathlib import Path

from .options import add_no_report, add_out, add_protocol, add_reading_rules, comma_list, named_path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "A PATH is a file, a folder or a ZIP. A run into the same --out recomputes only what changed."
    )
    add = parser.add_argument
    add("--reference", required=True, metavar="PATH", help="the true segmentations")
    add(
        "--prediction",
        action="append",
        default=[],
        type=named_path,
        metavar="[TEAM=]PATH",
        help="one team's; may be repeated",
    )
    add("--submissions", metavar="DIR", help="a folder with a folder or ZIP for each team")
    add_out(parser)
    add_protocol(parser)
    add = parser.add_argument_group("reading").add_argument
    add("--images", metavar="PATH", help="the images, if they do not lie beside the references")
    add_reading_rules(add)
    add(
        "--label-map",
        default="",
        metavar="FROM=TO,...",
        help="rename or renumber predicted labels; 0 drops one",
    )
    add(
        "--structures",
        type=comma_list,
        default=[],
        metavar="NAME,...",
        help="score only these names or labels",
    )
    add = parser.add_argument_group("scoring and reporting").add_argument
    add("--metrics", type=comma_list, default=[], metavar="KEY,...", help="metrics to add to the protocol's")
    add("--second-observer", metavar="PATH", help="a second reader's masks, which set the score's scale")
    add("--cases", metavar="FILE.csv", help="columns: case, and optionally subject and any subgroups")
    add("--teams", metavar="FILE.csv", help="columns: team, and any to show on the leaderboard")
    add_no_report(parser)
    add = parser.add_argument_group("running").add_argument
    add("--jobs", type=int, metavar="N", help="cases to score at once (default: one per core)")
    add("--backend", choices=("auto", "cpu", "cupy"), default="auto", help="where distances are computed")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster, which must share the files")
    add("--watch", type=Path, help=argparse.SUPPRESS)  # how the Slicer panel follows and stops a run


def run(options: argparse.Namespace) -> int:
    from ..api import evaluate
    from ..base.files import output_folder
    from ..batch.jobs import CaseOutcome
    from ..batch.workers import core_count
    from ..scoring.labels.matching import parse_label_map
    from .printing import print_evaluation, say
    from .progress import progress_bar

    reused = 0
    with progress_bar("case", options.watch) as show:

        def progress(done: int, total: int, outcome: CaseOutcome) -> None:
            nonlocal reused
            reused += outcome.reused
            show(done, total)
            if options.watch:
                dice = {pair.team: pair.listed_dice for pair in outcome.pairs}
                say(json.dumps({"done": done, "total": total, "case": outcome.record.case, "dice": dice}))

        evaluation = evaluate(
            options.reference,
            options.prediction,
            out=options.out,
            protocol=options.protocol,
            metrics=options.metrics,
            structures=options.structures,
            label_map=parse_label_map(options.label_map),
            threshold=options.threshold,
            strict=options.strict,
            submissions=options.submissions,
            second_observer=options.second_observer,
            images=options.images,
            cases=options.cases,
            teams=options.teams,
            jobs=core_count() if options.jobs is None else options.jobs,
            backend=options.backend,
            scheduler=options.scheduler,
            report=not options.no_report,
            progress=progress,
        )
    if reused:
        say(f"Unchanged since the last run, and not scored again: {reused}.")
    print_evaluation(evaluation, output_folder(options.out), not options.no_report)
    return 0 if evaluation.results.is_complete else 1
