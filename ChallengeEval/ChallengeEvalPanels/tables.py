"""Fills the panel's tables."""

import html
from collections.abc import Sequence
from typing import Any

import qt

WIDEST_COLUMN_PX = 150
_LONG_TEXT = 16  # letters, from which a cell may be cut short


def fill_table(table: Any, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    table.clear()
    table.setColumnCount(len(headings))
    table.setHorizontalHeaderLabels(list(headings))
    table.setRowCount(len(rows))
    for row, cells in enumerate(rows):
        for column, text in enumerate(cells):
            set_cell(table, row, column, text)
    row_height = table.fontMetrics().height() + 4
    table.verticalHeader().setMinimumSectionSize(row_height)
    table.verticalHeader().setDefaultSectionSize(row_height)
    table.horizontalHeader().setDefaultAlignment(qt.Qt.AlignLeft)
    fit_columns(table)


def fit_columns(table: Any) -> None:
    table.resizeColumnsToContents()
    for column in range(table.columnCount - 1):
        table.setColumnWidth(column, min(table.columnWidth(column) + 2, WIDEST_COLUMN_PX))


def height_of_rows(table: Any) -> int:
    """The height at which the table shows every row, also above a scroll bar."""
    heights = table.horizontalHeader().sizeHint.height() + table.horizontalScrollBar().sizeHint.height()
    return int(max(heights + table.verticalHeader().length() + 2 * table.frameWidth, table.minimumHeight))


def set_cell(table: Any, row: int, column: int, text: str) -> None:
    item = qt.QTableWidgetItem(text)
    if len(text) >= _LONG_TEXT:
        item.setToolTip(f"<p>{html.escape(text)}</p>")
    table.setItem(row, column, item)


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
    pixmap = qt.QPixmap(10, 10)
    pixmap.fill(qt.QColor(colour))
    icon = qt.QIcon(pixmap)
    icon.addPixmap(pixmap, qt.QIcon.Selected)
    return icon
