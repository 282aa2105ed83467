"""Runs a challenge-eval command inside Slicer, and always ends the application with its status.

Slicer --no-splash --no-main-window --python-script challenge_eval.py -- evaluate ...
"""

import sys
import traceback
from pathlib import Path

import slicer

status = 2
try:
    sys.path.insert(0, str(Path(__file__).resolve().parents[2]))
    from ChallengeEvalLib.cli import main

    arguments = sys.argv[2:] if sys.argv[1:2] == ["--"] else sys.argv[1:]
    if arguments[:1] == ["help"]:  # Slicer's launcher takes --help for itself, wherever it stands
        arguments = [*arguments[1:], "-h"]
    status = main(arguments)
except Exception:
    traceback.print_exc()
finally:
    # Slicer would idle for ever once the script has ended.
    if hasattr(slicer, "app"):
        slicer.util.exit(status)
    else:
        sys.exit(status)
