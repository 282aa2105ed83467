"""Shows a team that its container ran as it expects, on a training case."""

from pathlib import Path

from ..base.errors import InputError
from ..cases.case import Case
from ..cases.case_images import CaseImages
from ..cases.inputs import FileInput
from ..cases.listing import list_path
from ..geometry.stored import StoredImage
from ..protocols.loading import load_protocol
from ..scoring.pair import score_pair
from ..scoring.reference import prepare_reference
from ..scoring.rules import ScoringRules


def dice_with_expected(prediction: Path, *, expected: Path, case: Case, threshold: float | None) -> float:
    """The mean Dice of the two files' labels, which is 1 only if every voxel is the same.

    Two empty masks give 1 too. Raises InputError for a bad file.
    """
    images = CaseImages(case.images)
    rules = ScoringRules(protocol=load_protocol("labels"), threshold=threshold)
    reference = prepare_reference(_read(expected, images), rules, images.grid)
    scored = score_pair(reference, _read(prediction, images), rules)
    if scored.measurement is None:
        raise InputError.of(scored.findings[-1])
    if scored.measurement.dice is None:
        return 1.0
    return scored.measurement.dice


def _read(path: Path, images: CaseImages) -> StoredImage:
    [file] = list_path(path, confined=False).entries
    return FileInput(file.source).read(images.grid)
