"""Finds the data file that a detached header names."""

import contextlib
import posixpath
from collections import defaultdict
from collections.abc import Callable

from ..base.errors import InputError
from ..base.findings import Code
from ..base.names import fold_name
from .sources import Source


def data_source(header: Source, written: str, name_in: Callable[[Source], str]) -> Source:
    """`name_in` reads the data file's name from a header of the same format."""
    if written.upper().split()[:1] == ["LIST"] or ("%" in written and written.split()[-1].isdecimal()):
        message = f"{header.name}: its data is spread over one file per slice. Save it as a single volume."
        raise InputError(Code.FORMAT_UNSUPPORTED, message)
    data = header.beside(written)
    if data is None:
        raise InputError(
            Code.DATA_FILE_MISSING,
            f"{header.name}: its data file {written} is not there. If the files were renamed, change the "
            "name inside the header too.",
        )
    stem, extension = posixpath.splitext(fold_name(header.file_name))
    if not fold_name(data.file_name).startswith(f"{stem}."):
        # A header that was copied or renamed by hand still points at another case's voxels.
        users = header.tree.remember(
            ("data files", header.folder, extension), lambda: _users(header, extension, name_in)
        )
        if others := [name for name in users.get(data.name, ()) if name != header.name]:
            raise InputError(
                Code.DATA_FILE_SHARED,
                f"{header.name}: it names the data file {written}, and so does {others[0]}. "
                "Give each header its own data file.",
            )
    return data


def _users(header: Source, extension: str, name_in: Callable[[Source], str]) -> dict[str, list[str]]:
    users = defaultdict(list)
    for other in header.tree.files_in(header.folder):
        if fold_name(other.name).endswith(extension):
            with contextlib.suppress(InputError):
                if (written := name_in(other)) and (data := other.beside(written)):
                    users[data.name].append(other.name)
    return users
