"""The largest inputs that are accepted. `docs/inputs.md` states the same figures."""

import math
from collections.abc import Sequence

from .errors import InputError
from .findings import Code, Finding

MAX_VOXELS = 2**31  # 1024 x 1024 x 2048, above whole-body CT
MAX_AXIS_LENGTH = 2**15
MAX_FILE_BYTES = 2**33 + 2**24  # the largest image at four bytes a voxel, and its header
MAX_HEADER_BYTES = 2**23
MAX_ARCHIVE_BYTES = 2**38  # unpacked
MAX_ENTRIES = 100_000
MAX_LABELS = 4096
MAX_TEAMS = 500
MAX_TEXT_BYTES = 2**24  # protocol files, tables and dataset.json
SPACING_RANGE_MM = (1e-6, 1e6)
MAX_POSITION_MM = 1e9


def check_shape(name: str, shape: Sequence[int], voxel_bytes: int = 1) -> None:
    """Refuses an image from its stated size alone, before any memory is taken for it.

    The message gives the lengths in the order of `shape`.
    """
    voxel_count = math.prod(shape)
    total_bytes = voxel_count * voxel_bytes
    if voxel_count > MAX_VOXELS or max(shape) > MAX_AXIS_LENGTH or total_bytes > MAX_FILE_BYTES:
        size = " x ".join(str(length) for length in shape)
        raise InputError(
            Code.LIMIT_EXCEEDED,
            f"{name}: its size of {size} is past the limit of {MAX_VOXELS:,} voxels, "
            f"{MAX_AXIS_LENGTH:,} along one axis and {MAX_FILE_BYTES // 2**30} GiB. Check the header, "
            "or crop the image.",
        )


def check_count(name: str, count: int, limit: int, unit: str, earlier: tuple[Finding, ...] = ()) -> None:
    """Refuses the input `name` if it has more than `limit` of something. `unit` is a plural noun."""
    if count > limit:
        raise InputError(
            Code.LIMIT_EXCEEDED,
            f"{name}: {count:,} {unit} is past the limit of {limit:,}. Check that it is the right input, "
            "or split it.",
            earlier,
        )
