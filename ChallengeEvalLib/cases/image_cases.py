"""Finds the cases in a folder of images, for work that has no reference or must not see it."""

import re
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.names import fold_name
from . import file_names
from .listing import ListedFile, list_path
from .references import CaseFiles, CaseIndex, attach_images, case_ids, is_mask, is_modality


def find_image_cases(path: Path, modalities: Collection[str]) -> CaseIndex:
    """Masks that lie among the images are left out, and so is any other file named after an image."""
    entries = [entry for entry in list_path(path, confined=False).entries if not _may_be_mask(entry)]
    ids = {entry: _without_modality(entry.stem, modalities) for entry in entries}
    known = set(map(fold_name, ids.values()))
    groups = defaultdict(list)
    for entry, case in ids.items():
        if not any(start in known for start, rest in file_names.prefixes(case) if start and rest):
            groups[entry.source.folder, fold_name(case)].append(entry)
    if not groups:
        raise ChallengeEvalError(
            f"{path}: it holds no images. The formats are NIfTI, MetaImage, NRRD and DICOM."
        )
    firsts = [group[0] for group in groups.values()]
    cases = {
        fold_name(case): case or path.name for case in case_ids(firsts, [ids[entry] for entry in firsts])
    }
    index = CaseIndex(CaseFiles(case, []) for case in cases.values())
    attach_images(index, [entry for group in groups.values() for entry in group], modalities, True)
    return index


def _may_be_mask(entry: ListedFile) -> bool:
    in_labels_folder = any(re.fullmatch(r"labelsT[rs]", folder) for folder in entry.folders)
    return (
        is_mask(entry)
        or in_labels_folder
        or (not entry.is_series and file_names.mentions_mask(entry.source.name))
    )


def _without_modality(stem: str, modalities: Collection[str]) -> str:
    start, last = re.split(r"[\W_]+(?=[^\W_]+$)", stem) if re.search(r"[\W_][^\W_]+$", stem) else ("", stem)
    is_channel = bool(start) and re.fullmatch(r"000\d", last)
    return start if is_channel or is_modality(fold_name(last), modalities) else stem
