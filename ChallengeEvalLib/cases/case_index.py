"""The cases that a layout has found, and which of them a file's name points to."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..base.findings import Finding
from ..base.names import fold_name, natural_order
from ..formats.dicom import Identity
from ..formats.nnunet import Dataset
from . import file_names
from .inputs import Input
from .listing import ListedFile


@dataclass(frozen=True, eq=False, kw_only=True)
class FoundCase:
    """A case with its own mask and images, before any team's files are paired with it."""

    id: str
    mask: Input | None = None  # none for a case that was found by its images
    mask_files: tuple[ListedFile, ...] = ()  # every file that was taken for the mask, even if it is unusable
    images: dict[str, Input] = field(default_factory=dict)  # by modality; the first is shown first
    dataset: Dataset = field(default_factory=Dataset)

    @property
    def mask_identity(self) -> Identity | None:
        """What its mask's DICOM header says, if it has one."""
        if not self.mask_files:
            return None
        return self.mask_files[0].identity


@dataclass(frozen=True)
class CaseMatch:
    """The case that a name points to."""

    case: FoundCase
    rest: str  # what the file's name says besides the case, folded; often a modality


class CaseIndex:
    """Holds cases in natural order, and finds them by the names of files and folders."""

    def __init__(self, cases: Iterable[FoundCase]) -> None:
        self.cases = sorted(cases, key=lambda case: natural_order(case.id))
        self._by_id = {fold_name(case.id): case for case in self.cases}
        self._by_mask_name = _by_mask_name(self.cases)

    @classmethod
    def of_ids(cls, case_ids: Iterable[str]) -> "CaseIndex":
        """An index of cases that have no files yet."""
        return cls(FoundCase(id=case_id) for case_id in case_ids)

    @property
    def mask_files(self) -> list[ListedFile]:
        """Those of all cases."""
        files: list[ListedFile] = []
        for case in self.cases:
            files += case.mask_files
        return files

    def find(self, stem: str, folders: Sequence[str] = ()) -> CaseMatch | None:
        """The case with the longest id that the stem, or else the innermost possible folder, starts with.

        Where folders name the cases, a mask's own name serves too, but only if no id fits.
        """
        return _find(self._by_id, stem, folders) or _find(self._by_mask_name, stem, folders)

    def find_folder(self, name: str) -> CaseMatch | None:
        """The case that a folder is named after."""
        return self.find("", [name])


@dataclass(frozen=True)
class FoundCases:
    """What a layout of cases returns."""

    index: CaseIndex
    findings: tuple[Finding, ...] = ()


def _by_mask_name(cases: Sequence[FoundCase]) -> dict[str, FoundCase]:
    """Leaves out a name that several cases' masks share."""
    owners = defaultdict(list)
    for case in cases:
        if case.mask_files:
            name = file_names.without_role(case.mask_files[0].stem)
            owners[fold_name(name)].append(case)
    by_name = {}
    for name, namesakes in owners.items():
        if name and len(namesakes) == 1:
            by_name[name] = namesakes[0]
    return by_name


def _find(by_name: dict[str, FoundCase], stem: str, folders: Sequence[str]) -> CaseMatch | None:
    for start, rest in file_names.prefixes(stem):
        if start in by_name:
            return CaseMatch(by_name[start], rest)
    for folder in reversed(folders):
        for start, _ in file_names.prefixes(folder):
            if start in by_name:
                return CaseMatch(by_name[start], fold_name(stem))
    return None
