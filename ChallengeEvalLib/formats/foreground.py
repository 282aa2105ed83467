"""Gathers the box around a mask's foreground as its bytes arrive, so that the whole image is never held."""

from collections.abc import Iterator, Sequence

import numpy as np

from ..geometry.grid import Array
from ..geometry.volume import span_of


def gather_foreground(
    chunks: Iterator[tuple[int, bytes]], shape: Sequence[int], voxel_bytes: int
) -> tuple[Array, tuple[int, ...]]:
    """The bytes of the smallest box outside which all are 0, and the index of its first voxel.

    `chunks` have their offsets in the data, and may end anywhere. Those of zeros may be left out.
    `shape` has three axes. Without foreground, the box is the first voxel.
    """
    slice_count, rows_per_slice, row_length = shape
    row_bytes = row_length * voxel_bytes
    is_filled_row = np.zeros(slice_count * rows_per_slice, bool)  # rows are numbered through all slices
    bits_by_column = np.zeros(row_bytes, np.uint8)
    pieces = []
    for offset, chunk in chunks:
        first_row, rows = _as_rows(offset, chunk, row_bytes)
        # Several times faster than any() along each row.
        is_filled = np.bitwise_or.reduceat(rows.ravel(), np.arange(0, rows.size, row_bytes)) != 0
        filled = rows[is_filled]
        is_filled_row[first_row : first_row + len(rows)] |= is_filled
        bits_by_column |= np.bitwise_or.reduce(filled)
        pieces.append((first_row, is_filled, filled))

    by_slice = is_filled_row.reshape(slice_count, rows_per_slice)
    slices = span_of(by_slice.any(axis=1))
    lines = span_of(by_slice.any(axis=0))
    columns = span_of(bits_by_column.reshape(row_length, voxel_bytes).any(axis=1))
    first_byte = columns.start * voxel_bytes
    after_byte = columns.stop * voxel_bytes
    box = np.zeros((slices.stop - slices.start, lines.stop - lines.start, after_byte - first_byte), np.uint8)
    while pieces:  # each is freed as soon as it is placed
        first_row, is_filled, filled = pieces.pop()
        in_slice, in_line = np.divmod(first_row + is_filled.nonzero()[0], rows_per_slice)
        # Two chunks may each hold a part of one row, and have zeros for the other's.
        box[in_slice - slices.start, in_line - lines.start] |= filled[:, first_byte:after_byte]
    return box, (slices.start, lines.start, columns.start)


def _as_rows(offset: int, chunk: bytes, row_bytes: int) -> tuple[int, Array]:
    """The number of the chunk's first row, and the chunk padded with zeros to whole rows."""
    first_row, bytes_before = divmod(offset, row_bytes)
    bytes_after = -(offset + len(chunk)) % row_bytes
    padded = b"".join([bytes(bytes_before), chunk, bytes(bytes_after)])
    return first_row, np.frombuffer(padded, np.uint8).reshape(-1, row_bytes)
