"""Runs a challenge-eval command inside Slicer, and always ends the application with its status.

Slicer --no-splash --no-main-window --python-script challenge_eval.py -- evaluate ...
"""

import sys
import traceback
from pathlib import Path

import slicer

COULD_NOT_RUN = 2  # the library's own constant is out of reach if the library fails to load


def command_arguments() -> list[str]:
    """The script's arguments, as the command takes them."""
    arguments = sys.argv[1:]
    if arguments and arguments[0] == "--":
        del arguments[0]
    # Slicer's launcher takes --help for itself, wherever it stands.
    if arguments and arguments[0] == "help":
        del arguments[0]
        arguments.append("-h")
    return arguments


def run_command() -> int:
    """Runs the library that this script came with, and returns the exit status."""
    extension_folder = Path(__file__).resolve().parents[2]
    sys.path.insert(0, str(extension_folder))
    from ChallengeEvalLib.cli import main

    return main(command_arguments())


def end_application(status: int) -> None:
    """Slicer would idle for ever once the script has ended. Its packages alone have no application."""
    if hasattr(slicer, "app"):
        slicer.util.exit(status)
    else:
        sys.exit(status)


status = COULD_NOT_RUN
try:
    status = run_command()
except Exception:
    traceback.print_exc()
finally:
    end_application(status)
