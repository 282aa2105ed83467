"""Pairs a team's files with the cases, by name and never by order."""

import contextlib
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ..base.errors import ChallengeEvalError, InputError
from ..base.findings import Code, Finding
from ..formats import nnunet
from ..formats.reading import sha256_of
from ..formats.sources import Archive, Source, is_folder_or_zip, is_junk, is_output
from . import file_names
from .listing import ListedFile, Listing, list_path
from .references import CaseFiles, CaseIndex, is_modality, some_names

UNPAIRED = "left aside, as no case's prediction:"


@dataclass
class Submission:
    """Per case, the file to score or the reason that there is none."""

    team: str
    files: dict[str, Source | Finding] = field(default_factory=dict)
    dataset: nnunet.Dataset | None = None
    findings: list[Finding] = field(default_factory=list)


def team_name(path: Path) -> str:
    if path.is_dir():
        return path.name
    return path.stem if is_folder_or_zip(path) else file_names.stem_of(path.name)


def find_teams(folder: Path, leave_out: Collection[Path]) -> list[tuple[str, Path]]:
    """Each folder or ZIP is a team."""
    paths = [path for path in sorted(folder.iterdir()) if not is_output(path)] if folder.is_dir() else []
    teams = [
        (team_name(p), p) for p in paths if is_folder_or_zip(p) and not is_junk(p.name) and p not in leave_out
    ]
    if not teams:
        raise ChallengeEvalError(
            f"{folder}: --submissions must be a folder with a folder or ZIP for each team."
        )
    return teams


def pair_submission(team: str, path: Path, index: CaseIndex, modalities: Collection[str]) -> Submission:
    submission = Submission(team)
    try:
        listing = list_path(path, confined=True)
        descriptions = [source for source in listing.companions if source.file_name == nnunet.FILE_NAME]
        if len(descriptions) == 1:
            submission.dataset = nnunet.read_dataset(descriptions[0])
    except InputError as error:
        submission.files = {case.case: error.finding for case in index.cases}
        return submission
    if any(mask.source.tree.root == path for case in index.cases for mask in case.masks):
        predicted = listing.named_predictions()
        listing.entries = [entry for entry in listing.entries if entry in predicted] or listing.entries
    candidates: dict[str, list[tuple[ListedFile, str]]] = defaultdict(list)
    unknown = []
    for entry in listing.entries:
        found = index.find(entry.stem, entry.folders)
        if listing.is_single_file:
            is_only_pair = len(index.cases) == 1
            found = (index.cases[0], "") if is_only_pair else found or index.find("", [path.parent.name])
        elif entry.is_series:
            continue
        if found:
            candidates[found[0].case].append((entry, found[1]))
        else:
            unknown.append(entry.source)
    unreadable = _unreadable_by_case(listing, index)
    for case in index.cases:
        submission.files[case.case] = _choose(path, case, candidates[case.case], unreadable, modalities)
    chosen = [file for file in submission.files.values() if isinstance(file, Source)]
    unknown += [source for source in listing.others if source not in chosen]
    if unknown:
        message = f"{path.name}: {UNPAIRED} {some_names(unknown)}."
        submission.findings.append(Code.FILE_IGNORED.finding(message))
    if nested := [file for file in chosen if file.folder and isinstance(file.tree, Archive)]:
        message = f"{path.name}: its files are in a folder ({nested[0].folder}), and not in the ZIP's root."
        submission.findings.append(Code.ARCHIVE_NESTED.finding(message))
    return submission


def _unreadable_by_case(listing: Listing, index: CaseIndex) -> dict[str, Source]:
    """Files of other formats that are named after a case: the reason to give, if it has nothing else."""
    sources = [s for s in listing.companions if s.name.lower().endswith("raw")] + listing.others
    return {
        found[0].case: source
        for source in reversed(sources)
        if not source.name.lower().endswith((".txt", ".log")) and (found := index.find(source.file_name, []))
    }


def _choose(
    path: Path,
    case: CaseFiles,
    candidates: list[tuple[ListedFile, str]],
    unreadable: dict[str, Source],
    modalities: Collection[str],
) -> Source | Finding:
    if len(candidates) > 1:
        # Teams leave the images in, and one folder may hold both sides.
        masks = [entry for entry, rest in candidates if not _is_image(entry, rest, case, modalities)]
        reference = {mask.source.location for mask in case.masks}
        masks = [entry for entry in masks if entry.source.location not in reference] or masks
        candidates = [(entry, "") for entry in masks] or candidates
    if len(candidates) > 1:
        files = some_names([entry.source for entry, _ in candidates])
        return Code.TWO_CANDIDATES.finding(f"{path.name}: {files} all fit case {case.case}. Keep only one.")
    if candidates:
        return candidates[0][0].source
    if case.case in unreadable:
        return unreadable[case.case]
    return Code.PREDICTION_MISSING.finding(
        f"{path.name}: no file's name starts with the case id {case.case}."
    )


def _is_image(entry: ListedFile, rest: str, case: CaseFiles, modalities: Collection[str]) -> bool:
    if is_modality(rest, modalities) or file_names.is_image_folder(entry.source.folder):
        return True
    with contextlib.suppress(InputError):
        namesakes = [i.source for i in case.images.values() if i.source.file_name == entry.source.file_name]
        return any(sha256_of(image) == sha256_of(entry.source) for image in namesakes)
    return False
