"""Write one team's case as a Slicer scene, with coloured surfaces and a picture."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from ..base.errors import MissingPackageError
from .options import add_out

if TYPE_CHECKING:
    from ..results.record import Results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS_DIR")
    parser.add_argument("--team", help="may be left out if there is only one")
    parser.add_argument("--case", help="may be left out if there is only one")
    add_out(parser)
    parser.add_argument("--no-pictures", action="store_true", help="render nothing")


def run(options: argparse.Namespace) -> int:
    from ..base.files import existing_path, output_folder
    from ..results.storage import load_results

    results = load_results(existing_path(options.results))
    team = options.team or (results.teams[0].team if len(results.teams) == 1 else "")
    case = options.case or (results.cases[0].case if len(results.cases) == 1 else "")
    return write_scene(results, team, case, output_folder(options.out), not options.no_pictures)


def write_scene(results: "Results", team: str, case: str, out: Path, with_pictures: bool) -> int:
    from ..review.opening import open_result
    from .printing import print_findings, say

    try:
        from ..scene.export import export_scene
    except ImportError as error:
        raise MissingPackageError(
            f"A scene needs Slicer, or the 'slicer' extra on Python 3.11 or 3.12 ({error})."
        ) from None
    opened = open_result(results, team, case)
    written = export_scene(opened, out, with_pictures)
    print_findings([("", finding) for finding in opened.findings if finding.severity != "note"])
    if with_pictures and not any(path.suffix == ".png" for path in written):
        say("warning: no OpenGL, so no pictures. On Debian, install libegl1 libegl-mesa0 libgl1-mesa-dri.")
    say(f"Wrote {', '.join(path.name for path in written)} in {out}")
    return 0 if opened.pair else 1
