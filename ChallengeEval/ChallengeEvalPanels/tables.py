"""Fills the panel's tables."""

import html
from collections.abc import Sequence
from typing import Any

import qt

from ChallengeEvalLib.review.reader_masks import CONSENSUS_HEX

WIDEST_COLUMN_PX = 150
_LONG_TEXT = 16  # letters, from which a cell may be cut short
_ROW_PADDING_PX = 4
_COLUMN_PADDING_PX = 2
_SWATCH_PX = 10
_FAILED_BACKGROUND = "#fbd9c9"
_FAILED_TEXT = "#7a2400"


def new_table(name: str) -> Any:
    """A table to pick a row from. It takes no focus, so the keys stay the panel's."""
    table = qt.QTableWidget()
    table.setObjectName(name)
    table.setFocusPolicy(qt.Qt.NoFocus)
    table.setEditTriggers(qt.QAbstractItemView.NoEditTriggers)
    table.setSelectionMode(qt.QAbstractItemView.SingleSelection)
    table.setSelectionBehavior(qt.QAbstractItemView.SelectRows)
    table.setSizePolicy(qt.QSizePolicy.Ignored, qt.QSizePolicy.Ignored)
    table.setShowGrid(False)
    table.setWordWrap(False)
    table.setAlternatingRowColors(True)
    table.verticalHeader().hide()
    table.horizontalHeader().setStretchLastSection(True)
    table.horizontalHeader().setHighlightSections(False)
    return table


def fill_table(
    table: Any, headings: Sequence[str], rows: Sequence[Sequence[str]], widest_px: int = WIDEST_COLUMN_PX
) -> None:
    """Replaces the table's contents, in low rows and narrow columns."""
    table.clear()
    table.setColumnCount(len(headings))
    table.setHorizontalHeaderLabels(list(headings))
    table.setRowCount(len(rows))
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            set_cell(table, row, column, text)
    row_height = table.fontMetrics().height() + _ROW_PADDING_PX
    table.verticalHeader().setMinimumSectionSize(row_height)
    table.verticalHeader().setDefaultSectionSize(row_height)
    table.horizontalHeader().setDefaultAlignment(qt.Qt.AlignLeft)
    fit_columns(table, widest_px)


def fit_columns(table: Any, widest_px: int = WIDEST_COLUMN_PX) -> None:
    """Fits the columns to their contents. All but the last have a greatest width."""
    header = table.horizontalHeader()
    is_stretched = header.stretchLastSection
    header.setStretchLastSection(False)  # or the last column keeps a width that it does not need
    table.resizeColumnsToContents()
    for column in range(table.columnCount - 1):
        width = table.columnWidth(column) + _COLUMN_PADDING_PX
        table.setColumnWidth(column, min(width, widest_px))
    header.setStretchLastSection(is_stretched)


def height_of_rows(table: Any) -> int:
    """The height in pixels at which the table shows every row, also above a scroll bar."""
    scroll_bar = table.horizontalScrollBar().sizeHint.height()
    return int(max(height_for(table, table.rowCount) + scroll_bar, table.minimumHeight))


def height_for(table: Any, row_count: int) -> int:
    """The height in pixels of the headings and that many rows."""
    header = table.horizontalHeader().sizeHint.height()
    rows = row_count * table.verticalHeader().defaultSectionSize
    return int(header + rows + 2 * table.frameWidth)


def set_cell(table: Any, row: int, column: int, text: str) -> None:
    """Writes a cell. A long text is its own tooltip too."""
    item = qt.QTableWidgetItem(text)
    if len(text) >= _LONG_TEXT:
        item.setToolTip(f"<p>{html.escape(text)}</p>")
    table.setItem(row, column, item)


def mark_limit(item: Any, words: str, *, passes: bool) -> None:
    """Gives a cell its limit, or its failure, as a tooltip. Both colours are set, to suit any style."""
    item.setToolTip(f"<p>{html.escape(words)}</p>")
    if not passes:
        item.setBackground(qt.QBrush(qt.QColor(_FAILED_BACKGROUND)))
        item.setForeground(qt.QBrush(qt.QColor(_FAILED_TEXT)))


def set_row_italic(table: Any, row: int) -> None:
    font = qt.QFont(table.font)
    font.setItalic(True)
    for column in range(table.columnCount):
        table.item(row, column).setFont(font)


def select_row(table: Any, row: int | None) -> None:
    """Selects it and scrolls to it. None selects nothing."""
    if row is None:
        table.clearSelection()
    else:
        table.setCurrentCell(row, 0)


def reveal_selection(table: Any) -> None:
    if table.selectedItems():
        table.scrollToItem(table.currentItem())


def swatch(colour: str) -> Any:
    """An icon that keeps its colour in a selected row."""
    pixmap = qt.QPixmap(_SWATCH_PX, _SWATCH_PX)
    pixmap.fill(qt.QColor(colour))
    if colour == CONSENSUS_HEX:  # white, as the table is
        painter = qt.QPainter(pixmap)
        painter.drawRect(0, 0, _SWATCH_PX - 1, _SWATCH_PX - 1)
        painter.end()
    icon = qt.QIcon(pixmap)
    icon.addPixmap(pixmap, qt.QIcon.Selected)
    return icon
