"""Files in a folder or a ZIP, behind one interface that never leaves a submission."""

import contextlib
import os
import posixpath
import stat
import struct
import uuid
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path, PureWindowsPath
from typing import IO, Any, TypeVar

from ..base import limits
from ..base.errors import InputError
from ..base.findings import Code
from ..base.names import fold_name
from . import inflating

T = TypeVar("T")
OWN_FOLDERS = ("resume", "verdicts")
_JUNK = ("__macosx", "__pycache__", "thumbs.db", "desktop.ini")


class FileTree(ABC):
    """`confined` is for submissions: nothing in one may lead outside it."""

    def __init__(self, root: Path, confined: bool) -> None:
        self.root = root
        self.confined = confined
        self._remembered: dict[Hashable, Any] = {}
        self._token = uuid.uuid4()

    def __reduce__(self) -> tuple[Any, ...]:
        return _twin, (type(self), self.root, self.confined, self._token)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps what many cases would otherwise each work out about this container."""
        if key not in self._remembered:
            self._remembered[key] = compute()
        return self._remembered[key]

    def files(self) -> list["Source"]:
        return [Source(self, name) for name in sorted(self._names()) if not is_junk(name)]

    def files_in(self, folder: str) -> list["Source"]:
        names = self.remember(("folder", folder), lambda: sorted(self._names_in(folder)))
        return [Source(self, name) for name in names if not is_junk(posixpath.basename(name))]

    @abstractmethod
    def _names(self) -> Iterator[str]: ...

    @abstractmethod
    def _names_in(self, folder: str) -> Iterator[str]: ...

    @abstractmethod
    def size(self, name: str) -> int: ...

    @abstractmethod
    def open(self, name: str) -> IO[bytes]: ...


@lru_cache(maxsize=2 * limits.MAX_TEAMS)
def _twin(kind: type[FileTree], root: Path, confined: bool, token: uuid.UUID) -> FileTree:
    """One container per worker process, so that it is listed once and not once for each case."""
    return kind(root, confined)


class Folder(FileTree):
    def _names(self) -> Iterator[str]:
        count = 0
        for folder, subfolders, files in os.walk(self.root, followlinks=not self.confined):
            subfolders[:] = [
                name for name in subfolders if not (is_junk(name) or is_output(Path(folder, name)))
            ]
            count += len(subfolders) + len(files)
            limits.check_count(self.root.name, count, limits.MAX_ENTRIES, "entries")
            # A linked folder is listed like a file, so that its case is refused and not just missing.
            links = [name for name in subfolders if self.confined and Path(folder, name).is_symlink()]
            yield from (Path(folder, name).relative_to(self.root).as_posix() for name in files + links)

    def _names_in(self, folder: str) -> Iterator[str]:
        for _, _, files in os.walk(self.path(folder)):
            yield from (posixpath.join(folder, name) for name in files)
            return

    def path(self, name: str) -> Path:
        path = self.root / name
        if self.confined and not Path(os.path.realpath(path)).is_relative_to(self.root):
            raise _outside(name, "it is a link that leads outside the submission")
        return path

    def size(self, name: str) -> int:
        status = self.path(name).stat()
        if not stat.S_ISREG(status.st_mode):
            raise OSError("it is not a regular file")
        return status.st_size

    def open(self, name: str) -> IO[bytes]:
        return self.path(name).open("rb")


class Archive(FileTree):
    """Read in place; nothing is ever unpacked to disk."""

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        try:
            _check_directory_size(self.root)
            try:
                # macOS writes UTF-8 names without saying so.
                return zipfile.ZipFile(self.root, metadata_encoding="utf-8")
            except UnicodeDecodeError:
                return zipfile.ZipFile(self.root)
        except (OSError, ValueError, zipfile.BadZipFile, NotImplementedError, struct.error) as error:
            message = f"{self.root.name}: it cannot be read as a ZIP ({error}). Pack or copy it again."
            raise InputError(Code.ARCHIVE_DAMAGED, message) from None

    @cached_property
    def _entries(self) -> dict[str, list[zipfile.ZipInfo]]:
        infos = self._zip.infolist()
        limits.check_count(self.root.name, len(infos), limits.MAX_ENTRIES, "entries")
        total = sum(info.file_size for info in infos)
        limits.check_count(self.root.name, total, limits.MAX_ARCHIVE_BYTES, "unpacked bytes")
        entries = defaultdict(list)
        for info in infos:
            name = info.filename.replace("\\", "/")
            if name.endswith("/"):
                continue
            if _escapes(posixpath.normpath(name)):
                raise _outside(self.root.name, f"its entry {name!r} points outside the archive")
            entries[posixpath.normpath(name)].append(info)
        return dict(entries)

    def _names(self) -> Iterator[str]:
        return iter(self._entries)

    def _names_in(self, folder: str) -> Iterator[str]:
        return iter(self._by_folder.get(folder, ()))

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        folders = defaultdict(list)
        for name in self._entries:
            folders[posixpath.dirname(name)].append(name)
        return folders

    def _info(self, name: str) -> zipfile.ZipInfo:
        if name not in self._entries:
            raise FileNotFoundError(f"it is not in {self.root.name}")
        info, *others = self._entries[name]
        if others:
            raise InputError(Code.TWO_CANDIDATES, f"{name}: {self.root.name} holds it twice. Pack it afresh.")
        if stat.S_ISLNK(info.external_attr >> 16):
            raise _outside(name, "it is a link, and not the file itself")
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            message = f"{name}: it is encrypted or packed by an unusual method. Use a plain (deflate) ZIP."
            raise InputError(Code.FORMAT_UNSUPPORTED, message)
        return info

    def size(self, name: str) -> int:
        return self._info(name).file_size

    def open(self, name: str) -> IO[bytes]:
        return self._zip.open(self._info(name))


@dataclass(frozen=True)
class Source:
    """One file. `name` is relative to its container, with forward slashes."""

    tree: FileTree
    name: str

    @property
    def folder(self) -> str:
        return posixpath.dirname(self.name)

    @property
    def file_name(self) -> str:
        return posixpath.basename(self.name)

    @property
    def location(self) -> Path:
        return self.tree.root / self.name

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes. Whatever goes wrong in reading them comes out as an InputError."""
        try:
            limits.check_count(self.name, self.tree.size(self.name), limits.MAX_FILE_BYTES, "bytes")
            with self.tree.open(self.name) as stream:
                yield stream
        except (
            OSError,
            EOFError,
            NotImplementedError,
            UnicodeError,
            *inflating.ERRORS,
            zipfile.BadZipFile,
        ) as error:
            raise damaged(self.name, getattr(error, "strerror", None) or str(error)) from None

    def beside(self, written: str) -> "Source | None":
        """The file that a header names, in any letter case; None if it is not there."""
        name = posixpath.normpath(posixpath.join(self.folder, written.replace("\\", "/")))
        if _escapes(name) and (self.tree.confined or isinstance(self.tree, Archive)):
            raise _outside(self.name, f"its data file {written!r} lies outside the submission")
        if "\0" in name:
            return None
        folder = posixpath.dirname(name)

        def index() -> dict[str, str]:
            names = [source.name for source in self.tree.files_in(folder)]
            return {fold_name(name): name for name in names} | {name: name for name in names}

        names = self.tree.remember(("names", folder), index)
        found = names.get(name) or names.get(fold_name(name))
        return Source(self.tree, found) if found else None


def open_tree(path: Path, confined: bool) -> FileTree:
    return Folder(path, confined) if path.is_dir() else Archive(path, confined)


def is_folder_or_zip(path: Path) -> bool:
    return path.is_dir() or path.suffix.lower() == ".zip"


def is_output(folder: Path) -> bool:
    """Whether a run or a review wrote this folder, so that results may lie among the inputs."""
    has_own_folder = any((folder / name).is_dir() for name in OWN_FOLDERS)
    return has_own_folder or all((folder / n).is_file() for n in ("results.json", "scores.csv"))


def is_junk(name: str) -> bool:
    return any(part.startswith(".") or part.lower() in _JUNK for part in name.split("/"))


def damaged(name: str, cause: str) -> InputError:
    return InputError(
        Code.FILE_DAMAGED, f"{name}: it cannot be read: {cause.rstrip('.')}. Save or copy it again."
    )


def _outside(name: str, cause: str) -> InputError:
    return InputError(
        Code.OUTSIDE_SUBMISSION, f"{name}: {cause}. Put the files themselves in the submission."
    )


def _escapes(name: str) -> bool:
    return name.split("/")[0] in ("..", "") or bool(PureWindowsPath(name).drive)


def _check_directory_size(path: Path) -> None:
    """`zipfile` loads the whole list of entries before it can be counted, so look at the end record."""
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2**17))
        tail = file.read()
    end = tail.rfind(b"PK\x05\x06")
    if end < 0:
        return
    count, size = struct.unpack_from("<HI", tail, end + 10)
    if tail[max(end - 76, 0) :].startswith(b"PK\x06\x06"):
        count, size = struct.unpack_from("<QQ", tail, end - 76 + 32)
    limits.check_count(path.name, count, limits.MAX_ENTRIES, "entries")
    limits.check_count(path.name, size, 400 * limits.MAX_ENTRIES, "bytes of entry names")
