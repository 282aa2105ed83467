"""Chooses the thumbnails that the report embeds, so that it stays small enough to send and to open."""

from collections.abc import Callable

from ..analysis.evaluation import Evaluation
from ..results.record import PairResult
from ..scoring.thumbnail import Thumbnail

ThumbnailLoader = Callable[[PairResult], Thumbnail | None]

_BUDGET_BYTES = 12 * 2**20
_LARGEST_BYTES = _BUDGET_BYTES // 24  # a noisy mask's outline must not crowd out the others
_NEARLY_SPENT_BYTES = 2**16  # with no more left, it is not worth loading further ones


def choose_thumbnails(evaluation: Evaluation, load: ThumbnailLoader) -> dict[tuple[str, str], Thumbnail]:
    """As many as fit the budget, by team and case: the outliers' first, then those of the poorest pairs."""
    chosen = {}
    bytes_left = _BUDGET_BYTES
    for pair in _most_telling_first(evaluation):
        if bytes_left <= _NEARLY_SPENT_BYTES:
            break
        if (pair.team, pair.case) in chosen:
            continue
        thumbnail = load(pair)
        if thumbnail is None:
            continue
        size = _size_in_bytes(thumbnail)
        if size < min(bytes_left, _LARGEST_BYTES):
            chosen[pair.team, pair.case] = thumbnail
            bytes_left -= size
    return chosen


def _most_telling_first(evaluation: Evaluation) -> list[PairResult]:
    """An outlier's pair comes up twice."""
    examples = [outlier.example for outlier in evaluation.outliers]
    scored = [pair for pair in evaluation.results.pairs if pair.status == "ok"]
    scored.sort(key=lambda pair: pair.dice or 0)
    return examples + scored


def _size_in_bytes(thumbnail: Thumbnail) -> int:
    outlines = len(thumbnail.reference) + len(thumbnail.prediction)
    return len(thumbnail.jpeg_base64) + outlines
