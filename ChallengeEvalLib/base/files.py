"""Writes files whole or not at all, under names that every system accepts."""

import contextlib
import hashlib
import os
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from .errors import ChallengeEvalError

PathLike = str | Path

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)
_UNSAFE_CHARACTER = re.compile(r"[^\w .+-]")
_LONGEST_NAME = 60  # characters


def existing_path(path: PathLike) -> Path:
    """The absolute path of a file or folder that the user named. Raises if there is none.

    A linked file keeps its own name, which its case id and format depend on.
    """
    # Unlike Path's methods, these drop ".." without following links, and never raise.
    absolute = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
    if _is_blank(path) or not os.path.exists(absolute):  # noqa: PTH110
        raise ChallengeEvalError(f"{_as_given(path)}: there is no such file or folder.")
    if absolute.is_dir():
        return absolute.resolve()
    return absolute.parent.resolve() / absolute.name


def output_folder(out: PathLike) -> Path:
    """The absolute path of a folder to write to, which need not exist yet."""
    folder = Path(out).expanduser().resolve()
    if _is_blank(out) or folder.is_file():
        raise ChallengeEvalError(f"{_as_given(out)}: --out must name a folder.")
    return folder


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a draft to write to, which takes the place of `path` unless the block raises.

    The draft is a hidden file in the same folder, with the same extension. The folder is made if need be.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Writes a whole file as UTF-8, with the same line ends on every system."""
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def fingerprint(*parts: object) -> str:
    """The SHA-256 of the parts' reprs, in hex. So each needs a repr that is the same in every process."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def safe_name(text: str) -> str:
    """A file name for users' text. Where it had to change, a hash keeps different texts apart."""
    name = _UNSAFE_CHARACTER.sub("_", text)
    name = name[:_LONGEST_NAME].strip(" .")
    if name and name == text and not _WINDOWS_DEVICE.match(name):
        return name
    without_dots = name.replace(".", "_")  # to Windows, "con.x" is still a device
    return f"{without_dots}-{fingerprint(text)[:8]}"


def _is_blank(path: PathLike) -> bool:
    """Path would take an empty text for the working folder."""
    return not str(path).strip()


def _as_given(path: PathLike) -> str:
    if path == "":
        return "An empty path"
    return str(path)
