"""Generate a small synthetic challenge of each kind, score it, and write its reports and a scene."""

import argparse

from ..base.errors import MissingPackageError
from .scene import write_scene


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="challenge-eval-demo", metavar="DIR", help="default: %(default)s")


def run(options: argparse.Namespace) -> int:
    from ..base.files import output_folder
    from ..batch.workers import core_count
    from ..demo import CHALLENGES, make_demo
    from .printing import print_evaluation, say

    out = output_folder(options.out)
    for name, challenge in CHALLENGES.items():
        say(f"\nA synthetic {name} challenge, under the protocol {challenge.protocol}\n")
        evaluation = make_demo(name, out, core_count())
        print_evaluation(evaluation, out / name / "results", True, with_findings=False)
        try:
            write_scene(evaluation.results, *challenge.showpiece, out / name / "scene", True)
        except MissingPackageError as error:
            say(f"warning: {error}")
    return 0
