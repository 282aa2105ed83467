"""Two small synthetic challenges. No part of them comes from a patient."""

from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..api import evaluate
from ..base.errors import ChallengeEvalError
from ..base.files import write_text
from . import prostate, spine

CHALLENGES = {"spine": spine.CHALLENGE, "prostate": prostate.CHALLENGE}
_MARKER = "SYNTHETIC.txt"


def make_demo(name: str, out: Path, jobs: int = 1, cases: int = 10) -> Evaluation:
    """Generates and scores one challenge in `out/name`. Its results go to the folder `results` there."""
    challenge = CHALLENGES[name]
    folder = out / name
    _claim(folder)
    challenge.write(folder, cases)
    observer_folder = folder / "second-observer"
    return evaluate(
        folder / "reference",
        out=folder / "results",
        protocol=challenge.protocol,
        submissions=folder / "submissions",
        second_observer=observer_folder if observer_folder.exists() else None,
        cases=folder / "cases.csv",
        teams=folder / "teams.csv",
        jobs=jobs,
        synthetic=True,
    )


def _claim(folder: Path) -> None:
    """Marks the folder as the demo's, unless it holds someone else's files."""
    marker = folder / _MARKER
    has_files = folder.exists() and any(folder.iterdir())
    if has_files and not marker.exists():
        raise ChallengeEvalError(f"{folder}: it holds files that are not the demo's. Choose another --out.")
    write_text(marker, "ChallengeEval generated every image, mask and team here. None is real.\n")
