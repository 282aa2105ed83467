"""Works out what a chosen folder or ZIP holds."""

import contextlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.files import existing_path
from ..cases import file_names
from ..cases.listing import list_path
from ..cases.references import find_cases
from ..cases.submissions import team_name
from ..formats.sources import is_folder_or_zip, is_junk, is_output
from ..results.storage import FILE_NAME

_PREDICTIONS = re.compile(r"(pred(iction)?s?|predicted|submissions|outputs?)(tr|ts)?", re.IGNORECASE)
_REFERENCES = re.compile(r"(ref(erence)?s?|gt|(ground.?)?truth|labels|masks|manual)(tr|ts)?", re.IGNORECASE)


@dataclass(frozen=True)
class Sources:
    predictions: Path  # or a results folder, which knows the rest
    reference: Path | None = None
    images: Path | None = None
    out: Path | None = None  # for verdicts, corrections and scores, if not the usual place

    @property
    def is_results(self) -> bool:
        return (self.predictions / FILE_NAME).is_file()

    @property
    def review_folder(self) -> Path:
        """Usually beside the predictions, so that no input folder changes."""
        path = self.predictions
        if self.out:
            return self.out
        return path if self.is_results else path.with_name(f"{team_name(path)}-review")

    @property
    def results_folder(self) -> Path | None:
        """Where these pairs' scores are, if they have been scored."""
        folder = self.predictions if self.is_results else self.review_folder
        return folder if (folder / FILE_NAME).is_file() else None

    @property
    def other_inputs(self) -> list[Path]:
        return [path for path in (self.reference, self.images) if path]

    def can_store_review(self) -> bool:
        folder = self.review_folder
        return os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK)

    def has_teams(self) -> bool:
        """Whether the predictions' subfolders are teams, and not cases."""
        path = self.predictions
        if (
            not path.is_dir()
            or path == self.reference
            or any(not e.folders for e in list_path(path, False).entries)
        ):
            return False
        children = [child for child in _children(path) if child not in self.other_inputs]
        if self.reference:
            index = find_cases(self.reference, None, (), (), [])
            return bool(children) and not any(index.find("", [child.name]) for child in children)
        return any(_case_count(child) > 1 for child in children)


def propose(chosen: str | Path) -> Sources:
    """From subfolders' and files' names. Where they say nothing, everything is a prediction to review."""
    path = existing_path(chosen)
    if path.name == FILE_NAME or (path / FILE_NAME).is_file():
        return Sources(path if path.is_dir() else path.parent)

    def only(pattern: re.Pattern[str]) -> Path | None:
        found = [child for child in _children(path) if pattern.fullmatch(team_name(child))]
        return found[0] if len(found) == 1 else None

    reference, images = only(_REFERENCES), only(file_names.IMAGE_FOLDER)
    if predictions := only(_PREDICTIONS):
        return Sources(predictions, reference, images)
    others = [child for child in _children(path) if child not in (reference, images)]
    if reference and others:
        return Sources(others[0] if len(others) == 1 else path, reference, images)
    listing = list_path(path, confined=False)
    predicted = listing.named_predictions()
    has_both = predicted and any(
        file_names.mentions_mask(e.source.name) for e in listing.entries if e not in predicted
    )
    return Sources(path, path if has_both else None)


def _children(path: Path) -> list[Path]:
    children = sorted(path.iterdir()) if path.is_dir() else []
    return [
        child
        for child in children
        if is_folder_or_zip(child) and not (is_junk(child.name) or is_output(child))
    ]


def _case_count(path: Path) -> int:
    with contextlib.suppress(ChallengeEvalError):
        return len(find_cases(path, None, (), (), []).cases)
    return 0
