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


def existing_path(path: PathLike) -> Path:
    """The absolute path. A linked file keeps its own name, which its case id and format depend on."""
    absolute = Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100
    if not str(path).strip() or not os.path.exists(absolute):  # noqa: PTH110
        raise ChallengeEvalError(f"{str(path) or 'An empty path'}: there is no such file or folder.")
    if absolute.is_dir():
        return absolute.resolve()
    return absolute.parent.resolve() / absolute.name


def output_folder(out: PathLike) -> Path:
    """The absolute path of a folder to write to, which need not exist yet."""
    folder = Path(out).expanduser().resolve()
    if not str(out).strip() or folder.is_file():
        raise ChallengeEvalError(f"{str(out) or 'An empty path'}: --out must name a folder.")
    return folder


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A hidden file with the same extension to write to, which takes the place of `path` once complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex[:8]}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def safe_name(text: str) -> str:
    """A file name for users' text. Where it had to change, a hash keeps different texts apart."""
    name = re.sub(r"[^\w .+-]", "_", text)[:60].strip(" .")
    if name and name == text and not _WINDOWS_DEVICE.match(name):
        return name
    return f"{name.replace('.', '_')}-{fingerprint(text)[:8]}"
