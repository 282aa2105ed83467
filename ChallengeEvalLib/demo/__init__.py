"""Two small synthetic challenges. No part of them comes from a patient."""

from pathlib import Path

from ..analysis.evaluation import Evaluation
from ..api import evaluate
from ..base.errors import ChallengeEvalError
from ..base.files import write_text
from . import prostate, spine
from .challenge import Challenge

CHALLENGES = {"spine": spine.CHALLENGE, "prostate": prostate.CHALLENGE}
_MARKER = "SYNTHETIC.txt"


def make_demo(name: str, out: Path, jobs: int = 1, cases: int = 10) -> Evaluation:
    """Generates and scores one challenge in `out/name`. Its results go to the folder `results` there."""
    challenge: Challenge = CHALLENGES[name]
    folder = out / name
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARKER).exists():
        raise ChallengeEvalError(f"{folder}: it holds files that are not the demo's. Choose another --out.")
    write_text(folder / _MARKER, "ChallengeEval generated every image, mask and team here. None is real.\n")
    challenge.write(folder, cases)
    return evaluate(
        folder / "reference",
        out=folder / "results",
        protocol=challenge.protocol,
        submissions=folder / "submissions",
        second_observer=folder / "second-observer" if (folder / "second-observer").exists() else None,
        cases=folder / "cases.csv",
        teams=folder / "teams.csv",
        jobs=jobs,
        synthetic=True,
    )
