"""Gathers the box around a mask's foreground as its bytes arrive, so that the whole image is never held."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry.grid import Array


@dataclass(frozen=True, eq=False, kw_only=True)
class _FilledRows:
    """What is kept of one chunk. Rows are numbered through all slices, and columns count bytes."""

    first_row: int  # of the chunk
    is_filled: Array  # for each of the chunk's rows
    first_column: int
    content: Array  # the filled rows, from their first filled column to their last

    def slices_and_rows(self, rows_per_slice: int) -> tuple[Array, Array]:
        return np.divmod(self.first_row + self.is_filled.nonzero()[0], rows_per_slice)


def gather_foreground(
    chunks: Iterator[tuple[int, bytes]], shape: Sequence[int], voxel_bytes: int
) -> tuple[Array, tuple[int, ...]]:
    """The bytes of the smallest box outside which all are 0, and the index of its first voxel.

    `chunks` have their offsets in the data, and may end anywhere. Each must hold a byte other than 0.
    `shape` has three axes. Without any chunk, the box is the first voxel.
    """
    _, rows_per_slice, row_length = shape
    pieces = [_filled_rows(offset, chunk, row_length * voxel_bytes) for offset, chunk in chunks]
    if not pieces:
        return np.zeros((1, 1, voxel_bytes), np.uint8), (0, 0, 0)

    corners = []
    for piece in pieces:
        slices, rows = piece.slices_and_rows(rows_per_slice)
        last_column = piece.first_column + piece.content.shape[1] - 1
        corners.append((slices[0], rows.min(), piece.first_column // voxel_bytes))
        corners.append((slices[-1], rows.max(), last_column // voxel_bytes))
    start = np.min(corners, axis=0)
    lengths = np.max(corners, axis=0) + 1 - start

    box = np.zeros(lengths * (1, 1, voxel_bytes), np.uint8)
    while pieces:  # each is freed as soon as it is placed
        piece = pieces.pop()
        slices, rows = piece.slices_and_rows(rows_per_slice)
        first_column = piece.first_column - start[2] * voxel_bytes
        columns = slice(first_column, first_column + piece.content.shape[1])
        # Two chunks may each hold a part of one row, and have zeros for the other's.
        box[slices - start[0], rows - start[1], columns] |= piece.content
    return box, tuple(start.tolist())


def _filled_rows(offset: int, chunk: bytes, row_bytes: int) -> _FilledRows:
    first_row, bytes_before = divmod(offset, row_bytes)
    bytes_after = -(offset + len(chunk)) % row_bytes
    whole_rows = b"".join([bytes(bytes_before), chunk, bytes(bytes_after)])
    rows = np.frombuffer(whole_rows, np.uint8).reshape(-1, row_bytes)
    is_filled = rows.max(axis=1) != 0
    filled = rows[is_filled]
    [columns] = filled.max(axis=0).nonzero()
    return _FilledRows(
        first_row=first_row,
        is_filled=is_filled,
        first_column=int(columns[0]),
        content=filled[:, columns[0] : columns[-1] + 1].copy(),
    )
