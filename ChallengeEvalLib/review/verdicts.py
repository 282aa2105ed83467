"""Verdicts, as lines that are only ever added. Each session has its own file, so none can harm another."""

import json
import os
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.files import safe_name
from ..base.names import fold_name
from ..base.parsing import build

FORMAT_VERSION = 1
FOLDER_NAME = "verdicts"
RATINGS = {
    "accept": "Accept",
    "minor-edit": "Minor edit",
    "major-edit": "Major edit",
    "reject": "Reject",
    "image-unusable": "Image unusable",
    "reference-wrong": "Reference wrong",
}


@dataclass(frozen=True, kw_only=True)
class Verdict:
    format_version: int = FORMAT_VERSION
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="microseconds"))
    reviewer: str
    team: str
    case: str
    region: str = ""  # empty for the whole case
    rating: str = ""  # empty if there is only a comment
    comment: str = ""
    prediction_sha256: str  # a verdict holds only for the file that was seen
    blinded: bool = False

    @property
    def key(self) -> tuple[str, ...]:
        """Who judged what. Of verdicts with one key, the latest holds."""
        return fold_name(self.reviewer), self.team, self.case, self.region, self.prediction_sha256


class VerdictLog:
    def __init__(self, review_folder: Path) -> None:
        self._folder = review_folder / FOLDER_NAME
        self._path: Path | None = None

    def add(self, verdict: Verdict) -> None:
        """Appends it to this session's file, and returns once it is on the disk."""
        path = self._path or self._folder / f"{safe_name(verdict.reviewer)}-{uuid.uuid4().hex}.jsonl"
        self._path = None  # a write that fails may leave half a line, which must stay its file's last
        self._folder.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(json.dumps(vars(verdict)).encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._path = path

    def latest(self) -> dict[tuple[str, ...], Verdict]:
        """Every reviewer's last word on each thing, by `Verdict.key`."""
        verdicts = []
        for path in sorted(self._folder.glob("[!.]*.jsonl")):
            verdicts += _read(path)
        verdicts.sort(key=lambda verdict: verdict.time)
        return {verdict.key: verdict for verdict in verdicts}


def _read(path: Path) -> list[Verdict]:
    verdicts = []
    for number, line in enumerate(path.read_bytes().splitlines(keepends=True), 1):
        try:
            content = json.loads(line)
            if content["format_version"] > FORMAT_VERSION:
                raise ChallengeEvalError(
                    f"{path}: it was written by a newer ChallengeEval. Upgrade to open it."
                )
            verdicts.append(build(Verdict, content))
        except (ValueError, KeyError, TypeError) as error:
            is_cut_by_a_crash = not line.endswith(b"\n")
            if line.strip() and not is_cut_by_a_crash:
                raise ChallengeEvalError(
                    f"{path}, line {number}: it is no verdict ({error}). Mend or remove it."
                ) from None
    return verdicts
