"""Runs every check in desktop Slicer: PATH_TO_SLICER [FOLDER]. FOLDER is new, and keeps the screenshots."""

import contextlib
import io
import re
import shutil
import sys
import tempfile
from pathlib import Path

from ChallengeEvalLib.cli import main as command
from support.data import DATA

from .launching import ROOT, Slicer

_HEADLESS = "--no-main-window", "--python-script", ROOT / "Resources/Scripts/challenge_eval.py", "--"
# What reaches only the terminal: errors before Slicer's log starts, and after it ends.
_COMPLAINT = re.compile(r"^Traceback|\b(ERR|WARN)\||^(ERROR|Warning): In |vtkDebugLeaks", re.MULTILINE)


def check(title, outcome, status=0):
    found, output = outcome
    if found != status or _COMPLAINT.search(output):
        sys.exit(f"{output}\nFAILED, with status {found}: {title}")
    return output


def in_the_window(slicer, function, with_extension=True):
    output = check(function, slicer.run_steps("desktop.steps", function, with_extension))
    passed = re.findall(r"^ok: .*", output, re.MULTILINE)
    if not passed:
        sys.exit(f"{output}\nFAILED: {function} ran no step")
    print("\n".join(passed), flush=True)


def headless(slicer):
    work, spine = slicer.work, slicer.work / "cache/ChallengeEval/spine"
    scoring = ["evaluate", "--protocol=ivdm3seg", f"--reference={spine / 'reference'}", "--no-report"]
    scoring.append(f"--prediction={spine / 'submissions/Birch'}")
    check("a missing case", slicer.run(*_HEADLESS, *scoring, "--out=headless"), status=1)
    with contextlib.redirect_stdout(io.StringIO()):
        command([*scoring, f"--out={work / 'command'}"])
    if (work / "headless/scores.csv").read_bytes() != (work / "command/scores.csv").read_bytes():
        sys.exit("FAILED: Slicer's scores.csv differs from the command's")
    check("scene", slicer.run(*_HEADLESS, "scene", "headless", "--case=Spine02", "--out=scene"))
    check("a mistake", slicer.run(*_HEADLESS, "rank", "nowhere", "--out=ranking"), status=2)
    for words in (["-h"], ["help", "evaluate"]):
        if "usage: challenge-eval" not in check("help", slicer.run(*_HEADLESS, *words)):
            sys.exit(f"FAILED: {' '.join(words)} does not print the command's help")
    print("ok: The headless commands give the command's scores, statuses and help")


def run_all(executable, work):
    slicer = Slicer(executable, work)
    for name in ("prostate-readers", "prostate-algorithms"):
        if (DATA / name).is_dir():
            shutil.copytree(DATA / name, work / "real" / name, copy_function=shutil.copyfile)
            (work / "real" / name).chmod(0o700)  # a review is stored beside its predictions
        else:
            print(f"skipped: {name}; set CHALLENGE_EVAL_DATA")
    in_the_window(slicer, "install", with_extension=False)
    in_the_window(slicer, "review")
    in_the_window(slicer, "restart")
    headless(slicer)
    in_the_window(slicer, "without_the_extension", with_extension=False)
    print("Passed")


if len(sys.argv) not in (2, 3):
    sys.exit("Usage: python tasks.py desktop PATH_TO_SLICER [FOLDER]")
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
    folder = Path(sys.argv[2] if len(sys.argv) == 3 else temporary).resolve()
    folder.mkdir(exist_ok=len(sys.argv) == 2)
    run_all(sys.argv[1], folder)
