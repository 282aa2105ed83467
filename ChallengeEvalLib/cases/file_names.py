"""What a file's name says about its case and its role."""

import re
from collections.abc import Iterator

from ..base.names import fold_name
from ..formats.reading import extension_of

_MASK_WORDS = "segmentations?|segs?|labels?|labelmap|masks?|gt|truth|ground.?truth|ref|reference|manual"
_PREDICTION_WORDS = "preds?|predictions?|predicted"
_IMAGE_WORDS = (
    "images?|img|imaging|volume|scan|ct|mri?|pet|t[12](w|c|ce|gd|n|f)?|flair|adc|dwi|hbv|fat|inn|opp|wat"
)
_MASK_SUFFIX = re.compile(rf"(?:^|[\W_])(?:{_MASK_WORDS}|{_PREDICTION_WORDS})$", re.IGNORECASE)
_MASK_WORD = re.compile(rf"(?:^|[\W_])(?:{_MASK_WORDS}|{_PREDICTION_WORDS})(?![^\W\d_])", re.IGNORECASE)
_PREDICTION_WORD = re.compile(rf"(?:^|[\W_])(?:{_PREDICTION_WORDS})(?:tr|ts)?(?![^\W\d_])", re.IGNORECASE)
_IMAGE_WORD = re.compile(rf"(?:^|[\W_])(?:{_IMAGE_WORDS})(?![^\W_])", re.IGNORECASE)
IMAGE_FOLDER = re.compile(r"(images?|imgs?|volumes|scans)(tr|ts|val)?", re.IGNORECASE)
_SEPARATOR = re.compile(r"[\W_]")


def stem_of(file_name: str) -> str:
    return file_name[: len(file_name) - len(extension_of(file_name))]


def without_role(stem: str) -> str:
    """`H1-Labels` is `H1`. A name that is only a role, such as `segmentation`, leaves nothing."""
    role = _MASK_SUFFIX.search(stem)
    return stem[: role.start()].rstrip(" ._-") if role else stem


def mentions_mask(text: str) -> bool:
    return bool(_MASK_WORD.search(text))


def mentions_prediction(text: str) -> bool:
    return bool(_PREDICTION_WORD.search(text))


def mentions_image(text: str) -> bool:
    return bool(_IMAGE_WORD.search(text)) and not mentions_mask(text)


def is_image_folder(folder: str) -> bool:
    return any(IMAGE_FOLDER.fullmatch(part) for part in folder.split("/"))


def prefixes(name: str) -> Iterator[tuple[str, str]]:
    """Each way to cut a name at a separator, longest first: the folded start, and the rest."""
    name = fold_name(name)
    yield name, ""
    for separator in reversed(list(_SEPARATOR.finditer(name))):
        yield name[: separator.start()], name[separator.end() :].strip(" ._-")
