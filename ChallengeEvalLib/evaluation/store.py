"""What a run keeps of each finished pair, so that the next run recomputes only what has changed."""

import base64
import functools
import hashlib
import json
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ..files import digest, write_text
from ..metrics.runs import Runs
from ..records import load_if_intact
from ..results import PairResult
from .picture import Picture

FOLDER_NAME = "resume"


@dataclass(frozen=True)
class Finished:
    key: str  # a hash of everything that the result depends on
    pair: PairResult
    backends: tuple[str, ...] = ()
    runs: dict[str, str] = field(default_factory=dict)  # of a poor prediction, to compare with other teams'
    picture: Picture | None = None
    is_drawn: bool = True


class Store:
    def __init__(self, out: Path) -> None:
        self._folder = out / FOLDER_NAME

    def load(self, team: str, case: str) -> Finished | None:
        return load_if_intact(Finished, self._path(team, case))

    def save(self, finished: Finished) -> None:
        write_text(self._path(finished.pair.team, finished.pair.case), json.dumps(finished, default=vars))

    def picture(self, pair: PairResult) -> Picture | None:
        found = self.load(pair.team, pair.case)
        # Another run into this folder may have got as far as this pair.
        is_same = found and (found.pair.prediction, found.pair.dice) == (pair.prediction, pair.dice)
        return found.picture if found and is_same else None

    def _path(self, team: str, case: str) -> Path:
        return self._folder / record_name(team, case)


def record_name(team: str, case: str) -> str:
    return f"{digest(team, case)[:24]}.json"


@functools.cache
def program_hash() -> str:
    """Of the source itself, since two checkouts can share a version number."""
    files = sorted(Path(__file__).parent.parent.rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def packed(runs: Runs) -> str:
    return base64.b64encode(np.stack([runs.starts, runs.stops]).astype("<i8").tobytes()).decode()


def unpacked(text: str) -> Runs:
    return Runs(*np.frombuffer(base64.b64decode(text), "<i8").reshape(2, -1))
