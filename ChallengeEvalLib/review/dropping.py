"""Whether a dragged path is meant for this program. Slicer asks during every drag, so this imports little."""

import re
from pathlib import Path

_PREDICTIONS = re.compile(
    r"(^|[\W_])(pred(iction)?s?|predicted|submissions?)(tr|ts)?($|[\W_])", re.IGNORECASE
)


def is_folder_or_zip(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def looks_like_review(path: Path) -> bool:
    """Whether it holds our results, or its name or a subfolder's says that it holds predictions."""
    if (path / "results.json").is_file() and (path / "scores.csv").is_file():
        return True
    if _PREDICTIONS.search(path.name):
        return True
    return any(_PREDICTIONS.search(child.name) and is_folder_or_zip(child) for child in path.glob("*"))
