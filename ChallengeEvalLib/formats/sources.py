"""One file of a folder or a ZIP, read within its limit."""

import contextlib
import io
import posixpath
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO

from ..base import limits
from ..base.names import fold_name
from . import inflating, zips
from .refusals import damaged, outside_submission, stop_if_fault_of_host
from .trees import Archive, FileTree

_READING_ERRORS = (
    OSError,
    EOFError,
    NotImplementedError,
    UnicodeError,
    zipfile.BadZipFile,
    *inflating.ERRORS,
)


@dataclass(frozen=True)
class Source:
    """One file's bytes. `name` is relative to its tree, with forward slashes."""

    tree: FileTree
    name: str
    # Both pass on to the other files that reading this one takes in.
    limit: limits.SizeLimit = field(default=limits.ANY_IMAGE, compare=False)
    held: Mapping[str, bytes] = field(
        default_factory=dict, compare=False, repr=False
    )  # read already, by name
    # Whether a reader may leave out the zeros around its foreground.
    is_mask: bool = field(default=False, compare=False)

    @property
    def folder(self) -> str:
        """Its folder within the tree; '' at the root."""
        return posixpath.dirname(self.name)

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.name)

    @property
    def location(self) -> Path:
        """Its whole path. For a file in a ZIP this goes through the ZIP, and cannot be opened."""
        return self.tree.root / self.name

    @property
    def size_bytes(self) -> int:
        if self.name in self.held:
            return len(self.held[self.name])
        return self.tree.size(self.name)

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Opens the file. A fault in reading or unpacking it is an InputError, or else a HostError."""
        try:
            limits.check_count(self.name, self.size_bytes, self.limit.bytes, "bytes")
            with self._stream() as stream:
                yield stream
        except _READING_ERRORS as error:
            stop_if_fault_of_host(self.location, error)
            cause = str(error)
            if isinstance(error, OSError) and error.strerror:
                cause = error.strerror  # without the number and the path
            raise damaged(self.name, cause) from None

    def _stream(self) -> IO[bytes]:
        if self.name in self.held:
            return io.BytesIO(self.held[self.name])
        return self.tree.open(self.name)

    def beside(self, written: str) -> "Source | None":
        """The file that this header names, in any letter case; None if it is not there."""
        relative = written.replace("\\", "/")
        name = posixpath.normpath(posixpath.join(self.folder, relative))
        must_stay_inside = self.tree.confined or isinstance(self.tree, Archive)
        if must_stay_inside and zips.leads_outside(name):
            raise outside_submission(self.name, f"its data file {written!r} lies outside the submission")
        if "\0" in name:  # no file has such a name, and the system's calls would raise
            return None
        folder = posixpath.dirname(name)
        true_names = self.tree.remember(("names", folder), lambda: _true_names(self.tree, folder))
        for spelling in (name, fold_name(name)):
            if spelling in true_names:
                return replace(self, name=true_names[spelling])
        return None


def all_files(tree: FileTree) -> list[Source]:
    """The files at every depth, sorted by name and without junk."""
    return [Source(tree, name) for name in tree.file_names()]


def files_in(tree: FileTree, folder: str) -> list[Source]:
    """The files directly in one folder, sorted by name and without junk. The root is ''."""
    return [Source(tree, name) for name in tree.file_names_in(folder)]


def _true_names(tree: FileTree, folder: str) -> dict[str, str]:
    """The names of a folder's files, by their exact and their folded spellings. An exact one wins."""
    true_names: dict[str, str] = {}
    sources = files_in(tree, folder)
    for source in sources:
        true_names[fold_name(source.name)] = source.name
    for source in sources:
        true_names[source.name] = source.name
    return true_names
