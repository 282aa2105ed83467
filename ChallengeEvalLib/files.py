"""Writes files whole or not at all, under names that every system accepts."""

import contextlib
import hashlib
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)", re.IGNORECASE)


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


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def safe_name(text: str) -> str:
    """A file name for users' text. Where it had to change, a hash keeps different texts apart."""
    name = re.sub(r"[^\w .+-]", "_", text)[:60].strip(" .")
    if name and name == text and not _WINDOWS_DEVICE.match(name):
        return name
    return f"{name.replace('.', '_')}-{digest(text)[:8]}"
