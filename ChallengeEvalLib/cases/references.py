"""Finds the cases in a reference file, folder or ZIP, each with its mask and its images."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import ChallengeEvalError
from ..base.findings import Code, Finding
from ..base.names import fold_name, natural_order
from ..formats import nnunet
from ..formats.sources import Folder, Source
from . import file_names
from .listing import ListedFile, Listing, list_path, list_sources, shared_depth


@dataclass
class CaseFiles:
    case: str
    masks: list[ListedFile]  # more than one is a fault in the reference
    images: dict[str, ListedFile] = field(default_factory=dict)  # by modality
    dataset: nnunet.Dataset = field(default_factory=nnunet.Dataset)


class CaseIndex:
    """Pairs a file with the longest case id that its name, or else one of its folders, starts with."""

    def __init__(self, cases: Iterable[CaseFiles]) -> None:
        self.cases = sorted(cases, key=lambda case: natural_order(case.case))
        # Where folders name the cases, a mask's own name serves too, if no other case shares it.
        others = [
            (fold_name(file_names.without_role(case.masks[0].stem)), case)
            for case in self.cases
            if case.masks
        ]
        uses = Counter(name for name, _ in others)
        self._by_name = {name: case for name, case in others if name and uses[name] == 1}
        self._by_id = {fold_name(case.case): case for case in self.cases}

    def find(self, stem: str, folders: list[str]) -> tuple[CaseFiles, str] | None:
        """The case, and the rest of the file's name."""
        for known in (self._by_id, self._by_name):
            for start, rest in file_names.prefixes(stem):
                if start in known:
                    return known[start], rest
            for folder in reversed(folders):
                for start, _ in file_names.prefixes(folder):
                    if start in known:
                        return known[start], fold_name(stem)
        return None


def find_cases(
    reference: Path,
    images: Path | None,
    modalities: Collection[str],
    predictions: Collection[Path],
    findings: list[Finding],
) -> CaseIndex:
    listing = list_path(reference, confined=False)
    inside = [path for path in predictions if reference in path.parents and _is_set_apart(path)]
    listing.entries = [e for e in listing.entries if not any(map(e.source.location.is_relative_to, inside))]
    if reference in predictions:
        predicted = listing.named_predictions()
        listing.entries = [entry for entry in listing.entries if entry not in predicted]
    dataset, sibling_images = _nnunet_parts(listing)
    masks, beside = (listing.entries, []) if listing.is_single_file else _roles(listing.entries, modalities)
    if not masks:
        raise ChallengeEvalError(
            f"{reference}: it holds no segmentation. The formats are NIfTI, MetaImage, NRRD, DICOM SEG "
            "and RTSTRUCT."
        )
    grouped = defaultdict(list)
    for case, mask in zip(
        case_ids(masks, [file_names.without_role(m.stem) for m in masks]), masks, strict=True
    ):
        grouped[fold_name(case)].append((case, mask))
    index = CaseIndex(CaseFiles(g[0][0], [mask for _, mask in g], dataset=dataset) for g in grouped.values())
    if images is not None or sibling_images is not None:
        given = list_path(images or sibling_images or reference, confined=False).entries
        mask_files = {mask.source.location for mask in masks} | set(predictions)
        given = [entry for entry in given if entry.source.location not in mask_files and not is_mask(entry)]
        attach_images(index, given, modalities, assume_only_case=images is not None)
        if images is not None and not any(case.images for case in index.cases):
            findings.append(Code.FILE_IGNORED.finding(f"{images.name}: none of its images fits a case."))
    elif listing.is_single_file:
        found = _images_beside(masks[0], index, modalities)
        attach_images(
            index, [entry for entry in found if entry.source.location not in predictions], modalities
        )
    else:
        unused = [
            entry.source for entry in attach_images(index, beside, modalities) if not _is_test_image(entry)
        ]
        unread = [source for source in listing.others if not _is_paperwork(source)]
        if unused or unread:
            message = f"{reference.name}: no reference mask was found for {some_names(unused + unread)}."
            findings.append(Code.FILE_IGNORED.finding(message))
    return index


def some_names(sources: list[Source], most: int = 5) -> str:
    rest = f" and {len(sources) - most} more" if len(sources) > most else ""
    return ", ".join(source.name for source in sources[:most]) + rest


def is_modality(rest: str, modalities: Collection[str]) -> bool:
    return rest in map(fold_name, modalities) or file_names.mentions_image(rest)


def is_mask(entry: ListedFile) -> bool:
    if entry.identity is not None:
        return entry.identity.is_segmentation
    return file_names.without_role(entry.stem) != entry.stem or ".seg." in entry.source.file_name.lower()


def _is_set_apart(prediction: Path) -> bool:
    """A plainly named file among the references is one of them, whatever else it is used as."""
    return prediction.is_dir() or file_names.mentions_prediction(prediction.name)


def _is_test_image(entry: ListedFile) -> bool:
    return "imagesTs" in entry.folders


def _is_paperwork(source: Source) -> bool:
    return source.name.lower().endswith(
        (".txt", ".md", ".csv", ".xlsx", ".pdf", ".toml", "license", "readme")
    )


def _roles(
    entries: list[ListedFile], modalities: Collection[str]
) -> tuple[list[ListedFile], list[ListedFile]]:
    """The masks and the images. A file is a mask unless something shows that it is another mask's image."""
    in_image_folder = {entry for entry in entries if file_names.is_image_folder(entry.source.folder)}
    if in_image_folder == set(entries):
        in_image_folder = set()
    files = [
        entry for entry in entries if not entry.is_series and (entry not in in_image_folder or is_mask(entry))
    ]
    marked = {fold_name(file_names.without_role(entry.stem)) for entry in files if is_mask(entry)}
    plain = [entry for entry in files if not is_mask(entry) and not file_names.mentions_mask(entry.stem)]
    plain_stems = {fold_name(entry.stem) for entry in plain}
    per_folder = Counter(entry.source.folder for entry in files)
    unmarked_per_folder = Counter(e.source.folder for e in files if not file_names.mentions_image(e.stem))
    only_role = {entry.source.folder for entry in files if not file_names.without_role(entry.stem)}

    def is_image_of_marked(entry: ListedFile) -> bool:
        starts = file_names.prefixes(entry.stem)
        return entry.source.folder in only_role or any(start in marked for start, _ in starts if start)

    def is_named_as_image(entry: ListedFile) -> bool:
        if any(
            start in plain_stems and is_modality(rest, modalities)
            for start, rest in file_names.prefixes(entry.stem)
        ):
            return True
        folder = entry.source.folder
        is_case_folder = len(per_folder) > 1 and per_folder[folder] > 1 and unmarked_per_folder[folder] == 1
        return is_case_folder and file_names.mentions_image(entry.stem)

    # Once masks are told from images by a suffix, a plain name is an image even where its mask is missing.
    images = set(plain) if any(map(is_image_of_marked, plain)) else set(filter(is_named_as_image, plain))
    masks = [entry for entry in files if entry not in images]
    chosen = set(masks)
    return masks, [entry for entry in entries if entry not in chosen]


def case_ids(masks: list[ListedFile], ids: list[str]) -> list[str]:
    """The ids that the files' names give, or their folders' names where each case has a folder."""
    depth = shared_depth(masks)
    own = [mask.folders[depth] if len(mask.folders) > depth else "" for mask in masks]
    is_grouping = any(re.fullmatch(r"(labels|images)T[rs]", folder) for folder in own)
    if all(own) and len(set(own)) == len(own) and not is_grouping:
        return own
    uses = Counter(map(fold_name, ids))
    per_folder = Counter(mask.source.folder for mask in masks)
    cases = []
    for case, mask in zip(ids, masks, strict=True):
        is_repeated = uses[fold_name(case)] > 1 and per_folder[mask.source.folder] == 1
        if mask.folders and (not case or is_repeated):
            case = mask.folders[-1]
        cases.append(case or mask.stem)
    return cases


def _nnunet_parts(listing: Listing) -> tuple[nnunet.Dataset, Path | None]:
    """The description in or above the reference folder, and the images folder next to a labels folder."""
    path = listing.path
    labels = path.parent if listing.is_single_file else path
    found = [source for source in listing.companions if source.file_name == nnunet.FILE_NAME]
    images = None
    if re.fullmatch(r"labelsT[rs]|gt_segmentations", labels.name):
        if not found and (labels.parent / nnunet.FILE_NAME).is_file():
            found = [Source(Folder(labels.parent, confined=False), nnunet.FILE_NAME)]
        sibling = labels.with_name(labels.name.replace("labels", "images"))
        images = sibling if sibling != labels and sibling.is_dir() else None
    return nnunet.read_dataset(found[0]) if len(found) == 1 else nnunet.Dataset(), images


def _images_beside(mask: ListedFile, index: CaseIndex, modalities: Collection[str]) -> list[ListedFile]:
    """For a single reference file, only what is plainly its image: other masks often lie there too."""
    tree = mask.source.tree
    sources = tree.files_in("")
    if mask.identity is not None:
        for _, subfolders, _ in os.walk(tree.root):
            sources += [source for folder in sorted(subfolders) for source in tree.files_in(folder)]
            break
        return [entry for entry in list_sources(tree.root, sources).entries if entry.is_series]
    images = []
    sources = [source for source in sources if index.find(file_names.stem_of(source.file_name), [])]
    for entry in list_sources(tree.root, sources).entries:
        found = index.find(entry.stem, [])
        if (
            found
            and not is_mask(entry)
            and (is_modality(found[1], modalities) or (not found[1] and is_mask(mask)))
        ):
            images.append(entry)
    return [entry for entry in images if entry != mask]


def attach_images(
    index: CaseIndex, entries: list[ListedFile], modalities: Collection[str], assume_only_case: bool = False
) -> list[ListedFile]:
    """Gives each image to its case, and returns those that have none."""
    by_uid = defaultdict(list)
    drawn_on = set()
    for case in index.cases:
        if case.masks and (identity := case.masks[0].identity):
            by_uid[identity.drawn_on].append(case)
            by_uid[identity.frame_of_reference].append(case)
            drawn_on.add(identity.drawn_on)
    by_uid.pop("", None)
    placed: list[tuple[CaseFiles, str, ListedFile]] = []
    unused = []
    for entry in entries:
        found = index.find(entry.stem, entry.folders)
        owners, modality = ([found[0]], found[1]) if found else ([], "")
        if entry.identity is not None:
            modality = entry.identity.description or entry.identity.modality
            owners = (
                by_uid.get(entry.identity.series) or by_uid.get(entry.identity.frame_of_reference) or owners
            )
        if owners:
            placed += [(case, modality, entry) for case in owners]
        else:
            unused.append(entry)
    if assume_only_case and len(index.cases) == 1 and not placed:
        is_one_case = len(unused) == 1 or all(file_names.mentions_image(entry.stem) for entry in unused)
        if is_one_case and len({entry.source.folder for entry in unused}) <= 1:
            placed = [(index.cases[0], "" if len(unused) == 1 else entry.stem, entry) for entry in unused]
    order = [fold_name(modality) for modality in modalities]

    def shown_first(item: tuple[CaseFiles, str, ListedFile]) -> tuple[bool, int, str]:
        _, modality, entry = item
        is_drawn_on = entry.identity is not None and entry.identity.series in drawn_on
        return not is_drawn_on, order.index(modality) if modality in order else len(order), modality

    for case, modality, entry in sorted(placed, key=shown_first):
        modality = case.dataset.channels.get(modality, modality) or (order[0] if len(order) == 1 else "image")
        case.images[modality if modality not in case.images else f"{modality} {len(case.images) + 1}"] = entry
    return unused


def has_images_named_for(reference: Path, images: Path) -> bool:
    """Whether a name or a DICOM UID ties any of these images to this reference."""
    index = find_cases(reference, None, (), (), [])
    entries = list_path(images, confined=False).entries
    return len(attach_images(index, entries, modalities=())) < len(entries)
