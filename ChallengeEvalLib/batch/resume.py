"""What a run keeps of each finished pair, so that the next run scores only what has changed."""

import base64
import functools
import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import HostError
from ..base.files import fingerprint, write_text
from ..base.parsing import load_if_intact
from ..results.pairs import ComparedRegion
from ..results.record import InputRecord, PairResult
from ..scoring.pictures.thumbnail import Thumbnail
from ..scoring.rules import ScoringRules

FOLDER_NAME = "resume"


@dataclass(frozen=True, kw_only=True)
class PairOutcome:
    """A pair's result, with what a run needs of it besides the record."""

    pair: PairResult
    backends: tuple[str, ...] = ()
    packed_masks: dict[str, str] = field(default_factory=dict)  # of a poor prediction, to compare teams by
    against_readers: tuple[ComparedRegion, ...] = ()
    thumbnail: Thumbnail | None = None
    is_reused: bool = False  # whether it came from the cache


@dataclass(frozen=True, kw_only=True)
class CachedPair:
    key: str  # a hash of everything that the outcome depends on
    outcome: PairOutcome
    was_drawn: bool  # whether a thumbnail was asked for. An empty pair has none even so


@dataclass(frozen=True, kw_only=True)
class CachedComparisons:
    """Those between the readers of one case."""

    key: str
    regions: tuple[ComparedRegion, ...]


@dataclass(frozen=True, kw_only=True)
class CachedSlices:
    """Those through one pair's outlier."""

    key: str
    thumbnail: Thumbnail


@dataclass(frozen=True, kw_only=True)
class _CachedFile:
    content: str  # in Base64


@dataclass(frozen=True, kw_only=True)
class _CachedPairOfFormat1:
    """As it lies beside results of format 1, whose reports take their thumbnails from it."""

    key: str
    pair: PairResult
    backends: tuple[str, ...]
    runs: dict[str, str]
    picture: Thumbnail | None
    is_drawn: bool

    def upgraded(self) -> CachedPair:
        outcome = PairOutcome(
            pair=self.pair, backends=self.backends, packed_masks=self.runs, thumbnail=self.picture
        )
        return CachedPair(key=self.key, outcome=outcome, was_drawn=self.is_drawn)


class ResumeCache:
    """One small file for each pair and for each case, in the results folder."""

    def __init__(self, out: Path) -> None:
        self.folder = out / FOLDER_NAME

    def load(self, team: str, case: str) -> CachedPair | None:
        path = self.folder / record_name(team, case)
        cached = load_if_intact(CachedPair, path)
        if cached is None and (earlier := load_if_intact(_CachedPairOfFormat1, path)):
            return earlier.upgraded()
        return cached

    def save(self, cached: CachedPair) -> None:
        pair = cached.outcome.pair
        write_text(self.folder / record_name(pair.team, pair.case), json.dumps(cached, default=vars))

    def was_drawn(self, pair: PairResult) -> bool:
        cached = self.load(pair.team, pair.case)
        return cached is not None and cached.was_drawn

    def case_path(self, case: str) -> Path:
        return self.folder / f"case-{record_name('', case)}"

    def load_comparisons(self, case: str) -> CachedComparisons | None:
        return load_if_intact(CachedComparisons, self.folder / f"readers-{record_name('', case)}")

    def save_comparisons(self, case: str, cached: CachedComparisons) -> None:
        write_text(self.folder / f"readers-{record_name('', case)}", json.dumps(cached, default=vars))

    def load_slices(self, pair: PairResult) -> CachedSlices | None:
        return load_if_intact(CachedSlices, self._slices_path(pair))

    def save_slices(self, pair: PairResult, cached: CachedSlices) -> None:
        write_text(self._slices_path(pair), json.dumps(cached, default=vars))

    def _slices_path(self, pair: PairResult) -> Path:
        return self.folder / f"slices-{record_name(pair.team, pair.case)}"

    def save_consensus(self, record: InputRecord, content: bytes) -> None:
        """Its file waits here until the run has ended, since scoring holds no lock on the folder."""
        cached = _CachedFile(content=base64.b64encode(content).decode())
        write_text(self._consensus_path(record), json.dumps(cached, default=vars))

    def load_consensus(self, record: InputRecord) -> bytes:
        cached = load_if_intact(_CachedFile, self._consensus_path(record))
        if cached is None:
            raise HostError(
                f"{self.folder} has lost the consensus {record.name}. Run the same command again."
            )
        return base64.b64decode(cached.content)

    def has_consensus(self, record: InputRecord | None) -> bool:
        return record is not None and load_if_intact(_CachedFile, self._consensus_path(record)) is not None

    def _consensus_path(self, record: InputRecord) -> Path:
        return self.folder / f"consensus-{record.sha256[:24]}.json"

    def thumbnail(self, pair: PairResult) -> Thumbnail | None:
        """That pair's, unless another run into this folder has scored another file or other lesions since."""
        cached = self.load(pair.team, pair.case)
        if cached is None:
            return None
        stored = cached.outcome.pair
        if content_of(stored.prediction) != content_of(pair.prediction) or stored.dice != pair.dice:
            return None
        if [region.lesions for region in stored.regions] != [region.lesions for region in pair.regions]:
            return None
        return cached.outcome.thumbnail


def resume_key(rules: ScoringRules, inputs: list[InputRecord], readers: Sequence[str] = ()) -> str:
    """A hash of the program, the rules, these inputs and their readers, but not of where they lie."""
    contents = [content_of(record) for record in inputs]
    return fingerprint(
        program_hash(), rules.protocol, rules.threshold, rules.strict, rules.backend, contents, *readers
    )


def record_name(team: str, case: str) -> str:
    return f"{fingerprint(team, case)[:24]}.json"


@functools.cache
def program_hash() -> str:
    """A hash of the library's source, since two checkouts can share a version number."""
    return hash_of_source(Path(__file__).parent.parent)


def hash_of_source(folder: Path) -> str:
    """The same on every system, whatever its line ends and its order of paths."""
    names = [path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.py")]
    sha256 = hashlib.sha256()
    for name in sorted(names):
        sha256.update((folder / name).read_bytes().replace(b"\r\n", b"\n"))
    return sha256.hexdigest()


def content_of(record: InputRecord | None) -> tuple[object, ...]:
    """What an input is, wherever its folder lies."""
    if record is None:
        return ()
    return record.name, record.sha256, record.labels, record.ignore_label
