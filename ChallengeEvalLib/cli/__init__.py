"""The `challenge-eval` command. Each subcommand is a module with `add_arguments` and `run`.

They import the library only inside `run`, so that `--help` is quick.
"""

import argparse
import contextlib
import io
import sys
from collections.abc import Sequence

from ..base.errors import ChallengeEvalError
from ..base.version import __version__
from . import decide, demo, evaluate, grand_challenge, rank, run, scene, validate

COMMANDS = {
    "demo": demo,
    "evaluate": evaluate,
    "scene": scene,
    "validate": validate,
    "rank": rank,
    "decide": decide,
    "run": run,
    "grand-challenge": grand_challenge,
}
_EXIT_STATUS = (
    "Exit status: 0 finished; 1 finished, but a prediction was missing or invalid or a reference unusable; "
    "2 could not run."
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="challenge-eval",
        description="Judge medical image segmentations, and show where they are wrong.",
        epilog=_EXIT_STATUS,
    )
    parser.add_argument("--version", action="version", version=f"ChallengeEval {__version__}")
    subparsers = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    for name, module in COMMANDS.items():
        module.add_arguments(subparsers.add_parser(name, help=module.__doc__, description=module.__doc__))
    try:
        options = parser.parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters of a team's name
    try:
        return int(COMMANDS[options.subcommand].run(options))
    except ChallengeEvalError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except KeyboardInterrupt:
        message = "interrupted. Run the same command again to resume."
    with contextlib.suppress(OSError):
        print(f"challenge-eval: {message}", file=sys.stderr)
    return 2
