"""The pictures for a report. Outliers are known only after a run, so their pairs are opened again."""

import logging
from dataclasses import dataclass

from ..base.crashes import describe_crash
from ..base.errors import ChallengeEvalError
from ..base.files import fingerprint
from ..cases.case_images import CaseImages
from ..cases.recorded import RecordedPair
from ..geometry.alignment import grid_for_contours
from ..results.record import CaseRecord, InputRecord, PairResult, Results
from ..results.wording import Place, telling_place
from ..scoring.pair import score_pair
from ..scoring.pictures.errors import draw_place
from ..scoring.pictures.thumbnail import Thumbnail
from ..scoring.reference import prepare_reference
from ..scoring.rules import ScoringRules
from .resume import CachedSlices, ResumeCache

_LOG = logging.getLogger(__name__)
_NEIGHBOURS = 4  # slices on each side of an outlier's


@dataclass(frozen=True)
class Pictures:
    results: Results
    cache: ResumeCache
    may_save: bool = True  # not in the cache of a folder that is only read

    def of_pair(self, pair: PairResult) -> Thumbnail | None:
        """That of its headline, as it was drawn while it was scored."""
        return self.cache.thumbnail(pair)

    def of_place(self, pair: PairResult, place: Place) -> Thumbnail | None:
        """With the neighbouring slices, unless the files have gone or changed. It shows no other error."""
        case = self.results.case(pair.case)
        key = fingerprint(
            _hashes(case.reference, pair.prediction, *case.images.values()), pair.regions, place
        )
        cached = self.cache.load_slices(pair)
        if cached and cached.key == key:
            return cached.thumbnail
        thumbnail = self._drawn_again(case, pair, place)
        if thumbnail is None:
            return self.of_pair(pair) if place == telling_place(pair.regions) else None
        if self.may_save:
            self.cache.save_slices(pair, CachedSlices(key=key, thumbnail=thumbnail))
        return thumbnail

    def _drawn_again(self, case: CaseRecord, pair: PairResult, place: Place) -> Thumbnail | None:
        rules = ScoringRules(protocol=self.results.protocol, threshold=self.results.options.threshold)
        try:
            return _draw(RecordedPair.of(case, pair), place, rules)
        except ChallengeEvalError:  # a record needs none of its files
            return None
        except Exception as error:
            _LOG.warning("The slices of %s are left out: %s", pair.case, describe_crash(error))
            return None


def _draw(inputs: RecordedPair, place: Place, rules: ScoringRules) -> Thumbnail | None:
    """None if a file is not the one that was scored."""
    if inputs.reference is None or inputs.prediction is None:
        return None
    case = inputs.case_record
    images = CaseImages(inputs.images)
    now = _hashes(inputs.reference.record(), inputs.prediction.record(), *images.records().values())
    if now != _hashes(case.reference, inputs.result.prediction, *case.images.values()):
        return None
    reference = prepare_reference(inputs.reference.read(images.grid), rules, images.grid)
    stored = inputs.prediction.read(lambda: grid_for_contours(images.grid(), reference.stored_grid))
    measurement = score_pair(reference, stored, rules).measurement
    if measurement is None:
        return None
    return draw_place(measurement, place, images.first(), rules.protocol.display.plane, _NEIGHBOURS)


def _hashes(*records: InputRecord | None) -> list[str]:
    return [record.sha256 for record in records if record]
