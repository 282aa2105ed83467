"""The `challenge-eval` command. Each subcommand is a module with `add_arguments` and `run`.

A module's docstring is its line in `--help`. They import the library only inside functions, so that `--help`
is quick.
"""

import argparse
import atexit
import contextlib
import gc
import io
import sys
import traceback
from collections.abc import Sequence

from ..base.errors import ChallengeEvalError
from ..base.version import __version__
from . import agree, decide, demo, evaluate, grand_challenge, rank, run, scene, validate
from .options import Parser
from .status import COULD_NOT_RUN, FINISHED, FINISHED_WITH_FAILURES

COMMANDS = {
    "demo": demo,
    "evaluate": evaluate,
    "agree": agree,
    "scene": scene,
    "validate": validate,
    "rank": rank,
    "decide": decide,
    "run": run,
    "grand-challenge": grand_challenge,
}
_PROGRAM = "challenge-eval"
_EXIT_STATUS = (
    f"Exit status: {FINISHED} finished; "
    f"{FINISHED_WITH_FAILURES} finished, but a prediction was missing or invalid or a reference unusable; "
    f"{COULD_NOT_RUN} could not run."
)


def main(arguments: Sequence[str] | None = None) -> int:
    """Runs a subcommand, and returns its exit status. A user's mistake gives one line on stderr."""
    atexit.register(gc.freeze)  # or Python ends by searching every imported module for garbage
    try:
        options = _parser().parse_args(arguments)
    except SystemExit as stop:  # after --help, --version or a wrong option
        return int(stop.code or FINISHED)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a console may lack the letters of a team's name
    command = COMMANDS[options.subcommand]
    try:
        return command.run(options)
    except ChallengeEvalError as error:
        _complain(str(error))
    except OSError as error:
        _complain(_in_plain_words(error))
    except KeyboardInterrupt:
        _complain("interrupted. Run the same command again to resume.")
    except MemoryError:
        _complain("this machine ran out of memory. Run the same command with fewer --jobs to resume.")
    except Exception as error:  # Python's own status for it would be 1, which means that the run finished
        traceback.print_exc()
        _complain(f"it failed unexpectedly with {type(error).__name__}. Please report this.")
    return COULD_NOT_RUN


def _parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog=_PROGRAM,
        description="Judge medical image segmentations, and show where they are wrong.",
        epilog=_EXIT_STATUS,
    )
    parser.add_argument("--version", action="version", version=f"ChallengeEval {__version__}")
    subparsers = parser.add_subparsers(dest="subcommand", metavar="COMMAND", required=True)
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__)
        command.add_arguments(subparser)
    return parser


def _in_plain_words(error: OSError) -> str:
    if error.filename:
        return f"{error.filename}: {error.strerror}."
    return str(error)


def _complain(message: str) -> None:
    with contextlib.suppress(OSError):  # the fault may be that nobody reads our output any more
        print(f"{_PROGRAM}: {message}", file=sys.stderr)
