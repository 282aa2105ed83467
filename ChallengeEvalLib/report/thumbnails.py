"""Chooses the thumbnails that the report embeds, so that it stays small enough to send and to open."""

from dataclasses import dataclass, replace

from ..analysis.evaluation import Evaluation
from ..analysis.outlier_reasons import Outlier
from ..batch.pictures import Pictures
from ..scoring.pictures.thumbnail import CloseUp, Thumbnail
from .shortening import most_listed_lesions

_Thumbnails = dict[tuple[str, str], Thumbnail]  # by team and case

_MOST_OUTLIERS = 12
_BUDGET_BYTES = 12 * 2**20
_LARGEST_BYTES = _BUDGET_BYTES // 48  # a noisy mask's outline must not crowd out the others
_NEARLY_SPENT_BYTES = 2**16  # with no more left, it is not worth loading further ones
_MARKUP_BYTES = 1000  # around each slice, which can be more than its picture


@dataclass(frozen=True, kw_only=True)
class ChosenThumbnails:
    of_outliers: list[tuple[Outlier, Thumbnail | None]]  # the most suspicious ones
    of_pairs: _Thumbnails


def choose_thumbnails(evaluation: Evaluation, pictures: Pictures) -> ChosenThumbnails:
    """As many as fit the budget: the outliers' slices first, then those of the poorest pairs."""
    of_outliers = []
    bytes_left = _BUDGET_BYTES
    is_single_pair = len(evaluation.results.pairs) == 1
    for outlier in [] if is_single_pair else evaluation.outliers[:_MOST_OUTLIERS]:
        thumbnail = pictures.of_place(outlier.example, outlier.place) if outlier.place else None
        if thumbnail and _size(thumbnail) > _LARGEST_BYTES:
            thumbnail = replace(thumbnail, neighbours=())
        if thumbnail and _size(thumbnail) > _LARGEST_BYTES:
            thumbnail = None
        of_outliers.append((outlier, thumbnail))
        bytes_left -= _size(thumbnail) if thumbnail else 0
    return ChosenThumbnails(of_outliers=of_outliers, of_pairs=_of_pairs(evaluation, pictures, bytes_left))


def _size(thumbnail: Thumbnail) -> int:
    """With its neighbours, and without its close-ups."""
    return sum(section.size_in_bytes + _MARKUP_BYTES for section in thumbnail.sections)


def _of_pairs(evaluation: Evaluation, pictures: Pictures, bytes_left: int) -> _Thumbnails:
    """Where there are lesions, half of the bytes are kept for their close-ups."""
    kept_bytes = bytes_left // 2 if evaluation.lesions else 0
    standing_out = {(outlier.example.team, outlier.example.case) for outlier in evaluation.outliers}
    scored = [pair for pair in evaluation.results.pairs if pair.status == "ok"]
    scored.sort(key=lambda pair: ((pair.team, pair.case) not in standing_out, pair.dice or 0))
    chosen = {}
    for pair in scored:
        if bytes_left - kept_bytes <= _NEARLY_SPENT_BYTES:
            break
        thumbnail = pictures.of_pair(pair)
        if thumbnail and _size(thumbnail) < min(bytes_left, _LARGEST_BYTES):
            chosen[pair.team, pair.case] = thumbnail
            bytes_left -= _size(thumbnail)
    return _with_fitting_close_ups(chosen, most_listed_lesions(evaluation.results), bytes_left)


def _with_fitting_close_ups(thumbnails: _Thumbnails, most_per_pair: int, bytes_left: int) -> _Thumbnails:
    """Missed and false lesions go before found ones, and each pair's worst before any pair's second."""
    candidates = []
    for pair, thumbnail in thumbnails.items():
        for place, close_up in enumerate(thumbnail.close_ups[:most_per_pair]):
            candidates.append(((close_up.status == "found", place), pair, close_up))
    candidates.sort(key=lambda candidate: candidate[0])

    fitting: dict[tuple[str, str], tuple[CloseUp, ...]] = dict.fromkeys(thumbnails, ())
    for _, pair, close_up in candidates:
        size = _size(close_up.picture)
        if size < bytes_left:
            fitting[pair] += (close_up,)
            bytes_left -= size
    return {pair: replace(thumbnail, close_ups=fitting[pair]) for pair, thumbnail in thumbnails.items()}
